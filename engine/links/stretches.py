"""Stretches of a chat with labelled conversations, and how well threads match those.

`engine/training/gitter_labels/README.md` describes the files.
"""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean, harmonic_mean
from typing import NamedTuple

from engine.errors import UserError
from engine.messages import Message

BEFORE, AFTER = 200, 40  # messages that are linked around a stretch, but not scored
RIGHT_SHARE = 0.8


class Conversation(NamedTuple):
    messages: tuple[str, ...]
    title: str  # empty for small talk
    weight: int  # 0 for small talk, 1 for a useful exchange, 2 for what nobody should miss


class Stretch(NamedTuple):
    room: str
    messages: list[Message]  # the labelled ones, with those before and after them
    conversations: list[Conversation]
    questions: dict[str, tuple[str, ...]]  # each with its answers, best first
    parents: dict[str, str | None]  # empty when they were not labelled

    def conversation_of(self) -> dict[str, int]:
        """Each labelled message's place in `conversations`."""
        return {m: n for n, each in enumerate(self.conversations) for m in each.messages}


class ConversationScores(NamedTuple):
    """B-cubed percentages, over the labelled messages."""

    pure: float  # the mean share of a message's thread that is in its conversation
    whole: float  # the mean share of its conversation that is in its thread
    conversation_f1: float
    right_thread: float  # messages for which both shares are at least `RIGHT_SHARE`


def read_stretches(folder: Path, chats: Mapping[str, Sequence[Message]]) -> list[Stretch]:
    """The stretches that a folder's label files describe. `chats` holds the rooms by name."""
    if not (paths := sorted(folder.glob("*.json"))):
        raise UserError(f"{folder}: no .json labels here; name their folder")
    stretches = []
    for path in paths:
        try:
            stretches.append(_read_stretch(path, chats))
        except (LookupError, OSError, TypeError, ValueError) as error:
            raise UserError(
                f"{path}: not labels of these chats ({error!r}); give each a room, first, last "
                "and conversations, with ids that are places in the room's file"
            ) from None
    return stretches


def _read_stretch(path: Path, chats: Mapping[str, Sequence[Message]]) -> Stretch:
    labels = json.loads(path.read_bytes())
    room, first, last = labels["room"], labels["first"], labels["last"]
    if room not in chats:
        raise UserError(f"{path}: labels the room {room!r}; give its chat too")
    chat = chats[room]

    def ids(places: Iterable[int]) -> tuple[str, ...]:
        return tuple(chat[place].id for place in places)

    conversations = [
        Conversation(ids(each["messages"]), each.get("title", ""), each.get("weight", 1))
        for each in labels["conversations"]
    ]
    labelled = [place for each in labels["conversations"] for place in each["messages"]]
    if not first <= min(labelled) <= max(labelled) <= last:
        raise ValueError("a message lies outside the stretch")
    questions = {chat[q["id"]].id: ids(q["answers"]) for q in labels.get("questions", ())}
    parents = {
        chat[place].id: None if parent is None else chat[parent].id
        for place, parent in enumerate(labels.get("parents", ()), first)
    }
    window = chat[max(0, first - BEFORE) : last + 1 + AFTER]
    known = {message.id for message in window}
    messages = [m if m.reply_to in known else replace(m, reply_to=None) for m in window]
    return Stretch(room, messages, conversations, questions, parents)


def score_conversations(found: Iterable[tuple[Stretch, Mapping[str, str]]]) -> ConversationScores:
    """Score stretches, each with the thread that every message was put in."""
    shares = []
    for stretch, thread_of in found:
        pairs = [(number, thread_of[m]) for m, number in stretch.conversation_of().items()]
        both = Counter(pairs)
        conversations, threads = Counter(c for c, _ in pairs), Counter(t for _, t in pairs)
        shares += [(both[c, t] / threads[t], both[c, t] / conversations[c]) for c, t in pairs]
    pure, whole = (100 * fmean(column) for column in zip(*shares, strict=True))
    right = 100 * fmean(min(pair) >= RIGHT_SHARE for pair in shares)
    return ConversationScores(pure, whole, harmonic_mean([pure, whole]), right)
