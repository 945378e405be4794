"""`unbraid migrate-db`: moves an installation from SQLite to PostgreSQL."""

from contextlib import AsyncExitStack

from bot.core.eraser import open_eraser
from bot.core.views.text import counted
from bot.operating.databases import mark_as_moved
from bot.settings.operator import OperatorSettings
from engine.errors import UserError
from storage import copying
from storage.database import StorageUnavailable
from storage.opening import open_database
from storage.sqlite import FILE_NAME


async def migrate(settings: OperatorSettings) -> list[str]:
    """In one transaction, so the server gets all of it or nothing."""
    file, paths = settings.data_dir / FILE_NAME, (settings.data_dir, settings.key_file)
    if settings.database is None:
        raise UserError("there is nowhere to copy to; set UNBRAID_DATABASE_URL")
    if not file.exists():
        raise UserError(f"there is no database in {settings.data_dir}; check UNBRAID_DATA_DIR")
    try:
        async with AsyncExitStack() as stack:
            enter = stack.enter_async_context
            source = await enter(open_database(*paths))
            target = await enter(open_database(*paths, settings.database))
            for database in (source, target):
                await enter(database.running(alone=True))
            await open_eraser(source, settings.key_file)
            # As a writer, so that an import cannot add what the copy would miss.
            reading, writing = await enter(source.write()), await enter(target.write())
            rows = await copying.copy(reading, writing)
    except StorageUnavailable as error:
        cause = f"the copy broke off ({error}), and nothing was kept"
        raise UserError(f"{cause}; check the server and the disk, and try again") from None
    mark_as_moved(settings)
    copied = f"{counted(rows['rooms'], 'room')} and {counted(rows['messages'], 'message')}"
    return [
        f"Copied {copied} to {target.name}, and compared all {sum(rows.values()):,} rows.",
        f"Once the bot runs there, delete {file}: later erasures do not reach it.",
    ]
