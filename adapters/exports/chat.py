"""What every reader is given and returns, and the checks that every chat passes through."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from adapters.exports.id_map import IdMap
from adapters.roots import Roots, lanes_have_roots
from engine.errors import UserError
from engine.messages import Kind, Message

Note = Callable[[str], None]
Numbered = tuple[int, Message]  # with its line, or its place in an export, counted from one

DEFAULT_ENCODING = "utf-8-sig"
_HASH_BITS = 32


class BadLine(UserError):
    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}, line {line}: {cause}")


class OtherFile(UserError):
    """Not a chat, or not the one that was asked for. In a folder, such a file is passed over."""


class DateOrder(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"


@dataclass(frozen=True)
class Choices:
    """What a file cannot settle by itself."""

    chat: str | None = None  # the id or name of one chat among several
    dates: DateOrder | None = None
    encoding: str = DEFAULT_ENCODING
    further_files: tuple[Path, ...] = ()  # other exports of the same chat


class MemberNotice(NamedTuple):
    """A notice that a member came or went."""

    time: datetime
    joined: bool
    member: str = ""
    name: str = ""  # where the notice has no id


@dataclass
class Origin:
    """What a file says of itself. All but the last three fields are known by its first message."""

    title: str
    format: str = ""  # empty for chat JSONL and IRC logs, which need no summary
    platform: str = ""
    room: str = ""  # the live room's id, if the file tells
    shared_ids: bool = True  # the bot knows each message by the same id
    member_ids: bool = True  # false if it has names only, even ones that look like ids
    member_notices: list[MemberNotice] = field(default_factory=list)
    hidden_until: datetime | None = None  # Matrix keeps from newcomers what was said before this
    has_zone: bool = True  # false if its times are some clock's, and were read as UTC


class Oddities:
    """Counts the irregularities in a file, so that the user is warned once about each kind."""

    def __init__(self) -> None:
        self.unit = "line"
        self._counts: Counter[str] = Counter()
        self._first_lines: dict[str, int] = {}

    def add(self, what: str, line: int, count: int = 1) -> None:
        self._counts[what] += count
        self._first_lines.setdefault(what, line)

    def __contains__(self, what: str) -> bool:
        return what in self._counts

    def describe(self) -> Iterator[str]:
        for what, count in self._counts.items():
            more = f" and {count - 1:,} more" if count > 1 else ""
            yield f"{self.unit} {self._first_lines[what]}{more}: {what}"


@dataclass
class Reading:
    """One pass over a file: what its reader needs, and where it leaves what it finds."""

    path: Path
    choices: Choices
    advance: Callable[[int], None]  # hears of the bytes as they are read
    origin: Origin
    oddities: Oddities = field(default_factory=Oddities)
    skipped: Counter[str] = field(default_factory=Counter)  # by a noun in the singular
    # What one file tells of messages that may be in another, when several are read as one.
    lane_roots: dict[str, str] = field(default_factory=dict)  # Telegram's lanes, by root
    deleted: set[str] = field(default_factory=set)

    def is_export(self, format: str, platform: str) -> None:
        self.origin.format, self.origin.platform = format, platform
        self.oddities.unit = "entry"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def checked(reading: Reading, lines: Iterable[Numbered]) -> Iterator[Message]:
    """Messages whose ids are unique in their room, and whose replies point backwards."""
    oddities = reading.oddities
    # One number holds a message's line and a hash of it, as there can be millions.
    seen: dict[str, IdMap] = defaultdict(IdMap)
    latest: dict[str, datetime] = {}
    roots: dict[str, Roots] = defaultdict(Roots)
    notices: set[str] = set()  # a Discord thread without a root has the id of its notice
    system = Kind.SYSTEM  # an enum is slow to look up
    for line, message in lines:
        room = seen[message.room]
        content = hash(
            (message.time, message.author, message.text, message.spoilers, message.reply_to)
        )
        content %= 1 << _HASH_BITS
        is_dangling = message.reply_to is not None and room.get(message.reply_to) is None
        if (first := room.add(message.id, line << _HASH_BITS | content)) is not None:
            first_line, first_content = divmod(first, 1 << _HASH_BITS)
            # A platform never gives two messages one id, so there a repeat is the same message.
            if content != first_content and not reading.origin.platform:
                cause = f"id {message.id!r} is also on line {first_line}; give each its own id"
                raise BadLine(reading.path, line, cause)
            oddities.add("a repeat of an earlier message, read once", line)
            continue
        if is_dangling:
            oddities.add("a reply to no earlier message, read as unmarked", line)
            message = replace(message, reply_to=None)
        if message.kind is system and reading.origin.platform:
            notices.add(message.id)
        if message.lane and lanes_have_roots(reading.origin.platform or message.room):
            has_root = message.lane != message.id and room.get(message.lane) is not None
            message = roots[message.room].joined(message, has_root and message.lane not in notices)
        if message.time < latest.get(message.room, message.time):
            oddities.add("a time before the previous message's, kept in the file's order", line)
        latest[message.room] = message.time
        yield message
