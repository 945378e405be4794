"""Seals frozen dataclasses, such as events, so that they can wait in a table or in the broker."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import orjson
from pydantic import TypeAdapter

from storage.keys import Cipher


class Codec:
    def __init__(self, kinds: Iterable[type], place: str) -> None:
        self._kinds: dict[str, TypeAdapter[Any]] = {k.__name__: TypeAdapter(k) for k in kinds}
        self._place = place

    def pack(self, cipher: Cipher, values: Sequence[Any]) -> bytes:
        named = [(type(value).__name__, value) for value in values]
        # Unlike orjson, this takes half a surrogate pair, which becomes "?" as it does in storage.
        text = json.dumps(named, ensure_ascii=False, default=_plain).encode(errors="replace")
        return cipher.seal(orjson.Fragment(text), self._place)

    def unpack(self, cipher: Cipher, body: bytes) -> list[Any]:
        named = cipher.open(body, self._place)
        return [self._kinds[kind].validate_python(fields) for kind, fields in named]


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return {name: getattr(value, name) for name in value.__slots__}
