"""Rewrites IRC logs to read like rooms that are slower, have a reply button and type few names."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random
from string import ascii_lowercase

from engine.messages import Kind, Message
from engine.training import timing
from engine.training.lessons import Lesson

_OPENING = re.compile(r"@?([^\s:,;>]+)([\s:,;>]*)")
_LONG_WORD = re.compile(r"\w{6,}")
_NICK = re.compile(r"[\w\[\]\\`^{|}-]{3,}")

# Each made-up room draws one value from each of these.
SMALL_THREAD_SHARES = (0.15, 0.4, 1)  # kept
PASSER_BY_SHARES = (0, 0.1, 0.25, 0.4)  # of turns
CUT_SHARES = (0, 0.05, 0.12)  # of messages, dropped with all that answers them
BUTTON_SHARES = (0, 0, 0.15, 0.3, 0.45, 0.6)  # of addresses, turned into native replies
NAME_SHARES = (0.02, 0.05, 0.1, 0.25)  # of the other addresses, kept
REGULARS = (4, 8, 16, 30)

POINT_SHARE = 0.6  # of replies, moved to the point of the turn that they answer
OPENER_SHARE = 0.5  # of passers-by, who answer the thread's first message
ECHO_SHARE = 0.2  # of replies, which repeat a word of their parent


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
        messages = timing.rearranged(_threads(lesson, messages), lesson, random)
    else:
        messages = timing.stretched(messages, random)
    return Lesson(messages, lesson.answers)


def as_messenger(lesson: Lesson, random: Random) -> Lesson:
    """The same talk where most addresses are gone or have become native replies."""
    messages = [m for m in lesson.messages if m.kind is not Kind.SYSTEM]
    nicks = {message.author for message in messages}
    lesson = _answering_the_point(Lesson(messages, lesson.answers), random)
    if random.random() < 0.1:
        messages = timing.stretched(messages, random)
    else:
        threads, lesson = _as_group_threads(lesson, random)
        if random.random() < 0.6:
            threads = _with_regulars(threads, random)
        messages = timing.rearranged(threads, lesson, random)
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


def _answering_the_point(lesson: Lesson, random: Random) -> Lesson:
    """Annotators link to the last line of a turn; a reply button goes to the one with the point."""
    by_id, answers = {message.id: message for message in lesson.messages}, dict(lesson.answers)
    for message in lesson.messages:
        turn = [by_id.get(lesson.parent(message.id), message)]
        if turn[0].author == message.author or random.random() > POINT_SHARE:
            continue
        while len(turn) < 4:
            earlier = by_id.get(lesson.parent(turn[-1].id), turn[-1])
            if earlier is turn[-1] or earlier.author != turn[0].author:
                break
            turn.append(earlier)
        if len(turn) > 1:
            shares = [(len(line.text) + 30 * ("?" in line.text) + 1) ** 2 for line in turn]
            answers[message.id] = {m.id: s / sum(shares) for m, s in zip(turn, shares, strict=True)}
    return Lesson(lesson.messages, answers)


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
