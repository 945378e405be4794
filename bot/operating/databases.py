"""Opens the database that the operator's settings name."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bot.settings.operator import OperatorSettings
from engine.errors import UserError
from storage import rooms
from storage.database import Database, StorageUnavailable
from storage.keys import check_key_place
from storage.opening import open_database
from storage.sqlite import FILE_NAME

_MOVED = "moved-to-postgresql"  # a file in the data folder


@asynccontextmanager
async def open_configured(settings: OperatorSettings) -> AsyncIterator[Database]:
    """Open it for the length of a command. A failure of storage becomes a `UserError`."""
    check_key_place(settings.data_dir, settings.key_file)
    check_not_moved(settings)
    async with open_database(settings.data_dir, settings.key_file, settings.database) as database:
        try:
            await _check_nothing_is_left_behind(settings, database)
            yield database
        except StorageUnavailable as error:
            if database.damage:
                raise UserError(database.damage) from None
            part = "server" if database.shared else "disk"
            cause = f"cannot use {database.name}: {error}"
            raise UserError(f"{cause}; check the {part}, and run this again") from None


async def _check_nothing_is_left_behind(settings: OperatorSettings, database: Database) -> None:
    """Starting on an empty server would forget every approval and opt-out."""
    file = settings.data_dir / FILE_NAME
    if database.shared and file.exists():
        async with database.read() as session:
            if not await rooms.any_exists(session):
                raise UserError(
                    f"{database.name} has no rooms, and {file} is an earlier database;"
                    " copy it over with `unbraid migrate-db`, or move it away"
                )
        mark_as_moved(settings)  # `migrate-db` of format 0002 did not


def mark_as_moved(settings: OperatorSettings) -> None:
    with suppress(OSError):  # on PostgreSQL, a command needs no writable data folder
        (settings.data_dir / _MOVED).touch()


def check_not_moved(settings: OperatorSettings) -> None:
    """Without the server's URL, a command would use the stale file, or make an empty one."""
    marker = settings.data_dir / _MOVED
    if not settings.database and os.access(marker, os.F_OK):
        raise UserError(
            f"the data of {settings.data_dir} has moved to PostgreSQL; set UNBRAID_DATABASE_URL,"
            f" or delete {marker} to go back to SQLite"
        )
