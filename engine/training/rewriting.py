"""Rewrites IRC logs to read like rooms that are slower, have a reply button and type few names."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from random import Random

from engine.messages import Kind, Message
from engine.training.lessons import Lesson, likeliest

_OPENING = re.compile(r"@?([^\s:,;>]+)([\s:,;>]*)")
_NICK = re.compile(r"[\w\[\]\\`^{|}-]{3,}")


def without_address(text: str, nicks: Collection[str]) -> tuple[str, bool]:
    """The text less a leading nick, and whether it had one."""
    opening = _OPENING.match(text)
    if opening is None:
        return text, False
    word = opening[1].lower()
    shortened = len(word) > 2 and ":" in opening[2] and any(n.startswith(word) for n in nicks)
    if word in nicks or shortened:
        return text[opening.end() :], True
    return text, False


def as_slower_irc(lesson: Lesson, random: Random) -> Lesson:
    """The same talk in a quieter channel, whose clock shows seconds."""
    messages = [m for m in lesson.messages if m.kind is not Kind.SYSTEM]
    if random.random() < 0.6:
        messages = _rearranged(_threads(lesson, messages), random)
    else:
        messages = _stretched(messages, random)
    return Lesson(messages, lesson.answers)


def as_messenger(lesson: Lesson, random: Random) -> Lesson:
    """The same talk where most addresses are gone or have become native replies."""
    messages = [m for m in lesson.messages if m.kind is not Kind.SYSTEM]
    threads = _threads(lesson, messages)
    messages = _with_reply_button(lesson, messages, random)
    if random.random() < 0.15:
        return Lesson(_stretched(messages, random), lesson.answers)
    rewritten = {message.id: message for message in messages}
    threads = [[rewritten[message.id] for message in thread] for thread in threads]
    if random.random() < 0.6:
        threads = _with_regulars(threads, random)
    return Lesson(_rearranged(threads, random), lesson.answers)


def _threads(lesson: Lesson, messages: Sequence[Message]) -> list[list[Message]]:
    roots: dict[str, str] = {}
    threads = defaultdict(list)
    for message in messages:
        parent = likeliest(lesson.answers.get(message.id) or {message.id: 1})
        roots[message.id] = roots.get(parent, parent)
        threads[roots[message.id]].append(message)
    return list(threads.values())


def _with_reply_button(lesson: Lesson, messages: list[Message], random: Random) -> list[Message]:
    nicks = {message.author for message in messages}
    authors = {message.id: message.author for message in messages}
    button_use = random.choice([0, 0, 0.15, 0.3, 0.45, 0.6])
    name_use = random.choice([0.02, 0.05, 0.1, 0.25])
    rewritten = []
    for message in messages:
        text, addressed = without_address(message.text, nicks)
        parent = likeliest(lesson.answers.get(message.id) or {message.id: 1})
        to_another = authors.get(parent, message.author) != message.author
        native = to_another and random.random() < button_use * (1 if addressed else 0.6)
        if addressed and not native and random.random() < name_use:
            text = message.text
        elif random.random() < 0.02:
            text = ""  # a picture
        rewritten.append(replace(message, text=text, reply_to=parent if native else None))
    return rewritten


def _with_regulars(threads: list[list[Message]], random: Random) -> list[list[Message]]:
    """Recast the threads with a few people who turn up again and again, as in a small group."""
    everyone = sorted({m.author for thread in threads for m in thread if m.kind is Kind.MESSAGE})
    regulars = random.sample(everyone, min(len(everyone), random.choice([4, 8, 16, 30])))
    recast = []
    for thread in threads:
        cast = dict.fromkeys(m.author for m in thread if m.kind is Kind.MESSAGE)
        free = [regular for regular in regulars if regular not in cast]
        free.sort(key=lambda regular: random.random() * (regulars.index(regular) + 1), reverse=True)
        roles = {old: free.pop() for old in cast if free and random.random() < 0.75}
        recast.append([_renamed(message, roles) for message in thread])
    return recast


def _renamed(message: Message, roles: dict[str, str]) -> Message:
    author = roles.get(message.author, message.author)
    text = _NICK.sub(lambda word: roles.get(word[0].lower(), word[0]), message.text)
    return replace(message, author=author, name=author, text=text)


def _log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def _gap(before: Message, message: Message, random: Random) -> float:
    """A plausible number of seconds between two times that show whole minutes."""
    return max(random.uniform(2, 30), (message.time - before.time).total_seconds() * 0.9)


def _stretched(messages: list[Message], random: Random) -> list[Message]:
    stretch, timed = _log_uniform(random, 0.5, 20), messages[:1]
    for before, message in zip(messages, messages[1:], strict=False):  # noqa: RUF007
        seconds = _gap(before, message, random) * stretch * random.lognormvariate(-0.5, 0.8)
        timed.append(replace(message, time=timed[-1].time + timedelta(seconds=seconds)))
    return timed


def _rearranged(threads: list[list[Message]], random: Random) -> list[Message]:
    """Lay the threads out anew, with less overlap and with replies that come hours later."""
    if not threads:
        return []
    stretch, spread = _log_uniform(random, 0.6, 5), random.uniform(0.5, 1.5)
    late_share = random.choice([0, 0.03, 0.08, 0.15, 0.25])
    offsets = []
    for thread in threads:
        seconds = [0.0]
        for before, message in zip(thread, thread[1:], strict=False):  # noqa: RUF007
            gap = _gap(before, message, random) * stretch * random.lognormvariate(0, spread)
            if random.random() < late_share * (1 if message.author != before.author else 0.3):
                gap += _log_uniform(random, 300, 50_000)
            seconds.append(seconds[-1] + gap)
        offsets.append(seconds)
    mean_length = sum(seconds[-1] for seconds in offsets) / len(offsets) + 60
    spacing = mean_length / _log_uniform(random, 0.1, 2.5)
    start, timed = threads[0][0].time, []
    for thread, seconds in zip(threads, offsets, strict=True):
        start += timedelta(seconds=spacing * random.expovariate(1) ** 1.5)
        for message, offset in zip(thread, seconds, strict=True):
            timed.append(replace(message, time=start + timedelta(seconds=offset)))
    return sorted(timed, key=lambda message: message.time)
