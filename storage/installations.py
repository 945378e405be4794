"""Tells which installation a database belongs to, and so which erasures are its own.

A database is known by a fingerprint that all its backups share, also those of formats 0001 and
0002. A copy that runs beside its original becomes a new installation.
"""

import logging
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import TypeAdapter

from storage import values
from storage.database import Database, fingerprint, first_format
from storage.session import Session

log = logging.getLogger(__name__)

_NAME = "installation"
_IN_USE = "upgraded-in-use"


@dataclass(frozen=True, slots=True)
class Installation:
    id: str
    place: str  # see `Database.place`
    ancestors: tuple[str, ...] = ()  # the installations that it was copied from


_JSON = TypeAdapter(Installation)


async def stored(session: Session) -> Installation | None:
    """None for a new database, and for one that was just upgraded from format 0001 or 0002."""
    text = await values.recall(session, _NAME)
    return None if text is None else _JSON.validate_json(text)


async def note_upgrade_in_use(session: Session) -> None:
    """The database that was upgraded is one that a bot ran on, and not a backup."""
    await values.keep(session, _IN_USE, _IN_USE)


def last_at(place: str, openings: Sequence[Installation]) -> Installation | None:
    return next((each for each in reversed(openings) if each.place == place), None)


async def recognise(
    session: Session, database: Database, openings: Sequence[Installation]
) -> Installation:
    """The installation whose erasures the database must have, with the place where it last ran."""
    remembered = await stored(session)
    own = remembered or Installation(await fingerprint(session), database.place)
    latest = {each.id: each for each in openings}
    here = last_at(database.place, openings)
    if here and own.id in here.ancestors:
        return latest[here.id]  # a backup from before the data was copied to this place
    if not remembered and own.id not in latest and await first_format(session) == "1":
        # The upgrade from format 0001 to 0002 changed the fingerprint, so only the place can tell.
        if here:
            return latest[here.id]
        if openings:
            log.warning(
                "%s is taken for a new installation. If it is an old backup, restore it to the"
                " data folder where the bot last ran, or later erasures will not reach it",
                database.name,
            )
    ran_only_elsewhere = own.id in latest and not (here and here.id == own.id)
    if not remembered and ran_only_elsewhere and await values.recall(session, _IN_USE):
        # A copy was upgraded first, as for a trial. What happened there is not this one's.
        return Installation(secrets.token_hex(12), database.place, (own.id,))
    if database.shared and remembered and own.place == database.place:
        return own  # this machine's file may be behind
    return latest.get(own.id, own)


async def settle(session: Session, database: Database, known: Installation) -> Installation:
    """Store and return the database's installation: `known`, unless that is still elsewhere."""
    own = replace(known, place=database.place)
    if known.place != own.place and await database.exists_at(session, known.place):
        own = Installation(secrets.token_hex(12), own.place, (*known.ancestors, known.id))
    if own != await stored(session):
        await values.keep(session, _NAME, _JSON.dump_json(own).decode())
    return own
