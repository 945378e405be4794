"""Matrix's traits, and how to connect to it."""

from pathlib import Path

from adapters.matrix.settings import MatrixSettings
from adapters.platform import LivePlatform
from adapters.traits import Adapter, Traits


def _connect(settings: MatrixSettings, folder: Path) -> LivePlatform:
    from adapters.matrix.platform import MatrixPlatform

    return MatrixPlatform(settings, folder)


# Element stops an unknown /command with a dialog, so "!" is the prefix that the bot advertises.
MATRIX = Adapter(
    "matrix", Traits(prefixes="!/", answers_privately=False, member_ids=r"@\S+:\S+"), _connect
)
