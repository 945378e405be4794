"""Picks a message's candidates, as far back as the room's Hawkes process suggests."""

import math

import numpy as np

from engine.compiled import Array, compiled
from engine.links import hawkes
from engine.links.window import Survey

FIT_ROUNDS = 4
LULL_REACH = 38  # a message after a lull may still answer the talk before it
BURST_REACH = 44
SYSTEM_REACH = 2
KEPT_PER_PERSON = 3
STRIKING_OVERLAP = 0.7  # rare words shared, from which a message is kept at any distance


@compiled
def fit_room(facts: Survey) -> tuple[hawkes.Hawkes, Array]:
    """The process behind the window, and its intensity at each spoken row."""
    gaps = np.empty(len(facts.spoken) - 1)
    for k in range(len(gaps)):
        gaps[k] = facts.age[facts.spoken[k]] - facts.age[facts.spoken[k + 1]]
    process = hawkes.fit(gaps, FIT_ROUNDS)
    return process, hawkes.intensities(gaps, process)


@compiled
def choose(distances: Array, window: Array, facts: Survey, burst: int, overlap: Array) -> int:
    """Write each option's distance, and return how many options there are."""
    last = len(window) - 1
    reach = min(BURST_REACH, LULL_REACH + burst)
    kept = np.zeros(len(window), np.int64)
    distances[:] = 0
    count, spoken = 1, 0
    for at in range(last - 1, -1, -1):
        who = facts.speaker[at]
        involved = who == 0 or facts.named[who] > 0
        if window[at].system:
            wanted = last - at <= SYSTEM_REACH or (involved and spoken < reach and kept[who] == 0)
        else:
            spoken += 1
            involved |= facts.addressee[at] == 0
            pinned = involved and kept[who] < KEPT_PER_PERSON
            wanted = spoken <= reach or pinned or overlap[at, 0] >= STRIKING_OVERLAP
        if wanted:
            kept[who] += 1
            distances[count] = last - at
            count += 1
            if count == len(distances):
                break
    return count


@compiled
def describe_bursts(
    pairs: Array,
    message: np.record,
    options: Array,
    facts: Survey,
    process: hawkes.Hawkes,
    rates: Array,
) -> None:
    now = rates[len(rates) - 1]
    message.intensity = math.log(now * 60 + 1e-4) / 4
    message.unprompted = process.base / now
    message.burst = math.log1p(hawkes.burst_length(rates, process)) / 3
    message.branching = process.branching
    lulls, k = 0.0, len(rates) - 1
    for option in range(1, len(options)):
        at = options[option]
        while k >= 0 and facts.spoken[k] > at:
            lulls += process.base / rates[k]
            k -= 1
        excitement = process.branching * process.decay * math.exp(-process.decay * facts.age[at])
        pairs[option].prompting = math.sqrt(excitement / now)
        pairs[option].lulls_between = math.log1p(lulls)
        pairs[option].opened_burst = process.base / rates[max(k, 0)]
