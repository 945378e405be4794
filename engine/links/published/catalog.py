"""Finds a linker by its name."""

from functools import cache
from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from engine.errors import UserError
from engine.links.published.decision_tree import DecisionTree
from engine.links.published.kernel_forest import KernelForest
from engine.links.published.kernel_mlp import KernelMlp
from engine.links.published.linker import Method
from engine.links.published.poslan import Poslan
from engine.links.published.supervised import Supervised
from engine.links.settings import SHIPPED_WEIGHTS

SUPERVISED: dict[str, type[Supervised]] = {
    kind.name: kind for kind in (KernelMlp, KernelForest, DecisionTree)
}
_Kind = TypeVar("_Kind", bound=Supervised)


@cache
def load_method(linker: str, weights: Path | None = None) -> Method | None:
    """None for the default linker. Without `weights`, the shipped ones."""
    if linker in SUPERVISED:
        return load_weights(SUPERVISED[linker], weights)
    return {"default": None, "poslan": Poslan()}[linker]


def linker_of(weights: Path) -> str:
    """The linker that a file was trained for. Loading it tells what is wrong with a bad one."""
    try:
        with safe_open(weights, "numpy") as file:
            name = (file.metadata() or {}).get("linker", "")
    except (OSError, SafetensorError):
        return "default"
    return name if name in SUPERVISED else "default"


def load_weights(kind: type[_Kind], weights: Path | None = None) -> _Kind:
    path = weights or SHIPPED_WEIGHTS.with_name(f"{kind.name}.safetensors")
    if linker_of(path) != kind.name:
        fix = f"run `unbraid train --linker {kind.name}`"
        raise UserError(f"{path}: not the weights of {kind.name}; {fix}")
    return kind(load_file(path))
