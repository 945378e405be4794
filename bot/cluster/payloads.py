"""What travels through the broker. All of it is sealed with the database's key."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, get_args

from adapters.threads import LaneName, NewLane, Obstacle
from engine.events import Edited, Event
from engine.views import MessageRef
from storage.codec import Codec


@dataclass(frozen=True, slots=True)
class Wake:
    """To the gateways: the outbox has work, in this room or in any."""

    room: str | None


@dataclass(frozen=True, slots=True)
class Question:
    """To the gateway of a room: a call of `PlatformQueries`."""

    method: Literal["is_admin", "can_read", "gone", "open_lane", "rename_lane"]
    room: str
    member: str = ""
    messages: tuple[MessageRef, ...] = ()
    new_lane: NewLane | None = None
    lane_name: LaneName | None = None


@dataclass(frozen=True, slots=True)
class Answer:
    result: bool | str | tuple[str, ...] = False
    failure: str | None = None
    edits: tuple[Edited, ...] = ()  # of the messages that were checked, heard during the check
    obstacle: Obstacle | None = None


@dataclass(frozen=True, slots=True)
class MakeWay:
    """To the workers: the sender has just subscribed to these partitions, and prefers them."""

    sender: str
    partitions: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class DeadLetter:
    """An event that kept failing. It has no text and no author, which no erasure could reach."""

    kind: str
    room: str
    id: str
    error: str
    time: datetime


Payload = Event | Wake | Question | Answer | MakeWay | DeadLetter

_CODEC = Codec(get_args(Payload), "broker")
pack, unpack = _CODEC.pack, _CODEC.unpack
