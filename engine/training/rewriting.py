"""Rewrites IRC logs to read like rooms that are slower, have a reply button and type few names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from string import ascii_lowercase

from engine.messages import Kind, Message
from engine.training import timing
from engine.training.lessons import Lesson
from engine.training.turns import answering_the_point, with_long_messages, without_address
from engine.training.visits import by_visits

_LONG_WORD = re.compile(r"\w{6,}")
_NICK = re.compile(r"[\w\[\]\\`^{|}-]{3,}")

# Each made-up room draws one value from each of these.
SMALL_THREAD_SHARES = (0.05, 0.15, 0.5)  # kept
PASSER_BY_SHARES = (0, 0.2, 0.4, 0.6)  # of turns
CUT_SHARES = (0, 0.04, 0.08)  # of messages, dropped with all that answers them
BUTTON_SHARES = (0, 0, 0.15, 0.3, 0.45, 0.6)  # of addresses, turned into native replies
NAME_SHARES = (0.02, 0.05, 0.1, 0.25)  # of the other addresses, kept
REGULARS = (4, 8, 16, 30)

REGULAR_SHARE = 0.8  # of rooms, recast with regulars
VISIT_SHARE = 0.65  # of rooms, whose members come and go
OPENER_SHARE = 0.6  # of passers-by, who answer the thread's first message
ECHO_SHARE = 0.25  # of replies, which repeat a word of their parent


def as_slower_irc(lesson: Lesson, random: Random) -> Lesson:
    """The same talk in a quieter channel, whose clock shows seconds."""
    messages = [m for m in lesson.messages if m.kind is not Kind.SYSTEM]
    if random.random() < 0.6:
        messages = timing.rearranged(_threads(lesson, messages), lesson, random)
    else:
        messages = timing.stretched(messages, random)
    return Lesson(messages, lesson.answers)


def as_messenger(lesson: Lesson, random: Random) -> Lesson:
    """The same talk where most addresses are gone or have become native replies."""
    messages = [m for m in lesson.messages if m.kind is not Kind.SYSTEM]
    nicks = {message.author for message in messages}
    lesson = with_long_messages(Lesson(messages, lesson.answers), nicks, random)
    lesson = answering_the_point(lesson, random)
    if random.random() < 0.1:
        messages = timing.stretched(list(lesson.messages), random)
    else:
        threads, lesson = _as_group_threads(lesson, random)
        if random.random() < REGULAR_SHARE:
            threads = _with_regulars(threads, random)
        lay_out = by_visits if random.random() < VISIT_SHARE else timing.rearranged
        messages = lay_out(threads, lesson, random)
        nicks |= {message.author for message in messages}
    return Lesson(_with_reply_button(lesson, messages, nicks, random), lesson.answers)


def _as_group_threads(lesson: Lesson, random: Random) -> tuple[list[list[Message]], Lesson]:
    """A help channel has long dialogues and ignored questions; a group, many short comments."""
    small_share, passer_by_share = (
        random.choice(SMALL_THREAD_SHARES),
        random.choice(PASSER_BY_SHARES),
    )
    cut_share = random.choice(CUT_SHARES)
    answers, threads = dict(lesson.answers), []
    for first, *replies in _threads(lesson, lesson.messages):
        if len(replies) < 3 and random.random() > small_share:
            continue
        thread, cut, roles = [first], set(), {}
        for before, message in zip([first, *replies], replies, strict=False):
            new_turn = message.author != before.author
            if lesson.parent(message.id) in cut or (
                len(thread) > 2 and random.random() < cut_share
            ):
                cut.add(message.id)
                continue
            if new_turn and message.author != first.author and random.random() < passer_by_share:
                # Someone new takes over, so that who speaks does not give the thread away.
                roles[message.author] = "".join(random.choices(ascii_lowercase, k=7))
                if len(message.text) > 30 and random.random() < OPENER_SHARE:
                    answers[message.id] = {first.id: 1.0}
            thread.append(_renamed(message, roles) if roles else message)
        threads.append(thread)
    return threads, Lesson(lesson.messages, answers)


def _threads(lesson: Lesson, messages: Sequence[Message]) -> list[list[Message]]:
    roots: dict[str, str] = {}
    threads = defaultdict(list)
    for message in messages:
        parent = lesson.parent(message.id)
        roots[message.id] = roots.get(parent, parent)
        threads[roots[message.id]].append(message)
    return list(threads.values())


def _with_reply_button(
    lesson: Lesson, messages: list[Message], nicks: set[str], random: Random
) -> list[Message]:
    authors = {message.id: message.author for message in messages}
    texts = {message.id: message.text for message in messages}
    button_use = random.choice(BUTTON_SHARES)
    name_use = random.choice(NAME_SHARES)
    rewritten = []
    for message in messages:
        text, addressed = without_address(message.text, nicks)
        parent = lesson.parent(message.id)
        to_another = authors.get(parent, message.author) != message.author
        native = to_another and random.random() < button_use * (1 if addressed else 0.6)
        if addressed and not native and random.random() < name_use:
            text = message.text
        elif random.random() < 0.02:
            text = ""  # a picture
        elif to_another and len(text) > 20 and random.random() < ECHO_SHARE:
            # With no name to point the way, people repeat a word of what they answer.
            words = [
                word for word in _LONG_WORD.findall(texts[parent]) if word.lower() not in nicks
            ]
            text = text.replace(" ", f" {random.choice(words)} ", 1) if words else text
        rewritten.append(replace(message, text=text, reply_to=parent if native else None))
    return rewritten


def _with_regulars(threads: list[list[Message]], random: Random) -> list[list[Message]]:
    """Recast the threads with a few people who turn up again and again, as in a small group."""
    everyone = sorted({m.author for thread in threads for m in thread if m.kind is Kind.MESSAGE})
    regulars = random.sample(everyone, min(len(everyone), random.choice(REGULARS)))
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
