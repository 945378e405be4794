"""The word `in:3` or `in:makers`, by which a call in a direct chat names its room."""

import re

from storage.rooms import Room

_WORD = re.compile(r"(?:^|\s+)in:(\S+)", re.I)


def in_room(command: str, room: Room) -> str:
    return f"{command.strip()} in:{room.key}"


def split_room(argument: str) -> tuple[str | None, str]:
    """The last room that the argument names, and the argument without that word."""
    found = list(_WORD.finditer(argument))
    if not found:
        return None, argument
    word = found[-1]
    return word[1], (argument[: word.start()] + argument[word.end() :]).strip()


def is_named(room: Room, name: str) -> bool:
    """By its number, or by a part of its title."""
    return name == str(room.key) if name.isdecimal() else name.casefold() in room.title.casefold()
