"""Loads the linkers that `--linker` and `--weights` ask for."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from engine.errors import UserError
from engine.links.settings import SHIPPED_WEIGHTS

if TYPE_CHECKING:
    from engine.links.model import LinkModel
    from engine.links.published.linker import Method


def load_linkers(
    names: Sequence[str], encoder: str, weights: Path
) -> tuple["LinkModel", dict[str, "Method | None"]]:
    """`weights` stands in for the shipped file of whichever linker it was trained for."""
    from engine.links.model import load_model
    from engine.links.published.catalog import linker_of, load_method

    owner = linker_of(weights)
    if owner != "default" and owner not in names:
        raise UserError(f"{weights} holds weights for {owner}; add --linker {owner}")
    methods = {name: load_method(name, weights if name == owner else None) for name in names}
    # Every linker reads the rows that the default one's weights encode.
    return load_model(encoder, weights if owner == "default" else SHIPPED_WEIGHTS), methods
