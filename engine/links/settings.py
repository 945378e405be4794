"""The linker's fixed figures, apart from the code so that importing them costs nothing."""

from pathlib import Path

LINKERS = ("default", "poslan", "kernel-mlp", "kernel-forest", "decision-tree")
SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "linker.safetensors"

# How many of a lane's latest messages the linker knows. Its state depends on nothing else.
WINDOW = 128

# The least confidence for an inferred link to join a thread, chosen on the development logs.
DEFAULT_THRESHOLD = 0.1
