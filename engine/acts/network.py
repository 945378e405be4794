"""A small convolution over a sentence's token vectors, trained on meetings and Ubuntu chat."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.acts.act import Act
from engine.text.encoder import Tokens

LEARNT = (Act.QUESTION, Act.STATEMENT, Act.REQUEST, Act.AGREEMENT, Act.DISAGREEMENT, Act.OTHER)
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")


class ActWeights(NamedTuple):
    narrow: NDArray[np.float32]  # from a token's embedding to a few numbers
    window: NDArray[np.float32]  # from a token and its two neighbours to the hidden units
    window_bias: NDArray[np.float32]
    acts: NDArray[np.float32]  # from each hidden unit's maximum to the `LEARNT` acts
    act_bias: NDArray[np.float32]


def unpunctuated(sentence: str) -> str:
    """What the network reads. It never sees a question mark, so it cannot lean on one."""
    return " ".join(_WORD.findall(sentence))


def act_chances(tokens: Tokens, weights: ActWeights) -> NDArray[np.float32]:
    """A row of chances for each text. Every text must have a token."""
    own = (tokens.table @ weights.narrow)[tokens.slots]
    before, after = np.roll(own, 1, axis=0), np.roll(own, -1, axis=0)
    starts = tokens.bounds[:-1]
    before[starts] = after[tokens.bounds[1:] - 1] = 0
    hidden = np.hstack([before, own, after]) @ weights.window
    pooled = np.maximum(np.maximum.reduceat(hidden, starts) + weights.window_bias, 0)
    scores = pooled @ weights.acts + weights.act_bias
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
