"""A Hawkes process over a room's timestamps: each message briefly raises the rate of more.

intensity(t) = base + branching * decay * sum(exp(-decay * (t - earlier)))
"""

import math
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, compiled

# Logs with whole minutes would otherwise look like a string of instant bursts.
FASTEST_DECAY = 1 / 45


class Hawkes(NamedTuple):
    base: float  # messages a second that nothing prompted
    branching: float  # messages that each message prompts
    decay: float  # per second


@compiled
def fit(gaps: Array, rounds: int) -> Hawkes:
    """Expectation-maximisation over the seconds between messages, from a fixed start."""
    span, log_total = 1.0, 0.0
    for gap in gaps:
        span += gap
        log_total += math.log(gap + 10)
    count = len(gaps) + 1
    base, branching = 0.3 * count / span, 0.7
    decay = min(FASTEST_DECAY, 0.25 * math.exp(-log_total / count))
    for _ in range(rounds):
        # The small starting sums keep a window of two or three messages from degenerating.
        unprompted, prompted, delay = 1.0, 0.1, 0.1 / decay
        echo = aged_echo = 0.0
        for gap in gaps:
            fade = math.exp(-decay * gap)
            aged_echo = fade * (aged_echo + gap * (1 + echo))
            echo = fade * (1 + echo)
            share = 1 / (base + branching * decay * echo)
            unprompted += base * share
            prompted += branching * decay * echo * share
            delay += branching * decay * aged_echo * share
        base, branching = unprompted / span, prompted / count
        decay = min(FASTEST_DECAY, prompted / delay)
    return Hawkes(base, branching, decay)


@compiled
def intensities(gaps: Array, process: Hawkes) -> Array:
    """The rate just before each message, the first included."""
    rates = np.full(len(gaps) + 1, process.base)
    echo = 0.0
    for at in range(len(gaps)):
        echo = math.exp(-process.decay * gaps[at]) * (1 + echo)
        rates[at + 1] += process.branching * process.decay * echo
    return rates


@compiled
def burst_length(rates: Array, process: Hawkes) -> int:
    """How many messages came since the last lull: a message that was likelier unprompted."""
    length = 0
    while length < len(rates) - 1 and rates[len(rates) - 1 - length] > 2 * process.base:
        length += 1
    return length
