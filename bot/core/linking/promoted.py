"""Keeps the talk in a promoted thread's lane in that thread."""

from collections.abc import Sequence

from engine.messages import Kind, Link, Message, Source
from storage import promotions
from storage.rooms import Room
from storage.session import Session


async def roots_for(session: Session, chat: Sequence[tuple[Room, Message]]) -> list[str | None]:
    """For each message in a promoted lane, the root of the thread that the lane continues."""
    keys = [(room.key, message.lane) for room, message in chat]
    lanes = {key for key in keys if key[1]}
    found = await promotions.roots(session, lanes) if lanes else {}
    return [found.get(key) for key in keys]


def continuing(message: Message, link: Link, root: str | None, threshold: float) -> Link:
    """A message that answers nothing in the lane answers the root, by being there."""
    if root is None or message.kind is Kind.SYSTEM or link.at(threshold).parent is not None:
        return link
    return Link.given(message.id, root, Source.NATIVE)
