"""Whether a file belongs in a room, found by reading all of it before anything is stored."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from adapters.catalog import platform_name, traits_of
from adapters.exports.chat import Origin
from engine.errors import UserError
from engine.messages import Kind, Message


class ImportPlan(NamedTuple):
    source_room: str  # the file's room to load
    shared_ids: bool  # its messages have the ids that the bot knows them by
    known_authors: bool  # and so have its authors


def plan_import(messages: Iterable[Message], origin: Origin, room: str, force: bool) -> ImportPlan:
    platform, traits = platform_name(room), traits_of(room)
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
        and all(map(re.compile(traits.member_ids).fullmatch, authors.get(source, ())))
    )
    is_here = origin.platform in ("", platform) and (
        not origin.room or room in traits.spellings(origin.room)
    )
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
        # An HTML export does not say what kind of group it is from, but the room's id does.
        numbered_alike = bool(origin.room) or traits.shares_message_ids(room)
    else:
        numbered_alike = known_authors
    return ImportPlan(source, is_here and origin.shared_ids and numbered_alike, known_authors)
