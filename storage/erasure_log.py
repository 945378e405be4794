"""The entries of the erasure log: changes that restoring a backup must not undo.

None holds a member's text. The log is kept twice: in the database (`erasure_table`), and in a
file beside the key (`erasure_file`). What the file has and the table lacks was undone by a restore.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from pydantic import Field, TypeAdapter


@dataclass(frozen=True, slots=True)
class Erasure:
    """Which messages must go. With no `ids`, `member`, `lane` or `through`: all of them."""

    scope: str  # a room's or a group's id
    rooms: tuple[str, ...] = ()  # the scope's rooms at the time
    ids: tuple[str, ...] = ()
    member: str | None = None  # a keyed hash
    lane: str | None = None
    through: datetime | None = None  # spare what was sent later
    bar_before: datetime | None = None  # the tombstone's time; the name is a stored format
    opted_out: datetime | None = None
    removed: bool = False  # the bot has left, so the rooms go too
    edited: bool = False  # applies only to a backup, which has the text from before an edit


@dataclass(frozen=True, slots=True)
class Presence:
    """A member joined or left the room."""

    scope: str
    member: str  # a keyed hash
    since: datetime
    departed: bool


@dataclass(frozen=True, slots=True)
class Visibility:
    """The room began or ceased to hide its history, or joins may have been missed."""

    scope: str
    hidden_until: datetime | None
    tracked_since: datetime | None


@dataclass(frozen=True, slots=True)
class Setting:
    scope: str
    key: str
    value: str | None  # None stands for the default
    of_group: bool


@dataclass(frozen=True, slots=True)
class Move:
    """The room changed its id, and its opt-outs and settings went along."""

    scope: str
    new_room: str
    time: datetime


@dataclass(frozen=True, slots=True)
class Posted:
    """A post was sent or changed. The fields are those of its entry in the outbox."""

    scope: str
    post: str  # its key
    envelope: str | None = None  # sealed, in base64; None once it shows nobody's words
    expires: datetime | None = None  # without an envelope: only if the post was never changed
    parts: tuple[str, ...] = ()
    unconfirmed: bool = False
    quoted: Mapping[int, Sequence[int]] = field(default_factory=dict)  # numbers, by room key
    checksum: str | None = None  # of those messages; None if it was outdated when it arrived
    caller: str | None = None
    command: str | None = None


@dataclass(frozen=True, slots=True)
class FaqRemoval:
    scope: str
    entries: tuple[str, ...]  # their ids


@dataclass(frozen=True, slots=True)
class Unsubscribed:
    scope: str
    member: str  # a keyed hash
    feed: str


@dataclass(frozen=True, slots=True)
class Promoted:
    """A thread's lane was made or renamed. The fields are those of its row."""

    scope: str
    key: str
    root: str
    opened: str  # the lane
    time: datetime


# JSON is read as the first of these whose required fields it has, so `Erasure` comes last.
Change = Annotated[
    Presence
    | Visibility
    | Setting
    | Move
    | Posted
    | FaqRemoval
    | Unsubscribed
    | Promoted
    | Erasure,
    Field(union_mode="left_to_right"),
]


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    change: Change
    recorded: datetime | None = None  # unknown for those of formats 0001 and 0002


ENTRY = TypeAdapter(Entry)
OLD_ENTRY = TypeAdapter(Erasure)  # formats 0001 and 0002 wrote the bare erasure
