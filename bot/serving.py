"""`unbraid run`: every configured platform in one process, until a signal stops it."""

import asyncio
import fcntl
import logging
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from pathlib import Path

from adapters.platform import Platform
from bot.logs import describe
from bot.monitoring import serve_monitoring
from bot.service import codes
from bot.service.admission import watch_approvals
from bot.service.platforms import ByPrefix
from bot.service.service import Service, open_service
from bot.service.tasks import Tasks
from bot.settings.operator import FILE, OperatorSettings
from engine.errors import UserError
from engine.links.linker import warm_up
from engine.links.model import load_model
from storage.database import StorageUnavailable, open_database

log = logging.getLogger(__name__)

FIRST_PAUSE = 1.0
# Discord resets the token of a bot that logs in more than 1,000 times a day.
LONGEST_PAUSE = 300.0
NO_PLATFORM = (
    "no platform is set up; set UNBRAID_TELEGRAM__TOKEN, UNBRAID_DISCORD__TOKEN, or"
    f" UNBRAID_MATRIX__HOMESERVER, __USER and __PASSWORD, here or in {FILE}"
)


def configured_platforms(settings: OperatorSettings) -> list[Platform]:
    # Each library takes about half a second to import, so only those in use are.
    platforms: list[Platform] = []
    if settings.telegram.configured:
        from adapters.telegram.platform import TelegramPlatform

        platforms.append(TelegramPlatform(settings.telegram, settings.data_dir / "telegram"))
    if settings.discord.configured:
        from adapters.discord.platform import DiscordPlatform

        platforms.append(DiscordPlatform(settings.discord, settings.data_dir / "discord"))
    if settings.matrix.configured:
        from adapters.matrix.platform import MatrixPlatform

        platforms.append(MatrixPlatform(settings.matrix, settings.data_dir / "matrix"))
    return platforms


async def serve(settings: OperatorSettings, say: Callable[[str], None]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    platforms = configured_platforms(settings)
    if not platforms:
        raise UserError(NO_PLATFORM)
    try:
        async with AsyncExitStack() as stack:
            opened = stack.enter_async_context
            database = await opened(open_database(settings.data_dir, settings.key_file))
            stack.enter_context(_only_process(settings.data_dir))
            model = load_model(settings.encoder, settings.weights)
            warm_up(model)
            async with database.write() as session:
                code = await codes.current_code(session)
            by_room = ByPrefix(platforms)
            service = await opened(
                open_service(database, settings.key_file, model, by_room, settings.policy)
            )
            if port := settings.monitoring.port:
                await opened(serve_monitoring(service.metrics, settings.monitoring.host, port))
            say("Every group is admitted." if settings.open else codes.instruction(code))
            await run_platforms(service, platforms, stop)
    except StorageUnavailable as error:
        raise UserError(f"cannot write to {settings.data_dir}: {error}; check the disk") from None
    log.info("Stopped")


async def run_platforms(
    service: Service, platforms: Sequence[Platform], stop: asyncio.Event
) -> None:
    """Until `stop` is set. Raises `UserError` once no platform can go on without the operator."""
    failures: list[str] = []

    async def run(platform: Platform) -> None:
        failures.append(await _keep_running(platform, service))
        if len(failures) == len(platforms):
            stop.set()
        else:
            log.error("Stopped serving %s: %s", platform.name, failures[-1])

    service.schedule.add(partial(watch_approvals, service.context))
    service.schedule.add(service.suggester.start_chores)
    tasks = Tasks()
    try:
        tasks.start(service.schedule.follow_clock())
        for platform in platforms:
            tasks.start(run(platform))
        await stop.wait()
        if len(failures) == len(platforms):
            raise UserError(" ".join(failures))
        await service.finish()
    finally:
        await tasks.cancel()


async def _keep_running(platform: Platform, service: Service) -> str:
    """Return only with a cause that needs the operator."""
    pause = FIRST_PAUSE
    while True:
        started = time.monotonic()
        log.info("Connecting to %s", platform.name)
        service.metrics.set_running(platform.name, True)
        try:
            await platform.run(service)
            cause = "the connection ended"
        except UserError as error:
            return str(error)
        except Exception as error:
            cause = describe(error)
        finally:
            service.metrics.set_running(platform.name, False)
        if time.monotonic() - started > LONGEST_PAUSE:
            pause = FIRST_PAUSE
        log.warning("%s failed (%s); trying again in %.0f s", platform.name, cause, pause)
        await asyncio.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)


@contextmanager
def _only_process(data_dir: Path) -> Iterator[None]:
    with (data_dir / "run.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(f"another `unbraid run` is using {data_dir}; stop it first") from None
        yield
