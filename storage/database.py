"""What both databases have in common: transactions, and the checks of version and key."""

import asyncio
import hashlib
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.ext.asyncio import AsyncEngine

from engine.errors import ExpectedError, UserError
from storage import values
from storage.keys import Cipher
from storage.sequences import Sequences
from storage.session import Session

READERS = 16  # on SQLite, each connection is a thread and three open files
_MIGRATIONS = Path(__file__).with_name("migrations")
_KEY_CHECK = "key-check"
_FIRST_FORMAT = "first-format"
HOW_TO_RESTORE = "restore a backup, as docs/reference/operating.md says under Backup and restore"


class StorageUnavailable(ExpectedError):
    """A failure that is not the event's fault, such as a full disk or a lost server. Retry."""


@dataclass(frozen=True, slots=True)
class Server:
    """PostgreSQL or RabbitMQ."""

    url: str = field(repr=False)
    timeout: int  # seconds, after which it gives up on a silent process

    @property
    def name(self) -> str:
        """The URL without the parts that may hold a password."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


class Database(ABC):
    shared: bool  # whether processes on other machines may write to it
    place: str  # where it is, in the same words for every process

    def __init__(self, engine: AsyncEngine, cipher: Cipher, name: str) -> None:
        self.engine = engine
        self.cipher = cipher
        self.name = name  # for messages; it holds no password
        self.sequences = Sequences()  # advanced only where the database is shared
        self.damage: str | None = None  # what to tell the operator, once a query has met any
        self._damaged = asyncio.Event()
        self._writing = asyncio.Lock()
        self._reading = asyncio.Semaphore(READERS)

    @asynccontextmanager
    async def read(self) -> AsyncIterator[Session]:
        """A snapshot, which waits for no writer."""
        async with self._reading, self._transaction(writes=False) as session:
            yield session

    @asynccontextmanager
    async def write(self, *room_ids: str) -> AsyncIterator[Session]:
        """Commits on leaving. What it has read of the named rooms stays true until then.

        The writers of one process take turns, whatever their rooms.
        """
        async with self._writing, self._transaction(writes=True) as session:
            await session.claim(room_ids)
            yield session
        for work in session.after_commit:
            await work()

    async def committed(self) -> None:
        """Wait until the transaction that is writing now has ended."""
        async with self._writing:
            pass

    async def watch(self) -> None:
        """Raises `UserError` once a query has met damage, which trying again cannot mend."""
        await self._damaged.wait()
        raise UserError(self.damage)

    def _report_damage(self, detail: str) -> StorageUnavailable:
        self.damage = damaged(self.name, detail)
        self._damaged.set()
        return StorageUnavailable(self.damage)

    @abstractmethod
    async def exists_at(self, session: Session, place: str) -> bool:
        """Whether a database is still at a place that this one was moved or copied from."""

    @abstractmethod
    async def scrub(self) -> None:
        """Remove what lingers of erased rows, in their encrypted form."""

    @abstractmethod
    def running(self, alone: bool) -> AbstractAsyncContextManager[None]:
        """Held by `unbraid run`. Raises `UserError` if another run does not go with this one."""

    @abstractmethod
    def _transaction(self, writes: bool) -> AbstractAsyncContextManager[Session]:
        """Raises `StorageUnavailable` for a failure that is not a fault of a query."""


def damaged(name: object, detail: object) -> str:
    return f"{name} is damaged ({detail}); {HOW_TO_RESTORE}"


def format_of(connection: Connection) -> str | None:
    """None for an empty database."""
    return MigrationContext.configure(connection).get_current_revision()


async def is_current(session: Session, name: str, key_file: Path) -> bool:
    """False if the database needs `upgrade`. Raises `UserError` if it cannot be used at all."""
    known = [script.revision for script in ScriptDirectory(str(_MIGRATIONS)).walk_revisions()]
    version = await session.connection.run_sync(format_of)
    if version is not None and version not in known:
        raise UserError(
            f"{name} was written by a newer release of Unbraid (format {version});"
            " upgrade Unbraid, or restore an older backup"
        )
    if version is not None and await values.recall(session, _KEY_CHECK) is None:
        raise UserError(
            f"{key_file} is not the key that {name} was made with;"
            " restore that key, or correct UNBRAID_KEY_FILE"
        )
    return version == known[0]


async def upgrade(session: Session) -> None:
    before = await session.connection.run_sync(format_of)
    await session.connection.run_sync(migrate, "head")
    if before is None:
        await values.keep(session, _KEY_CHECK, _KEY_CHECK)
    if await first_format(session) is None:
        first = before or await session.connection.run_sync(format_of)
        await values.keep(session, _FIRST_FORMAT, first)


async def first_format(session: Session) -> str | None:
    """The format that the database was made in, or had when it was upgraded to format 0003."""
    return await values.recall(session, _FIRST_FORMAT)


async def fingerprint(session: Session) -> str:
    """The key check is sealed once, with a random nonce, so only copies of a database share it."""
    return hashlib.sha256(await values.sealed_form(session, _KEY_CHECK) or b"").hexdigest()[:24]


def migrate(connection: Connection, version: str) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, version)
