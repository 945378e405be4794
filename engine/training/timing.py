"""New times for a log's messages, to make a busy channel run like a slower room."""

import math
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise
from random import Random

from engine.messages import Message
from engine.training.lessons import Lesson

LATE_SHARES = (0, 0.04, 0.1, 0.18, 0.3)  # of replies; each made-up room draws one
SECONDS_A_CHARACTER = 0.2  # nobody answers faster than they type
BRANCH_SHARE = 0.35  # of delays, those that hold up only the answers to the late message
THREADS_AT_ONCE = 0.12, 1.6


def stretched(messages: list[Message], random: Random) -> list[Message]:
    stretch, timed = log_uniform(random, 0.5, 20), messages[:1]
    for before, message in pairwise(messages):
        seconds = gap(before, message, random) * stretch * random.lognormvariate(-0.5, 0.8)
        timed.append(replace(message, time=timed[-1].time + timedelta(seconds=seconds)))
    return timed


def rearranged(threads: list[list[Message]], lesson: Lesson, random: Random) -> list[Message]:
    """Lay the threads out anew, with less overlap and with replies that come hours later."""
    if not threads:
        return []
    pace = log_uniform(random, 0.6, 5), random.uniform(0.5, 1.5), random.choice(LATE_SHARES)
    offsets = [_offsets(thread, lesson, random, *pace) for thread in threads]
    mean_length = sum(map(max, offsets)) / len(offsets) + 60
    spacing = mean_length / log_uniform(random, *THREADS_AT_ONCE)
    start, timed = threads[0][0].time, []
    for thread, seconds in zip(threads, offsets, strict=True):
        start += timedelta(seconds=spacing * random.expovariate(1) ** 1.5)
        for message, offset in zip(thread, seconds, strict=True):
            timed.append(replace(message, time=start + timedelta(seconds=offset)))
    return sorted(timed, key=lambda message: message.time)


def _offsets(
    thread: list[Message],
    lesson: Lesson,
    random: Random,
    stretch: float,
    spread: float,
    late_share: float,
) -> list[float]:
    """Seconds from the thread's start. A delay holds up the whole thread, or only one branch."""
    clock, offsets = 0.0, [0.0]
    delays, speakers = {thread[0].id: 0.0}, {thread[0].author}
    for before, message in pairwise(thread):
        clock += gap(before, message, random) * stretch * random.lognormvariate(0, spread)
        if lesson.parent(message.id) == before.id:
            clock += typing_time(message, random)
        delay = max(delays.get(parent, 0) for parent in lesson.answers.get(message.id) or [""])
        # It is mostly people who were away that answer late.
        away = 0.2 if message.author == before.author else 0.7 if message.author in speakers else 3
        if random.random() < late_share * away:
            wait = log_uniform(random, 300, 70_000)
            if random.random() < BRANCH_SHARE:
                delay += wait
            else:
                clock += wait
        delays[message.id] = delay
        speakers.add(message.author)
        offsets.append(clock + delay)
    return offsets


def typing_time(message: Message, random: Random) -> float:
    return min(len(message.text), 300) * SECONDS_A_CHARACTER * random.uniform(0.5, 1.5)


def log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def gap(before: Message, message: Message, random: Random) -> float:
    """A plausible number of seconds between two times that show whole minutes."""
    return max(random.uniform(2, 30), (message.time - before.time).total_seconds() * 0.9)
