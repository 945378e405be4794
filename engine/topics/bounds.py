"""Keeps the networks' verdicts tied to the description, by the fixed rule of `likeness.py`.

Messages that are alike raise one another's scores, so a room's talk could otherwise drift onto a
topic that nobody mentions.
"""

import numpy as np
from scipy.special import expit

from engine.topics.meanings import Vectors
from engine.topics.window import CLEAR, Window

CERTAIN = 8  # the plain log odds of a case that other messages cannot overrule
PER_CLEAR_CASE, WITHOUT_ANY = 10, 15  # the full sentences that a topic can hold
LIFT, CIRCLE_LIFT = 5, 10  # above the plain log odds; the second, amid talk on the topic
PENALTY = 3  # on the logarithm of the excess
SUPPORT = 0.1  # the share of related messages that must mention the topic or be clear cases
UNREAD = 0.5  # the doubt about a message that the encoder had no time for
# Between these shares, a topic comes to need this much support in each thread of its own. That
# is asked only of talk with this coherence, since elsewhere a thread says little of a subject.
LARGE, THREAD_SUPPORT, COHERENT = (0.25, 0.5), 0.2, (0.0075, 0.011)
# A topic comes to have a circle of its own between these slopes, of the circle's chances against a
# message's. That circle gains, if its support reaches this level and this multiple of the chat's.
SEPARATE, CIRCLE_SUPPORT, ABOVE_USUAL, CIRCLE_BONUS = (0.35, 0.6), (0.02, 0.06), (0.5, 1.2), 2
ENOUGH = 20  # full sentences; the networks draw on the whole chat, so with fewer the rule leads


def bounded(odds: Vectors, first: Vectors, window: Window) -> Vectors:
    """`first` are the log odds of each message by itself."""
    separate = _separation(odds, window)
    odds = odds + CIRCLE_BONUS * separate * _in_its_circle(window)
    odds = _supported(odds - UNREAD * ~window.encoded * (window.weights > 0), window, separate)
    held = expit(odds) * window.weights * window.encoded
    allowed = PER_CLEAR_CASE * (held * expit(window.plain - CLEAR)).sum(axis=0) + WITHOUT_ANY
    odds = odds - PENALTY * np.log(np.maximum(1, held.sum(axis=0) / allowed))
    lift = LIFT + CIRCLE_LIFT * (window.circle @ expit(odds))
    odds = odds.clip(np.minimum(first, window.plain - CERTAIN), window.plain + lift)
    trust = min(1.0, window.weights.sum() / ENOUGH) ** 2
    return np.asarray(trust * odds + (1 - trust) * window.spread(window.plain))


def _separation(odds: Vectors, window: Window) -> Vectors:
    """1 if those who discuss a topic keep to it and to one another, and 0 if all do at times."""
    share = window.average(chances := expit(odds))
    own, around = chances - share, _circle_mean(chances, window) - share
    slope = window.average(own * around) / (window.average(own**2) + 1e-3)
    return np.interp(slope, SEPARATE, (0, 1)).astype(np.float32)


def _in_its_circle(window: Window) -> Vectors:
    """From 0 to 1: whether a message is among people who speak of the topic."""
    support = _circle_mean(window.support, window)
    relative = support / (window.average(window.support) + 1e-3)
    both = np.interp(support, CIRCLE_SUPPORT, (0, 1)) * np.interp(relative, ABOVE_USUAL, (0, 1))
    return both.astype(np.float32)


def _circle_mean(values: Vectors, window: Window) -> Vectors:
    return np.asarray(window.circle @ values / (window.circle.sum(axis=1)[:, None] + 1e-3))


def _supported(odds: Vectors, window: Window, separate: Vectors) -> Vectors:
    """Lowers a message if nothing related to it speaks of the topic."""
    own = window.support
    in_thread = np.maximum(own, window.thread @ own)
    anywhere = np.max([in_thread, window.circle @ own, window.alike @ own], axis=0)
    # Most rooms' people and wording are much the same whatever the subject, so by them alone a
    # subject close to its field would take all of it.
    strict = np.interp(window.average(expit(odds)), LARGE, (0, 1)) * (1 - separate)
    strict *= np.interp(window.coherence, COHERENT, (0, 1))
    odds = odds + strict * np.log((in_thread / THREAD_SUPPORT).clip(0.05, 1))
    return np.asarray(odds + 2 * np.log((anywhere / SUPPORT).clip(1e-3, 1)), np.float32)
