"""Picks one chat out of a whole account's export, or out of several files."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from adapters.exports.chat import OtherFile, Reading, counted
from engine.errors import UserError

_LISTED_CHATS = 20
Place = TypeVar("Place")


class Listed(NamedTuple):
    ids: tuple[str, ...]  # the first is shown
    name: str


def choose_chat(reading: Reading, chats: Sequence[tuple[Listed, Place]]) -> Place:
    """The chat that `--chat` names, or else the only one."""
    wanted = reading.choices.chat
    found = list(chats)
    if wanted is not None:
        name = wanted.strip().casefold()
        found = [each for each in chats if name in each[0].ids]
        found = found or [each for each in chats if name == each[0].name.casefold()]
    if len(found) == 1:
        if len(chats) > 1:
            reading.skipped["other chat"] = len(chats) - 1
        return found[0][1]
    if not chats:
        raise UserError(f"{reading.path}: holds no messages; tick some chats when you export")
    offered = [f"{chat.ids[0]} {chat.name!r:.60}" for chat, _ in found or chats]
    more = f" and {len(offered) - _LISTED_CHATS} more" if len(offered) > _LISTED_CHATS else ""
    called = "" if wanted is None else f" called {wanted!r}"
    raise (UserError if found else OtherFile)(
        f"{reading.path}: holds {counted(len(found), 'chat')}{called}; choose one with "
        f"--chat ID-OR-NAME: {', '.join(offered[:_LISTED_CHATS])}{more}"
    )
