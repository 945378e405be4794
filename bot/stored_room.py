"""Opens one live room for a command that runs beside the bot, or without it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.service.eraser import Eraser
from bot.settings.operator import OperatorSettings
from engine.errors import UserError
from storage import rooms
from storage.database import FILE_NAME, Database, StorageUnavailable, open_database
from storage.ledger import Ledger
from storage.rooms import Room


@asynccontextmanager
async def open_room(
    settings: OperatorSettings, room_id: str
) -> AsyncIterator[tuple[Database, Room]]:
    if not (settings.data_dir / FILE_NAME).exists():
        raise UserError(
            f"there is no database in {settings.data_dir}; start `unbraid run` and add the bot"
            " to the group first, or correct UNBRAID_DATA_DIR"
        )
    try:
        async with open_database(settings.data_dir, settings.key_file) as database:
            async with database.write() as session:
                # A restored backup still holds what was erased after it was made.
                if (ledger := Ledger(settings.key_file)).path.exists():
                    await Eraser(ledger).catch_up(session)
                room = await rooms.find(session, room_id)
            if room is None:
                raise UserError(f"there is no room {room_id!r}; `unbraid rooms` lists their ids")
            if not room.admitted:
                raise UserError(f"{room_id} is waiting; run `unbraid rooms approve {room_id}`")
            yield database, room
    except StorageUnavailable as error:
        cause = f"cannot use the database in {settings.data_dir}: {error}"
        raise UserError(f"{cause}; check the disk, and run this again") from None
