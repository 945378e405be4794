"""Opens one live room for a command that runs beside the bot, or without it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bot.core.eraser import open_eraser
from bot.operating.databases import check_not_moved, open_configured
from bot.settings.operator import OperatorSettings
from engine.errors import UserError
from storage import rooms
from storage.database import Database
from storage.erasure_file import ErasureFile
from storage.rooms import Room
from storage.sqlite import FILE_NAME


@asynccontextmanager
async def open_room(
    settings: OperatorSettings, room_id: str
) -> AsyncIterator[tuple[Database, Room]]:
    check_not_moved(settings)
    if not settings.database and not (settings.data_dir / FILE_NAME).exists():
        raise UserError(
            f"there is no database in {settings.data_dir}; start `unbraid run` and add the bot"
            " to the group first, or correct UNBRAID_DATA_DIR"
        )
    async with open_configured(settings) as database:
        # A restored backup still holds what was erased after it was made.
        if ErasureFile(settings.key_file).path.exists():
            await open_eraser(database, settings.key_file)
        async with database.read() as session:
            room = await rooms.find(session, room_id)
        if room is None:
            raise UserError(f"there is no room {room_id!r}; `unbraid rooms` lists their ids")
        if not room.admitted:
            raise UserError(f"{room_id} is waiting; run `unbraid rooms approve {room_id}`")
        yield database, room
