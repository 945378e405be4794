"""Chat JSONL: one message a line."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from adapters.exports.chat import BadLine, Numbered, Oddities
from adapters.exports.times import unix_time, zoned
from engine.messages import Kind, Media, Message
from engine.spoilers import conceal, mark_ranges

# Other tools use the key "media" for other things, so an unknown value is no mistake.
_MEDIA = {each.value: each for each in Media}
_KEYS = {"id", "time", "author", "text"}


def opens(head: bytes) -> bool:
    """Whether a file's first line is a whole message, as that of a JSON export is not."""
    with suppress(ValueError, RecursionError):
        return "text" in json.loads(head.partition(b"\n")[0])
    return False


def recognises(line: str) -> bool:
    if not line.lstrip().startswith("{") or line.strip() == "{":
        return False
    # A first line that is broken is still meant as a message, and `read` names its fault.
    with suppress(ValueError, RecursionError):
        return any(key.strip().lower() in _KEYS for key in json.loads(line))
    return True


def read(path: Path, lines: Iterable[str], oddities: Oddities) -> Iterator[Numbered]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            message = _message(json.loads(line), number, oddities)
        except json.JSONDecodeError as error:
            cause = f"not JSON ({error.msg}, column {error.pos + 1}); put one message on each line"
            raise BadLine(path, number, cause) from None
        except RecursionError:
            raise BadLine(path, number, "nested too deeply; a message is a flat object") from None
        except ValueError as error:
            raise BadLine(path, number, str(error)) from None
        yield number, message


def _message(record: Any, line: int, oddities: Oddities) -> Message:
    if not isinstance(record, dict):
        raise ValueError('not a JSON object; write {"id", "time", "author", "text"}')
    fields = {key.strip().lower(): value for key, value in record.items()}
    if "text" not in fields:
        raise ValueError('no "text"; add it, as "" for a message without words')
    return message_of(fields, _time(fields.get("time"), line, oddities))


def message_of(fields: dict[str, Any], time: datetime) -> Message:
    """A message from the fields of a line, or the columns of a table. Raises ValueError."""
    kind = _kind(fields)
    author = _string(fields, "author", required=kind is not Kind.SYSTEM)
    text, spoilers = conceal(_marked(_string(fields, "text"), fields.get("spoilers")))
    return Message(
        id=_string(fields, "id", required=True),
        time=time,
        author=author,
        name=author,
        text=text,
        reply_to=_string(fields, "reply_to") or None,
        room=_string(fields, "room") or "main",
        lane=_string(fields, "lane"),
        kind=kind,
        admin=_admin(fields.get("admin")),
        spoilers=spoilers,
        media=_MEDIA.get(str(fields.get("media"))),
    )


def _marked(text: str, ranges: Any) -> str:
    def is_range(pair: Any) -> bool:
        match pair:
            case [int(start), int(end)]:
                return 0 <= start < end <= len(text)
        return False

    if ranges is None:
        return text
    if not isinstance(ranges, list) or not all(map(is_range, ranges)):
        raise ValueError(f'"spoilers" is {ranges!r:.40}; write [[start, end]] within the text')
    return mark_ranges(text, ranges)


def _string(fields: dict[str, Any], key: str, required: bool = False) -> str:
    value = fields.get(key)
    if value is None or value == "":
        if required:
            raise ValueError(f'no "{key}"; every message needs an id, a time and an author')
        return ""
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which no later step could encode.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f'"{key}" is a {type(value).__name__}; write a string')
    # Data frames save a column of whole numbers with gaps as 9.0.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _time(value: Any, line: int, oddities: Oddities) -> datetime:
    if value is None:
        raise ValueError('no "time"; add one such as "2026-03-01T15:58:05Z"')
    if isinstance(value, int | float) and (time := unix_time(value)):
        return time
    try:
        time = datetime.fromisoformat(value.strip().upper().replace(" UTC", "Z"))
        return zoned(time, line, oddities)
    except (AttributeError, OverflowError, ValueError):
        cause = f'cannot read the time {value!r:.40}; write it like "2026-03-01T15:58:05Z"'
        raise ValueError(cause) from None


def _kind(fields: dict[str, Any]) -> Kind:
    kind = _string(fields, "kind").lower() or Kind.MESSAGE
    try:
        return Kind(kind)
    except ValueError:
        raise ValueError(f'unknown "kind" {kind!r:.40}; use {", ".join(Kind)}') from None


def _admin(value: Any) -> bool:
    word = str(value).lower()
    if word not in ("true", "1", "false", "0", "none", ""):
        raise ValueError(f'"admin" is {value!r:.40}; write true or false')
    return word in ("true", "1")
