"""Everything that can happen in a room, in platform-neutral form.

A live room's id is `PLATFORM:ID`, such as `telegram:-100123`. Any event may arrive twice.
"""

from dataclasses import dataclass
from datetime import datetime

from engine.messages import Message
from engine.views import MessageRef

# The member id that stands for everyone who may watch a room but not read its history. An adapter
# reports it as joining before each batch of that room's events.
ONLOOKER = "onlooker"


@dataclass(frozen=True, slots=True)
class RoomSeen:
    """The bot is in this room. Sent before the room's other events, and when a field changes."""

    room: str
    group: str  # what the operator approves: the room itself or, on Discord, its server
    title: str
    hides_history: bool = False  # members cannot read what was said before they joined
    language: str = ""  # the platform's guess, such as `pt-BR`, for as long as nobody has spoken


@dataclass(frozen=True, slots=True)
class RoomRemoved:
    """The bot was removed, or the room deleted. A group's id stands for all of its rooms."""

    room: str


@dataclass(frozen=True, slots=True)
class RoomMoved:
    """The room goes on under a new id, where the old message ids mean nothing."""

    room: str
    new_room: str


@dataclass(frozen=True, slots=True)
class LaneRemoved:
    room: str
    lane: str


@dataclass(frozen=True, slots=True)
class Edited:
    """New text for a message. It counts only from the message's author; the latest time wins."""

    room: str
    id: str
    time: datetime
    author: str
    text: str
    mentions: tuple[str, ...] = ()
    spoilers: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Deleted:
    """Messages, reactions or posts of the bot that the platform removed."""

    room: str
    ids: tuple[str, ...]


PIN = ""  # stands for the emoji when a member pins a message; no real reaction is empty


@dataclass(frozen=True, slots=True)
class Reacted:
    room: str
    target: str  # a message, or a post of the bot
    author: str
    emoji: str
    added: bool = True
    id: str | None = None  # where the platform withdraws a reaction by deleting it


@dataclass(frozen=True, slots=True)
class MemberJoined:
    """Not sent for an account that the platform marks as a bot."""

    room: str
    member: str
    time: datetime


@dataclass(frozen=True, slots=True)
class MemberLeft:
    room: str
    member: str


@dataclass(frozen=True, slots=True)
class HistoryGranted:
    """The platform lets this member read the whole of a history that it hides from others."""

    room: str
    member: str


@dataclass(frozen=True, slots=True)
class JoinsMissed:
    """Members may have joined since the room's last event, and the platform cannot say who."""

    room: str


@dataclass(frozen=True, slots=True)
class MemberBanned:
    """A group's id stands for all of its rooms. Messages sent up to `time` are erased."""

    room: str
    member: str
    time: datetime


@dataclass(frozen=True, slots=True)
class Command:
    """A call such as `/thread 12`, known to the bot or not. It is never sent as a message too."""

    room: str
    id: str
    time: datetime
    author: str
    name: str  # lower case, without the prefix
    argument: str = ""
    target: str | None = None  # the message or post that the call replies to
    lane: str = ""
    mentions: tuple[str, ...] = ()
    language: str = ""  # the caller's own, such as `pt-BR`, where the platform tells it
    admin: bool = False  # true when the event itself proves it; otherwise the platform is asked
    handle: str | None = None  # opaque: what the adapter needs to answer this very call
    # The permalinks in the argument, where only the process that holds the connection knows them.
    links: tuple[tuple[str, MessageRef], ...] = ()
    spoilers: tuple[str, ...] = ()  # of the argument, as in a message
    private: bool = False  # only the bot saw the call, so only its caller may see the answer
    direct: bool = False  # it was made in a direct chat, about this room


@dataclass(frozen=True, slots=True)
class ButtonPressed:
    room: str
    id: str  # of the press
    time: datetime
    author: str
    post: str  # the bot's post that holds the button
    action: str
    lane: str = ""
    admin: bool = False
    handle: str | None = None
    outside: bool = False  # made in a direct chat, by someone who may have lost access to the room
    language: str = ""  # as in a command


Event = (
    Message
    | Edited
    | Deleted
    | Reacted
    | Command
    | ButtonPressed
    | MemberJoined
    | MemberLeft
    | HistoryGranted
    | JoinsMissed
    | MemberBanned
    | RoomSeen
    | RoomRemoved
    | RoomMoved
    | LaneRemoved
)


def rooms_of(event: Event) -> tuple[str, ...]:
    """The rooms whose later events must wait for this one."""
    # A move brings the new room its approval.
    if isinstance(event, RoomMoved) and event.new_room != event.room:
        return event.room, event.new_room
    return (event.room,)
