"""Thread state: what the links so far, doubts included, say about each candidate."""

import math

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.conversation import log_seconds
from engine.links.rows import CERTAIN
from engine.links.window import Survey
from engine.text.vectors import add_scaled, dot

PARENTS_FOLLOWED = 4


@compiled
def _parent(window: Array, at: int, rank: int) -> tuple[int, float]:
    """A row's likely parent and its chance; the chance is 0 when it is out of the window."""
    back = window[at].parents[rank]
    if back == 0 or back > at:
        return 0, 0.0
    return at - back, window[at].chances[rank] / CERTAIN


@compiled
def soft_threads(window: Array) -> Floats:
    """The chance that two earlier rows are in one thread."""
    size = len(window)
    together = np.zeros((size, size), np.float32)
    for at in range(size - 1):
        own = together[at]
        for rank in range(PARENTS_FOLLOWED):
            parent, chance = _parent(window, at, rank)
            if chance > 0.01:
                # Later columns are still zero, and a whole row adds faster than a part of one.
                add_scaled(own, together[parent], chance)
        for other in range(at):
            together[other, at] = own[other]
        own[at] = 1
    return together


@compiled
def _start_chance(row: np.record) -> float:
    # From the listed candidates alone, as nothing else of a link is stored.
    left = CERTAIN
    for chance in row.chances:
        left -= chance
    return max(0, left) / CERTAIN


@compiled
def describe_answers(
    pairs: Array, message: np.record, options: Array, window: Array, facts: Survey
) -> None:
    """Who has been answering whom."""
    size, mine = len(window), facts.latest[0]
    answered = np.zeros((size, 3))  # by the message's author, by the row's own, by others
    to_them, to_me = np.zeros((size, 2)), np.zeros((size, 2))  # lately, and in the latest message
    for at in range(size - 1):
        who = facts.speaker[at]
        for rank in range(PARENTS_FOLLOWED):
            parent, chance = _parent(window, at, rank)
            whom = facts.speaker[parent]
            answered[parent, 0 if who == 0 else 1 if who == whom else 2] += chance
            if who == 0 or whom == 0:
                tally = to_them[whom] if who == 0 else to_me[who]
                tally[0] += chance * 20 / (20 + size - at)
                tally[1] += chance * (at == facts.latest[who])
            if at >= size - 30:
                message.overlap += chance * (at - parent > 2) / 15
    if mine >= 0:
        message.my_latest_started = _start_chance(window[mine])
        message.my_latest_answered = min(1.0, answered[mine, 2])
    for option in range(1, len(options)):
        pair, at = pairs[option], options[option]
        who = facts.speaker[at]
        pair.started = _start_chance(window[at])
        for k in range(3):
            pair.answered[k] = min(1.5, answered[at, k])
        for k in range(2):
            pair.i_answered_them[k] = min(1.5, to_them[who, k])
            pair.they_answered_me[k] = min(1.5, to_me[who, k])
        for rank in range(PARENTS_FOLLOWED):
            parent, chance = _parent(window, at, rank)
            pair.answers_me += chance * (facts.speaker[parent] == 0)
            pair.answers_my_latest += chance * (parent == mine)
            pair.answers_their_own += chance * (facts.speaker[parent] == who)
            parent, chance = _parent(window, max(mine, 0), rank)
            pair.my_latest_answers_it += chance * (parent == at)


@compiled
def describe_threads(
    pairs: Array, options: Array, window: Array, facts: Survey, together: Floats
) -> None:
    """Each candidate's thread: who is in it, how big it is, and how lately it moved."""
    size = len(window)
    own, starts = np.zeros(size, np.float32), np.zeros(size, np.float32)
    for at in range(size - 1):
        own[at], starts[at] = facts.speaker[at] == 0, _start_chance(window[at])
    own_starts = own * starts
    addressee = facts.addressee[size - 1]
    addressed = facts.latest[addressee] if addressee >= 0 else -1
    previous = facts.spoken[max(0, len(facts.spoken) - 2)]
    for option in range(1, len(options)):
        pair, at = pairs[option], options[option]
        thread, who = together[at], facts.speaker[at]
        total = theirs = their_starts = later = np.float32(0)
        for other in range(size):
            same = np.float32(facts.speaker[other] == who) * thread[other]
            total += thread[other]
            theirs += same
            their_starts += same * starts[other]
            later += np.float32(other > at) * thread[other]
        mine = dot(thread, own)
        pair.thread_size = math.log(total) / 2
        pair.own_in_thread, pair.their_in_thread = mine / total, theirs / total
        pair.later_in_thread[0] = 1 / (1 + later)
        pair.later_in_thread[1] = 1 / (1 + dot(thread[at + 1 :], own[at + 1 :]))
        pair.i_started_thread, pair.they_started_thread = dot(thread, own_starts), their_starts
        pair.with_my_latest[0] = thread[facts.latest[0]] if facts.latest[0] >= 0 else 0
        pair.with_my_latest[1] = min(1.0, mine)
        pair.with_addressee = thread[addressed] if addressed >= 0 else 0
        pair.with_previous = thread[previous]
        newest = size - 2
        while thread[newest] < 0.5:
            newest -= 1
        pair.thread_age = log_seconds(facts.age[newest])


@compiled
def describe_thread_wording(pairs: Array, options: Array, together: Floats, out: Floats) -> None:
    """How much a candidate's whole thread shares with the message; `out` gets `together`."""
    count = len(options)
    likeness = np.zeros((3, count), np.float32)
    for option in range(1, count):
        likeness[0, option], likeness[1, option] = pairs[option].keywords[3], pairs[option].cosine
        likeness[2, option] = 1
    out[:] = 0
    out[0, 0] = 1
    for option in range(1, count):
        thread = out[option, :count]
        for other in range(1, count):
            thread[other] = together[options[option], options[other]]
        rare, size = dot(thread, likeness[0]), dot(thread, likeness[2])
        wording = pairs[option].thread_wording
        wording[0], wording[1] = math.log1p(rare), rare / size
        wording[2] = dot(thread, likeness[1]) / math.sqrt(size)
