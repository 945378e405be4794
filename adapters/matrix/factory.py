"""Makes the connection to Matrix. Its library is slow to import, so that waits until here."""

from pathlib import Path

from adapters.matrix.settings import MatrixSettings
from adapters.matrix.traits import TRAITS
from adapters.platform import LivePlatform
from adapters.traits import Adapter


def _connect(settings: MatrixSettings, folder: Path) -> LivePlatform:
    from adapters.matrix.platform import MatrixPlatform

    return MatrixPlatform(settings, folder)


MATRIX = Adapter("matrix", TRAITS, _connect)
