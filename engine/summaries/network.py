"""A small convolution over a thread's words. One copy finds titles, and another quotations.

It runs on numpy's arrays in the bot and on torch's in training, so it is written only once.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

DILATIONS = 1, 2, 4  # each layer reads the words this far to either side
FEATURE_RANGE = 5  # standard deviations, past which a feature counts no more
Numbers = Any  # an array or a tensor
Layers = Mapping[str, Numbers]


class Inputs(NamedTuple):
    features: Numbers  # a row for each word
    vectors: Numbers  # a row for each distinct word
    slots: Numbers  # each word's row in `vectors`
    places: Numbers  # each word's message, counting those that have words
    averaging: Numbers  # turns a row for each word into a mean row for each message


def word_scores(
    inputs: Inputs,
    layers: Layers,
    library: Any = np,
    dropout: Callable[[Numbers], Numbers] = lambda each: each,
) -> Numbers:
    """A few scores for each word, which the caller gives their meaning."""

    def convolved(states: Numbers, name: str, distance: int) -> Numbers:
        own = states.clip(min=0)
        around = [library.roll(own, distance, 0), own, library.roll(own, -distance, 0)]
        return states + dropout(library.hstack(around) @ layers[name] + layers[f"{name}_bias"])

    features = (inputs.features - layers["mean"]) / layers["spread"]
    states = features.clip(-FEATURE_RANGE, FEATURE_RANGE) @ layers["features"]
    states = states + (inputs.vectors @ layers["vectors"])[inputs.slots]
    for distance in DILATIONS:
        states = convolved(states, f"window{distance}", distance)
    own = states.clip(min=0)
    of_messages = inputs.averaging @ own @ layers["message"] + own.mean(0) @ layers["thread"]
    states = convolved(states + of_messages[inputs.places], "last", 1)
    return states.clip(min=0) @ layers["scores"] + layers["scores_bias"]
