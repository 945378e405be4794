"""What travels through the broker. All of it is sealed with the database's key."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, get_args

import orjson
from pydantic import TypeAdapter

from engine.events import Event
from engine.views import MessageRef
from storage.keys import Cipher


@dataclass(frozen=True, slots=True)
class Wake:
    """To the gateways: the outbox has work, in this room or in any."""

    room: str | None


@dataclass(frozen=True, slots=True)
class Question:
    """To the gateway of a room: a call of `PlatformQueries`."""

    method: Literal["is_admin", "can_read", "gone"]
    room: str
    member: str = ""
    messages: tuple[MessageRef, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    result: bool | tuple[str, ...] = False
    failure: str | None = None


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

_KINDS: dict[str, TypeAdapter[Any]] = {
    kind.__name__: TypeAdapter(kind) for kind in get_args(Payload)
}
_PLACE = "broker"


def pack(cipher: Cipher, payloads: Sequence[Payload]) -> bytes:
    named = [(type(payload).__name__, payload) for payload in payloads]
    # Unlike orjson, this takes half a surrogate pair, which then becomes "?" as it does in storage.
    text = json.dumps(named, ensure_ascii=False, default=_plain).encode(errors="replace")
    return cipher.seal(orjson.Fragment(text), _PLACE)


def unpack(cipher: Cipher, body: bytes) -> list[Any]:
    return [_KINDS[kind].validate_python(fields) for kind, fields in cipher.open(body, _PLACE)]


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return {name: getattr(value, name) for name in value.__slots__}
