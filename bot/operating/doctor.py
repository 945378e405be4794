"""`unbraid doctor`: tries each thing that the bot needs, and says how to mend what fails."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from adapters.clock import clock
from adapters.platform import Finding, Recall, nothing_stored
from bot.core.host import HostBase
from bot.core.timekeeping import CLOCK_FIX, describe_error
from bot.operating.databases import check_not_moved, open_configured
from bot.operating.serving import NO_PLATFORM, configured_platforms
from bot.settings.operator import OperatorSettings
from bot.settings.role import Role
from engine.errors import UserError
from engine.links.linker import warm_up
from engine.links.model import load_model
from storage.database import Server, StorageUnavailable, damaged
from storage.keys import Cipher, check_key_place, missing_key, read_key
from storage.opening import open_database
from storage.sqlite import FILE_NAME


async def examine(settings: OperatorSettings) -> AsyncIterator[tuple[str, Finding]]:
    """Each finding with its subject. On a first run it makes neither the key nor the database."""
    key = _key(settings)
    yield "key", key
    opens = key.ok
    if key.ok:
        server = settings.database
        database = await (_postgres(settings, server) if server else _sqlite(settings))
        yield "database", database
        opens = database.ok
    if settings.broker:
        for finding in await _broker(settings, settings.broker, opens):
            yield "broker", finding
    yield "model", await asyncio.to_thread(_model, settings)
    platforms = configured_platforms(settings)
    if not platforms and settings.broker:
        yield "platforms", Finding(True, "none is set up, so only a worker can run here")
    elif not platforms:
        yield "platforms", _failure(NO_PLATFORM)
    for platform in platforms:
        async with _stored_values(settings, opens) as recall:
            findings = await platform.check(recall)
        for finding in findings:
            yield platform.name, finding
        if (seconds := clock.errors().get(platform.name)) is not None:
            yield "clock", _clock(platform.name, seconds)
        elif all(finding.ok for finding in findings):
            yield "clock", Finding(True, f"not checked, as {platform.name.title()} sent no time")


@asynccontextmanager
async def _stored_values(settings: OperatorSettings, opens: bool) -> AsyncIterator[Recall]:
    if opens and await _is_set_up(settings):
        async with open_configured(settings) as database:
            yield HostBase(database, {}, settings.policy).recall
    else:
        yield nothing_stored


async def _is_set_up(settings: OperatorSettings) -> bool:
    if not settings.database:
        return (settings.data_dir / FILE_NAME).exists()
    from storage.postgres import is_empty

    return not await is_empty(settings.database)


def _clock(platform: str, seconds: float) -> Finding:
    if error := describe_error(platform, seconds):
        return Finding(False, error, CLOCK_FIX)
    return Finding(True, f"this machine's clock agrees with {platform.title()}'s")


def _failure(error: object) -> Finding:
    cause, _, fix = str(error).partition("; ")
    return Finding(False, cause, fix)


def _writable(folder: Path) -> bool:
    """Whether the folder can be written to, or made."""
    nearest = next(
        path for path in (folder, *folder.absolute().parents) if os.access(path, os.F_OK)
    )
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _key(settings: OperatorSettings) -> Finding:
    path = settings.key_file
    if not _writable(path.parent):
        cause = f"cannot write to {path.parent}, which holds the key and the erasure log"
        return Finding(False, cause, "make it writable, or set UNBRAID_KEY_FILE")
    try:
        check_key_place(settings.data_dir, path)
        if not path.exists():
            if (file := settings.data_dir / FILE_NAME).exists():
                raise missing_key(path, str(file))
            if settings.database:
                return Finding(True, f"{path} will be made if the database is new")
            return Finding(True, f"{path} will be made on the first run")
        read_key(path)
    except UserError as error:
        return _failure(error)
    except OSError as error:
        return Finding(False, f"cannot read {error.filename}", "give the bot's user access to it")
    if path.stat().st_mode & 0o077:
        return Finding(False, f"other users can read {path}", f"chmod 600 {path}")
    return Finding(True, f"{path} is a key that only its owner can read")


async def _postgres(settings: OperatorSettings, server: Server) -> Finding:
    from storage.postgres import is_empty

    try:
        if await is_empty(server):
            if (file := settings.data_dir / FILE_NAME).exists():
                return Finding(
                    False, f"{server.name} is empty, unlike {file}", "unbraid migrate-db"
                )
            return Finding(True, f"{server.name} is empty, and will be set up on the first run")
        async with open_configured(settings):
            return Finding(True, f"{server.name} opens with the key")
    except UserError as error:
        return _failure(error)


async def _broker(settings: OperatorSettings, server: Server, opens: bool) -> list[Finding]:
    """`opens` tells whether the key and the database passed their checks."""
    from bot.cluster import checks
    from bot.cluster.broker import Broker
    from bot.cluster.pairing import pair
    from storage.postgres import is_empty

    try:
        settings.check_role(Role.WORKER)
        if not (opens and settings.database) or await is_empty(settings.database):
            # Without the key, only the dead letters cannot be read.
            return await checks.check(Broker(server, Cipher(b"")))
        async with open_configured(settings) as database:
            findings = await checks.check(broker := Broker(server, database.cipher))
            await pair(broker, database)
        return findings
    except (UserError, StorageUnavailable) as error:
        return [_failure(error)]


async def _sqlite(settings: OperatorSettings) -> Finding:
    path = settings.data_dir / FILE_NAME
    if not _writable(path.parent):
        fix = "make it writable, or set UNBRAID_DATA_DIR"
        return Finding(False, f"cannot write to {path.parent}", fix)
    try:
        check_not_moved(settings)
        if not path.exists():
            return Finding(True, f"{path} will be made on the first run")
        async with (
            open_database(settings.data_dir, settings.key_file) as database,
            database.read() as session,
        ):
            integrity = (await session.connection.exec_driver_sql("PRAGMA quick_check(1)")).scalar()
    except UserError as error:
        return _failure(error)
    except StorageUnavailable as error:
        return _failure(error)
    if integrity != "ok":
        return _failure(damaged(path, f"{integrity!r:.80}"))
    return Finding(True, f"{path} opens with the key and is sound")


def _model(settings: OperatorSettings) -> Finding:
    try:
        model = load_model(settings.encoder, settings.weights)
        warm_up(model)
    except UserError as error:
        return _failure(error)
    return Finding(True, f"the encoder loads and linker {model.version} runs")
