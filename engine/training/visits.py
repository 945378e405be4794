"""Times for a room whose members come and go, and on each visit answer what has been waiting."""

import heapq
from collections import defaultdict
from dataclasses import replace
from datetime import timedelta
from random import Random

from engine.messages import Kind, Message
from engine.training.lessons import Lesson
from engine.training.timing import gap, log_uniform, typing_time

# Each made-up room draws one value from each of these.
AWAY_SHARES = (0.2, 0.4, 0.7)  # of members who are due to speak and have not been seen lately
IN_ORDER_SHARES = (0, 0.3, 0.7)  # of messages, which wait for the one before them in the thread
ABSENCE_SECONDS = 300, 30_000
OPENINGS_PER_ABSENCE = 0.15, 2.5

PRESENT_SECONDS = 240


def by_visits(threads: list[list[Message]], lesson: Lesson, random: Random) -> list[Message]:
    stretch, away_share = log_uniform(random, 0.6, 4), random.choice(AWAY_SHARES)
    absence, in_order_share = log_uniform(random, *ABSENCE_SECONDS), random.choice(IN_ORDER_SHARES)
    spacing = (absence + 600 * stretch) / log_uniform(random, *OPENINGS_PER_ABSENCE)
    messages = [message for thread in threads for message in thread]
    needs = _needs(threads, lesson, in_order_share, random)
    followers, opening = defaultdict(list), 0.0
    due: list[tuple[float, int]] = []  # a heap of seconds, and places in `messages`
    for at, needed in enumerate(needs):
        for need in needed:
            followers[need].append(at)
        if not needed:
            opening += spacing * random.expovariate(1) ** 1.5
            due.append((opening, at))

    sent: dict[int, float] = {}
    spoke: dict[str, float] = defaultdict(lambda: -1e9)
    back: dict[str, float] = defaultdict(lambda: -1e9)
    while due:
        now, at = heapq.heappop(due)
        message, who = messages[at], messages[at].author
        unseen = now - max(spoke[who], back[who]) > PRESENT_SECONDS * stretch
        if unseen and message.kind is Kind.MESSAGE and random.random() < away_share:
            back[who] = now + absence * random.expovariate(1) ** 1.5
        if now < back[who]:
            heapq.heappush(due, (back[who], at))
            continue
        sent[at] = spoke[who] = max(now, spoke[who]) + 2 + typing_time(message, random)
        for later in followers[at]:
            if needs[later] <= sent.keys():
                pause = gap(messages[later - 1], messages[later], random) * stretch
                ready = max(sent[need] for need in needs[later])
                heapq.heappush(due, (ready + pause * random.lognormvariate(0, 1), later))
    return [
        replace(messages[at], time=messages[0].time + timedelta(seconds=sent[at]))
        for at in sorted(sent, key=sent.__getitem__)
    ]


def _needs(
    threads: list[list[Message]], lesson: Lesson, in_order_share: float, random: Random
) -> list[set[int]]:
    """For each message, the places of those that must be sent before it."""
    needs: list[set[int]] = []
    for thread in threads:
        places: dict[str, int] = {}
        latest: dict[str, int] = {}
        for message in thread:
            needed = {places[p] for p in lesson.answers.get(message.id, ()) if p in places}
            if message.author in latest:
                needed.add(latest[message.author])
            if places and (not needed or random.random() < in_order_share):
                needed.add(len(needs) - 1)
            places[message.id] = latest[message.author] = len(needs)
            needs.append(needed)
    return needs
