"""Keeps the networks' verdicts tied to the description, by the fixed rule of `likeness.py`.

Messages that are alike raise one another's scores, so a room's talk could otherwise drift onto a
topic that nobody mentions.
"""

import numpy as np
from scipy.special import expit

from engine.topics.meanings import Vectors
from engine.topics.window import Window

CLEAR, CERTAIN = (
    5,
    8,
)  # plain log odds, of a clear case and of one that other messages cannot overrule
PER_CLEAR_CASE, WITHOUT_ANY = 10, 15  # the full sentences that a topic can hold
LIFT, CIRCLE_LIFT = 5, 10  # above the plain log odds; the second, amid talk on the topic
PENALTY = 3  # on the logarithm of the excess
ENOUGH = 40  # full sentences; the networks draw on the whole chat, so with fewer the rule leads


def bounded(odds: Vectors, first: Vectors, window: Window) -> Vectors:
    """`first` are the log odds of each message by itself."""
    held = expit(odds) * window.weights * window.encoded
    allowed = PER_CLEAR_CASE * (held * expit(window.plain - CLEAR)).sum(axis=0) + WITHOUT_ANY
    odds = odds - PENALTY * np.log(np.maximum(1, held.sum(axis=0) / allowed))
    lift = LIFT + CIRCLE_LIFT * (window.circle @ expit(odds))
    odds = odds.clip(np.minimum(first, window.plain - CERTAIN), window.plain + lift)
    trust = min(1.0, float(window.weights.sum()) / ENOUGH) ** 2
    return np.asarray(trust * odds + (1 - trust) * window.spread(window.plain))
