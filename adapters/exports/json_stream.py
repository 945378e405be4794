"""Streams the messages out of a JSON export of any size, within limits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate, islice
from typing import Any, BinaryIO

import ijson

from adapters.exports.chat import Reading
from engine.errors import UserError

MAX_DEPTH = 100
MAX_ENTRY_BYTES = 16_000_000

_CHUNK = 1 << 16
_BOM = b"\xef\xbb\xbf"
_UNSTRUCTURED = bytes(set(range(256)) - set(b'"[]{}'))
_STEPS = {**dict.fromkeys(b"[{", 1), **dict.fromkeys(b"]}", -1)}
# Telegram Desktop writes a control character as \x1F, and JavaScript half of a surrogate pair as
# \udc00. The parser takes neither. The other branches step over escapes that are sound.
_ESCAPE = re.compile(
    rb"\\(?:x(?P<byte>[0-9A-Fa-f]{2})|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w"
    rb"|(?P<half>u[dD][89a-fA-F]\w\w)|\\)"
)
_DOUBTFUL_ESCAPE = re.compile(rb"\\(?:x|u[dD][89a-fA-F])")
_LONGEST_ESCAPE = len(r"\ud83d\ude00")


class JsonExport:
    """A JSON object that holds a list of messages, or several. Each walk starts from the top."""

    def __init__(self, reading: Reading, file: BinaryIO) -> None:
        self._reading, self._file = reading, file
        # The plain values before the messages, by paths such as "guild.id".
        self.header: dict[str, Any] = {}
        for path, event, value in self.events():
            if event == "start_array" and path in ("messages", "chats.list", "left_chats.list"):
                self.header[path] = []
                break
            if event in ("string", "number") and path.count(".") < 2:
                self.header[path] = value
        first = next(self.entries(progress=False), None) if "messages" in self.header else None
        self.first: dict[str, Any] = first[1] if first else {}

    def events(self) -> Iterator[tuple[str, str, Any]]:
        with self._source(MAX_DEPTH, progress=False) as source:
            yield from ijson.parse(source)

    def entries(
        self, path: str = "messages", start: int = 0, stop: int | None = None, progress: bool = True
    ) -> Iterator[tuple[int, dict[str, Any]]]:
        """The objects in the lists at a path, numbered from one."""
        with self._source(path.count(".") + 2, progress) as source:
            found = islice(ijson.items(source, f"{path}.item"), start, stop)
            for number, entry in enumerate(found, 1):
                if isinstance(entry, dict):
                    yield number, entry
                elif progress:
                    self._reading.skipped["unreadable message"] += 1

    @contextmanager
    def _source(self, list_depth: int, progress: bool) -> Iterator["_Limited"]:
        self._file.seek(0)
        self._file.seek(len(_BOM) if self._file.read(len(_BOM)) == _BOM else 0)
        try:
            yield _Limited(self._reading, self._file, list_depth, progress)
        except (ijson.JSONError, ValueError, ArithmeticError):
            where = f"before byte {self._file.tell():,}"
            cause = f"the JSON is damaged or cut short {where}; export the chat again"
            raise UserError(f"{self._reading.path}: {cause}") from None


class _Limited:
    """Hands the parser a file, which it would otherwise follow to any depth and size."""

    def __init__(self, reading: Reading, file: BinaryIO, list_depth: int, progress: bool) -> None:
        self._reading, self._file, self._progress = reading, file, progress
        self._list_depth = list_depth
        self._depth = self._entry_bytes = self._in_string = 0

    def read(self, size: int) -> bytes:
        chunk = self._file.read(_CHUNK) if size else b""
        # A chunk must not end inside an escape.
        while b"\\" in chunk[-_LONGEST_ESCAPE:] and (more := self._file.read(len(chunk) // 8 + 1)):
            chunk += more
            self._check_size(len(chunk))
        if self._progress:
            self._reading.advance(len(chunk))
        self._measure(chunk)
        return _ESCAPE.sub(_mended, chunk) if _DOUBTFUL_ESCAPE.search(chunk) else chunk

    def _measure(self, chunk: bytes) -> None:
        unescaped = chunk.replace(b"\\\\", b"").replace(b'\\"', b"")
        pieces = unescaped.translate(None, _UNSTRUCTURED).replace(b'""', b"").split(b'"')
        brackets = b"".join(pieces[self._in_string :: 2])
        self._in_string = (self._in_string + len(pieces) - 1) % 2
        depths = list(accumulate(map(_STEPS.__getitem__, brackets), initial=self._depth))
        if max(depths) > MAX_DEPTH:
            cause = f"nested more than {MAX_DEPTH} deep, as no export is; export the chat again"
            raise UserError(f"{self._reading.path}: {cause}")
        between_entries = brackets and min(depths) <= self._list_depth
        self._entry_bytes = 0 if between_entries else self._entry_bytes + len(chunk)
        self._depth = depths[-1]
        self._check_size(self._entry_bytes)

    def _check_size(self, size: int) -> None:
        if size > MAX_ENTRY_BYTES:
            cause = f"one entry is over {MAX_ENTRY_BYTES:,} bytes; export the chat again"
            raise UserError(f"{self._reading.path}: {cause}")


def _mended(escape: re.Match[bytes]) -> bytes:
    if escape["byte"]:
        return b"\\u00" + escape["byte"]
    return b"?" if escape["half"] else escape[0]


def string(value: Any) -> str:
    """A field that should hold a string or a whole number; empty if it does not."""
    return value if isinstance(value, str) else str(value) if type(value) is int else ""


def objects(value: Any) -> list[dict[str, Any]]:
    """A field that should hold a list of objects."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def part(value: Any) -> dict[str, Any]:
    """A field that should hold an object."""
    return value if isinstance(value, dict) else {}
