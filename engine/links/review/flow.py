"""Features of the flow of talk: pauses, turns, and who speaks before and after a message."""

import math

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links.conversation import log_seconds
from engine.links.review.features import (
    LIKENESSES,
    NEIGHBOURS,
    OPTIONS,
    OWN_NEXT,
    OWN_PREVIOUS,
    PREVIOUS,
    RARE_WORDS,
    Features,
)
from engine.links.review.turns import Turns
from engine.text.vectors import add_scaled

NEARBY_TURNS = 8
VISIT_SECONDS = 300  # within which two messages of one author belong to one visit


@compiled
def describe_messages(messages: Array, window: Array, features: Features, turns: Turns) -> None:
    size, speaker = len(window), turns.speaker
    spoken, given = np.zeros(size), np.zeros(size)
    pace = addresses = replies = 0.0
    for at in range(size):
        spoken[speaker[at]] += 1
        given[speaker[at]] += window[at].given
        _describe_company(messages[at], at, turns)
        pace += turns.pause[at] / (size + 1)
        addresses += 3 * messages[at].addresses / (size + 4)
        replies += 3 * window[at].given / (size + 4)
    for at in range(size):
        message, row, me = messages[at], window[at], speaker[at]
        add_scaled(message.traits, row.traits, 1.0)
        message.words = math.log1p(row.stem_count) / 2 - 1
        message.given = row.given
        if row.given and features.targets[at, 1] >= 0:
            message.given_distance = math.log(at - features.targets[at, 1]) / 3
        message.start_chance[0] = features.chances[at, 0]
        message.start_chance[1] = _log_chance(features.chances[at, 0])
        message.pace, message.room_addresses, message.room_replies = pace, addresses, replies
        message.own_share = math.sqrt(spoken[me] / size)
        message.own_replies = 2 * given[me] / (spoken[me] + 2)
        message.near_edge[0], message.near_edge[1] = 4 / (4 + at), 4 / (3 + size - at)
        for side in range(NEIGHBOURS):
            other = features.neighbours[at, side]
            message.no_neighbour[side] = other < 0
            if other >= 0:
                message.neighbour_time[side] = log_seconds(abs(turns.time[at] - turns.time[other]))
                message.neighbour_distance[side] = math.log(abs(at - other)) / 3
                if side < OWN_PREVIOUS:
                    message.own_neighbour[side] = speaker[other] == me
        if features.neighbours[at, PREVIOUS] >= 0:
            pause = turns.time[at] - turns.time[features.neighbours[at, PREVIOUS]]
            message.pause[0], message.pause[1] = 60 / (60 + pause), 900 / (900 + pause)
            message.pause[2] = 20_000 / (20_000 + pause)
            message.time_to_type = _time_to_type(row, pause)


@compiled
def _describe_company(message: np.record, at: int, turns: Turns) -> None:
    """Whether it names anyone, and how many others arrive, leave and stay around it."""
    rank = turns.rank
    for who in range(turns.named.shape[1]):
        message.addresses = max(message.addresses, turns.named[at, who])
        latest, coming = turns.latest[at, who], turns.coming[at, who]
        before = latest >= 0 and rank[at] - rank[latest] <= NEARBY_TURNS
        after = coming >= 0 and rank[coming] - rank[at] <= NEARBY_TURNS
        if who != turns.speaker[at] and (before or after):
            message.turnover[2 * before + after - 1] += 1 / 3


@compiled
def describe_pairs(
    pairs: Array, window: Array, features: Features, turns: Turns, likeness: Floats
) -> None:
    for at in range(len(window)):
        for option in range(OPTIONS):
            pair, other = pairs[at, option], features.targets[at, option]
            pair.new_thread, pair.outside = option == 0, option > 0 and other < 0
            pair.first_chance[0] = features.chances[at, option]
            pair.first_chance[1] = _log_chance(features.chances[at, option])
            if other < 0:
                continue
            age, them = turns.time[at] - turns.time[other], turns.speaker[other]
            distance = max(1, turns.rank[at] - turns.rank[other])
            pair.distance[0], pair.distance[1] = math.log(distance) / 2 - 1, distance == 1
            pair.age[0], pair.age[1] = log_seconds(age), 90 / (90 + age)
            pair.age[2] = 1800 / (1800 + age)
            pair.time_to_type = _time_to_type(window[at], age)
            pair.longest_pause = turns.pause[at]
            for between in range(other + 1, at):
                pair.longest_pause = max(pair.longest_pause, turns.pause[between])
            for kind in range(LIKENESSES):
                pair.likeness[kind] = likeness[kind, at, other]
            pair.names_them = turns.named[at, them]
            pair.their_latest = turns.latest[at, them] == other
            pair.after_my_latest = features.neighbours[at, OWN_PREVIOUS] < other
            _describe_their_next(pair, at, them, turns, likeness[RARE_WORDS])
            _describe_my_visit(pair, at, other, window, features, turns, likeness[RARE_WORDS])


@compiled
def _describe_their_next(pair: np.record, at: int, them: int, turns: Turns, words: Floats) -> None:
    """Whoever is answered tends to speak next."""
    me, theirs = turns.speaker[at], turns.coming[at, them]
    pair.they_fall_silent = theirs < 0
    if theirs < 0 or them == me:
        return
    sooner = 0
    for who in range(turns.coming.shape[1]):
        sooner += who != me and 0 <= turns.coming[at, who] < theirs
    out = pair.their_next
    out[0], out[1] = 1 / max(1, turns.rank[theirs] - turns.rank[at]), 1 / (1 + sooner)
    out[2] = VISIT_SECONDS / (VISIT_SECONDS + turns.time[theirs] - turns.time[at])
    out[3], out[4] = turns.named[theirs, me], words[theirs, at]
    out[5] = not 0 <= turns.coming[at, me] < theirs


@compiled
def _describe_my_visit(
    pair: np.record,
    at: int,
    other: int,
    window: Array,
    features: Features,
    turns: Turns,
    words: Floats,
) -> None:
    """Someone who catches up answers several messages, usually from the oldest on."""
    for side in range(OWN_PREVIOUS, OWN_NEXT + 1):
        mine = features.neighbours[at, side]
        if mine < 0 or abs(turns.time[mine] - turns.time[at]) >= VISIT_SECONDS:
            continue
        answered = features.targets[mine, 1]
        if window[mine].given and 0 <= answered < at:
            in_order = answered > other if side == OWN_NEXT else answered < other
            pair.my_replies_in_order[side - OWN_PREVIOUS] = 1 if in_order else -1
        if side == OWN_NEXT:
            pair.my_next[0] = turns.named[mine, turns.speaker[other]]
            pair.my_next[1] = words[mine, other]


@compiled
def _log_chance(chance: float) -> float:
    return math.log(chance + 3e-4) / 4 + 1


@compiled
def _time_to_type(row: np.record, seconds: float) -> float:
    return float(seconds / (seconds + 2 + row.text_length / 4))
