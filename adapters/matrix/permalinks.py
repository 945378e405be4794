"""Links to single messages."""

import re
from urllib.parse import quote, unquote

from adapters.matrix.translation import PREFIX, matrix_id_of, room_of
from engine.views import MessageRef

# The forms of matrix.to, of a web client's address bar, and of a matrix: URI.
_LINKS = (
    re.compile(r"https://\S+?/#/(?:room/)?(?:!|%21)([^/\s]+)/(?:\$|%24)([^/?\s>]+)"),
    re.compile(r"matrix:roomid/([^/\s]+)/e/([^/?\s>]+)"),
)


def permalink(message: MessageRef, via: str) -> str | None:
    """`via` is a server in the room, which a version 12 room's id does not name."""
    if not message.room.startswith(PREFIX):
        return None
    room, event, via = (quote(x, safe="") for x in (matrix_id_of(message.room), message.id, via))
    return f"https://matrix.to/#/{room}/{event}?via={via}"


def parse_link(text: str) -> MessageRef | None:
    for pattern in _LINKS:
        if link := pattern.match(text.strip().removeprefix("<")):
            return MessageRef(room_of("!" + unquote(link[1])), "$" + unquote(link[2]))
    return None
