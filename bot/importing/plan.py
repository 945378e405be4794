"""Whether a file belongs in a room, found by reading all of it before anything is stored."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from adapters.exports.chat import Origin
from adapters.telegram.ids import is_supergroup
from bot.settings.policy import platform_name
from engine.errors import UserError
from engine.messages import Kind, Message

_MEMBER_IDS = {
    "telegram": re.compile(r"(?:channel)?[0-9]+"),
    "discord": re.compile(r"[0-9]+(?::.+)?"),
    "matrix": re.compile(r"@\S+:\S+"),
}


class ImportPlan(NamedTuple):
    source_room: str  # the file's room to load
    shared_ids: bool  # its messages have the ids that the bot knows them by
    known_authors: bool  # and so have its authors


def plan_import(messages: Iterable[Message], origin: Origin, room: str, force: bool) -> ImportPlan:
    platform = platform_name(room)
    authors: dict[str, set[str]] = {}
    for message in messages:
        if message.kind is Kind.MESSAGE:
            authors.setdefault(message.room, set()).add(message.author)
    if len(authors) > 1 and room not in authors:
        raise UserError(f"the file has {len(authors)} rooms, none named {room}; give a file of one")
    source = room if room in authors else next(iter(authors), room)
    known_authors = (
        origin.member_ids
        and origin.platform in ("", platform)
        and all(map(_MEMBER_IDS[platform].fullmatch, authors.get(source, ())))
    )
    is_here = origin.platform in ("", platform) and (not origin.room or _same(origin.room, room))
    if not is_here and not force:
        other = origin.room or f"a chat on {origin.platform.title()}"
        raise UserError(
            f"the file is an export of {other}, not of {room}; check --room, or add --force if"
            " this room's members may read it"
        )
    if not known_authors and not force:
        raise UserError(
            f"the file lacks its authors' {platform.title()} ids, so /optout and /forget could not"
            " find their messages; export the chat as JSON, or add --force to accept that"
        )
    if origin.platform:
        # A page does not tell its kind of group, but the room's id does.
        numbered_alike = platform != "telegram" or bool(origin.room) or is_supergroup(room)
    else:
        numbered_alike = known_authors
    return ImportPlan(source, is_here and origin.shared_ids and numbered_alike, known_authors)


def _same(exported: str, room: str) -> bool:
    # People write a supergroup's id as -100 and its digits, which drops the zeros of a short one.
    return room in (exported, re.sub(r"(?<=^telegram:-100)0+", "", exported))
