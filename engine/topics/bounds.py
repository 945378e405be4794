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
UNREAD = 1.0  # the doubt about a full sentence that the encoder had no time for
# Between these shares on a topic, the rule takes over: the networks have nothing to contrast it
# with, and take a room's whole field for one of its subjects.
CROWDED, CROWDED_TRUST = (0.7, 0.9), 0.25
ENOUGH = 40  # full sentences; the networks draw on the whole chat, so with fewer the rule leads


def bounded(odds: Vectors, first: Vectors, window: Window) -> Vectors:
    """`first` are the log odds of each message by itself."""
    held = expit(odds) * window.weights * window.encoded
    allowed = PER_CLEAR_CASE * (held * expit(window.plain - CLEAR)).sum(axis=0) + WITHOUT_ANY
    odds = odds - PENALTY * np.log(np.maximum(1, held.sum(axis=0) / allowed))
    lift = LIFT + CIRCLE_LIFT * (window.circle @ expit(odds))
    odds = odds.clip(np.minimum(first, window.plain - CERTAIN), window.plain + lift)
    trust = np.full(odds.shape[1], min(1.0, window.weights.sum() / ENOUGH) ** 2)
    share = (expit(odds) * window.weights).sum(axis=0) / (window.weights.sum() + 1e-3)
    trust *= np.interp(share, CROWDED, (1, CROWDED_TRUST))
    odds = odds - UNREAD * ~window.encoded * window.weights
    return np.asarray(trust * odds + (1 - trust) * window.spread(window.plain))
