"""Rewrites a member's turn: an IRC address and several short lines, where others send one."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from random import Random

from engine.messages import Message
from engine.training.lessons import Lesson

_OPENING = re.compile(r"@?([^\s:,;>]+)([\s:,;>]*)")

JOINED_SHARES = (0, 0.3, 0.6, 0.8)  # of lines that go on from their author's; a room draws one
TURN_SECONDS = 180
POINT_SHARE = 0.85  # of replies, moved to the point of the turn that they answer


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


def with_long_messages(lesson: Lesson, nicks: set[str], random: Random) -> Lesson:
    """What takes several lines on IRC is often one message elsewhere."""
    share = random.choice(JOINED_SHARES)
    kept: dict[str, Message] = {}
    heads: dict[str, str] = {}  # the message that a line became part of
    for message in lesson.messages:
        parent = lesson.parent(message.id)
        head = kept.get(heads.get(parent, parent))
        if (
            head
            and head.author == message.author
            and (message.time - head.time).total_seconds() <= TURN_SECONDS
            and random.random() < share
        ):
            joint = " " if head.text[-1:] in ".?!,:" else ". "
            text = head.text + joint + without_address(message.text, nicks)[0]
            kept[head.id], heads[message.id] = replace(head, text=text), head.id
        else:
            kept[message.id] = message
    answers: dict[str, dict[str, float]] = {}
    for child in filter(lesson.answers.__contains__, kept):
        answer = answers[child] = defaultdict(float)
        for parent, weight in lesson.answers[child].items():
            answer[heads.get(parent, parent)] += weight
    return Lesson(list(kept.values()), answers)


def answering_the_point(lesson: Lesson, random: Random) -> Lesson:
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
