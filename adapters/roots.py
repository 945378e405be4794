"""Joins a native thread to its root: the message in the room's main flow that it was started on.

On platforms with `Traits.lanes_have_roots`, such a lane has the id of its root.
"""

from dataclasses import replace
from functools import lru_cache

from engine.messages import Kind, Message


@lru_cache
def lanes_have_roots(room_or_platform: str) -> bool:
    from adapters.catalog import traits_of  # slow to load, and most files have no lanes

    return traits_of(room_or_platform).lanes_have_roots


class Roots:
    """Give it one room's messages in order."""

    def __init__(self) -> None:
        self.opened: set[str] = set()  # the lanes in which a member has spoken

    def joined(self, message: Message, root_is_known: bool) -> Message:
        """A lane's first message from a member answers the root, as do any of bots before it."""
        if not message.lane or message.lane in self.opened or message.kind is Kind.SYSTEM:
            return message
        if message.kind is Kind.MESSAGE:
            self.opened.add(message.lane)
        if root_is_known and message.reply_to is None:
            return replace(message, reply_to=message.lane)
        return message
