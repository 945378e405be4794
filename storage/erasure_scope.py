"""Which rows an erasure takes, in any table of what members wrote."""

from sqlalchemy import ColumnElement, Table

from storage.erasure_log import Erasure
from storage.rooms import Room


def in_scope(table: Table, room: Room, erasure: Erasure) -> ColumnElement[bool]:
    """The table has a room, an author, a lane and a time. Matching ids is left to the caller."""
    chosen = table.c.room == room.key
    if erasure.member is not None:
        chosen &= table.c.author == erasure.member
    if erasure.lane is not None:
        chosen &= table.c.lane == erasure.lane
    if erasure.through is not None:
        chosen &= table.c.time <= erasure.through
    return chosen
