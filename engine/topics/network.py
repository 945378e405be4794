"""The small networks that turn a message's features into its log odds of being on a topic.

`engine/weights/topics.md` describes them.
"""

from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from engine.topics.meanings import Vectors

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "weights" / "topics.safetensors"
ALONE, ROUNDS = "alone", [f"round.{n}" for n in range(1, 4)]

Layers = dict[str, Vectors]


@cache
def shipped_layers() -> Layers:
    return load_file(SHIPPED_WEIGHTS)


def log_odds(layers: Layers, stage: str, features: Vectors) -> Vectors:
    """One hidden layer. The last row of each matrix is its bias."""
    hidden, output = layers[f"{stage}.hidden"], layers[f"{stage}.output"]
    return np.asarray(np.tanh(features @ hidden[:-1] + hidden[-1]) @ output[:-1] + output[-1])
