"""Conversation features: distance, time, who speaks, and who addresses whom."""

import math

import numpy as np

from engine.compiled import Array, compiled
from engine.links.window import Survey, names
from engine.text.vectors import add_scaled
from engine.text.words import FULLY, FULLY_FIRST, PARTLY


@compiled
def log_seconds(seconds: float) -> float:
    """Five seconds is -0.7, two minutes 0, and anything from three days on about 2."""
    return math.log((min(seconds, 250_000.0) + 5) / 125) / 4


@compiled
def describe_message(message: np.record, window: Array, facts: Survey) -> None:
    last, spoken = len(window) - 1, facts.spoken
    add_scaled(message.traits, window[last].traits, 1.0)
    if window[last].address_level:
        message.addresses[window[last].address_level - 1] = 1
    heard = np.zeros(len(window), np.bool_)
    own = own_addressed = addressed = given = members = 0
    pace = 0.0
    recent = min(len(spoken) - 1, 40)
    for back in range(1, recent + 1):
        at = spoken[len(spoken) - 1 - back]
        pace += log_seconds(facts.age[at] - facts.age[spoken[len(spoken) - back]])
        members += not heard[facts.speaker[at]]
        heard[facts.speaker[at]] = True
        if back <= 8:
            message.active_members[0] = members / 4
        own += facts.speaker[at] == 0
        own_addressed += facts.speaker[at] == 0 and facts.addressee[at] >= 0
        addressed += facts.addressee[at] >= 0
        given += window[at].given
    message.active_members[1] = members / 12
    message.pace = pace / (recent + 1)
    message.own_share = math.sqrt(own / (recent + 1))
    message.room_addresses = 2 * addressed / (recent + 2)
    message.room_replies = 2 * given / (recent + 2)
    message.i_address = own_addressed / (own + 1)
    if recent:
        message.pause[0] = log_seconds(facts.age[spoken[len(spoken) - 2]])
        message.pause[1] = message.pause[0] - message.pace
    if facts.latest[0] < 0:
        message.newcomer = 1
    else:
        message.own_distance = math.log(last - facts.latest[0]) / 3
        message.own_age = log_seconds(facts.age[facts.latest[0]])


@compiled
def describe_positions(
    pairs: Array, options: Array, window: Array, facts: Survey, pace: float
) -> None:
    """Where each candidate stands in the flow, found in one walk back from the message."""
    size, spoken = len(window), facts.spoken
    totals, since = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for at in spoken[: len(spoken) - 1]:
        totals[facts.speaker[at]] += 1
    pairs[0].new_thread = 1
    option, distance, turns, after, longest = 1, 1, 0, size - 1, 0.0
    for at in range(size - 2, -1, -1):
        who, age = facts.speaker[at], facts.age[at]
        longest = max(longest, age - facts.age[after])
        if option < len(options) and options[option] == at:
            pair = pairs[option]
            option += 1
            add_scaled(pair.traits, window[at].traits, 1.0)
            pair.distance[0], pair.distance[1] = math.log(distance) / 2 - 1, 1 / distance
            pair.distance[2] = distance == 1
            pair.age[0], pair.age[1] = log_seconds(age), log_seconds(age) - pace
            pair.age[2], pair.age[3] = 8 / (8 + age), 90 / (90 + age)
            pair.age[4] = 1800 / (1800 + age)
            pair.time_to_type = age / (age + 2 + window[size - 1].text_length / 4)
            pair.longest_pause = log_seconds(longest)
            pair.pause_after = log_seconds(age - facts.age[after])
            pair.turns_between[0], pair.turns_between[1] = 1 / (1 + turns), turns == 0
            pair.same_author = who == 0
            pair.own_since[0], pair.own_since[1] = since[0] == 0, 1 / (1 + since[0])
            pair.their_since[0], pair.their_since[1] = since[who] == 0, 1 / (1 + since[who])
            pair.their_share = math.sqrt(totals[who] / len(spoken))
            pair.their_first = since[who] + 1 == totals[who]
            pair.followed_by_their = facts.speaker[after] == who
            pair.was_given = window[at].given
            if len(spoken) - distance >= 2:
                before = spoken[len(spoken) - distance - 2]
                pair.pause_before = log_seconds(abs(facts.age[before] - age))
                pair.follows_own = facts.speaker[before] == 0
                pair.follows_their = facts.speaker[before] == who
        if not window[at].system:
            turns += after < size - 1 and facts.speaker[after] != who
            since[who] += 1
            distance += 1
            after = at


@compiled
def describe_addresses(pairs: Array, options: Array, window: Array, facts: Survey) -> None:
    last = len(window) - 1
    to_them, to_me = np.zeros(len(window)), np.zeros(len(window))
    for at in range(last):
        weight = 20 / (20 + last - at)
        if facts.speaker[at] == 0 and facts.addressee[at] >= 0:
            to_them[facts.addressee[at]] += weight
        elif facts.addressee[at] == 0:
            to_me[facts.speaker[at]] += weight
    mine = facts.latest[0]
    for option in range(1, len(options)):
        pair, at = pairs[option], options[option]
        who, addressee = facts.speaker[at], facts.addressee[at]
        if facts.named[who]:
            pair.names_them[facts.named[who] - 1] = 1
        if who != 0:
            level = names(window[at], window[last])
            pair.names_me[0] = level >= FULLY
            pair.names_me[1] = PARTLY <= level < FULLY
        if addressee > 0:
            pair.names_another = window[at].address_level / FULLY_FIRST
            pair.same_addressee = facts.named[addressee] / FULLY_FIRST
        theirs = facts.latest[who]
        pair.i_addressed_them[0] = to_them[who] / (0.5 + to_them[who])
        pair.i_addressed_them[1] = mine >= 0 and facts.addressee[mine] == who
        pair.they_addressed_me[0] = to_me[who] / (0.5 + to_me[who])
        pair.they_addressed_me[1] = theirs >= 0 and facts.addressee[theirs] == 0
