"""`unbraid run`: the whole bot in one process, or one role of it, until a signal stops it."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Callable, Coroutine, Sequence
from contextlib import AsyncExitStack
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from adapters.catalog import ADAPTERS
from adapters.clock import clock
from adapters.platform import LivePlatform, Platform
from bot.app import open_service
from bot.core import codes
from bot.core.eraser import Eraser, open_eraser
from bot.core.memory import release_compiler, release_freed_memory
from bot.core.metrics import Metrics
from bot.core.node import Node, OutboxSender
from bot.core.platforms import ByPrefix, Platforms
from bot.core.schedule import POLL_EVERY, Schedule
from bot.core.service import Service
from bot.core.timekeeping import SAVE_SECONDS, Timekeeper
from bot.operating.connections import Connections
from bot.operating.databases import open_configured
from bot.settings.operator import FILE, OperatorSettings
from bot.settings.role import Role
from engine.errors import UserError
from engine.links.linker import warm_up
from engine.links.model import load_model
from engine.tasks import Tasks
from storage.database import Database, Server

if TYPE_CHECKING:
    from bot.cluster.broker import Broker

log = logging.getLogger(__name__)

NO_PLATFORM = (
    "no platform is set up; set UNBRAID_TELEGRAM__TOKEN, UNBRAID_DISCORD__TOKEN, or"
    f" UNBRAID_MATRIX__HOMESERVER, __USER and __PASSWORD, here or in {FILE}"
)


def configured_platforms(settings: OperatorSettings) -> list[LivePlatform]:
    return [
        ADAPTERS[name].connect(section, settings.data_dir / name)
        for name, section in settings.platforms.items()
        if section.configured
    ]


async def serve(
    settings: OperatorSettings,
    say: Callable[[str], None],
    role: Role | None = None,
    platforms: Sequence[LivePlatform] | None = None,
) -> None:
    """`platforms` are those of the settings, unless a benchmark brings its own."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    # A command gives up the interpreter lock at every query. By default, a thread that does model
    # work would then keep it for 5 ms each time.
    sys.setswitchinterval(0.00005)
    settings.check_role(role)
    if role is not Role.WORKER and not (platforms := platforms or configured_platforms(settings)):
        raise UserError(NO_PLATFORM)
    if role is Role.WORKER and settings.database:
        await _wait_for_a_gateway(settings.database, stop)
        if stop.is_set():
            return
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(open_configured(settings))
        await stack.enter_async_context(database.running(alone=role is None))
        run = _Run(settings, say, database, stack, stop)
        await run.timekeeper.start()
        if role is Role.WORKER:
            await run.as_worker()
        elif role is Role.GATEWAY:
            await run.as_gateway(platforms or ())
        else:
            await run.alone(platforms or ())
    log.info("Stopped")


async def _wait_for_a_gateway(server: Server, stop: asyncio.Event) -> None:
    """A worker that set up the database would make a key that the gateway's machine lacks."""
    from storage.postgres import is_empty

    if await is_empty(server):
        log.warning("%s is empty; waiting for a gateway to set it up", server.name)
        while not stop.is_set() and await is_empty(server):  # noqa: ASYNC110
            await asyncio.sleep(POLL_EVERY.total_seconds())


class _Run:
    """Starts the parts of one role. The exit stack stops them in reverse order."""

    def __init__(
        self,
        settings: OperatorSettings,
        say: Callable[[str], None],
        database: Database,
        stack: AsyncExitStack,
        stop: asyncio.Event,
    ) -> None:
        self._settings, self._say, self._database = settings, say, database
        self._stack, self._stop = stack, stop
        self.timekeeper = Timekeeper(database, clock)

    async def alone(self, platforms: Sequence[Platform]) -> None:
        service = await self._service(ByPrefix(platforms), node=None)
        self._in_background(self.timekeeper.lead(SAVE_SECONDS))
        await self._print_the_code()
        connections = Connections(service, service.metrics, len(platforms))
        self._stack.push_async_callback(connections.close)
        for platform in platforms:
            connections.start(platform)
        await self._until_stopped(connections.watch())
        await service.finish()

    async def as_gateway(self, platforms: Sequence[LivePlatform]) -> None:
        from bot.cluster.gateway import Gateway

        gateway = Gateway(self._database, await self._broker(), platforms, self._settings.policy)
        eraser = await open_eraser(self._database, self._settings.key_file)
        await self._monitor(gateway.metrics)
        await self._print_the_code()
        self._in_background(gateway.run())
        self._in_background(self.timekeeper.lead(save_seconds=1))  # the workers go by it
        schedule = Schedule(clock)
        schedule.add(partial(_keep_up, eraser, gateway.courier))
        self.timekeeper.on_change.append(schedule.wake_all)
        schedule.add(partial(_compact_the_log, eraser))
        self._in_background(schedule.follow_clock())
        await self._until_stopped(gateway.connections.watch())
        await gateway.finish()
        await eraser.flush()  # the posts since the last poll

    async def as_worker(self) -> None:
        from bot.cluster.worker import Worker

        worker = Worker(await self._broker(), self._settings.cluster.share)
        self._in_background(worker.gateways.run())
        service = await self._service(worker.gateways.platforms, worker)
        self._stack.push_async_callback(service.finish)
        self._in_background(self.timekeeper.follow())
        await self.timekeeper.wait_for_a_gateway()
        self._in_background(worker.run(service))

        async def report() -> None:
            await worker.subscribed.wait()
            self._say("The worker is ready.")
            await self._stop.wait()

        await self._until_stopped(report())

    async def _service(self, platforms: Platforms[Any], node: Node | None) -> Service:
        settings = self._settings
        model = load_model(settings.encoder, settings.weights)
        warm_up(model)
        database, key_file, policy = self._database, settings.key_file, settings.policy
        service = await self._stack.enter_async_context(
            open_service(database, key_file, model, platforms, policy, clock, node)
        )
        gc.freeze()  # or each full collection would walk all loaded libraries, and stall every room
        release_compiler()
        release_freed_memory()
        await self._monitor(service.metrics)
        self.timekeeper.on_change.append(service.follow_clock_change)
        self._in_background(service.run())
        return service

    async def _broker(self) -> "Broker":
        from bot.cluster.broker import Broker
        from bot.cluster.pairing import pair

        assert self._settings.broker
        broker = Broker(self._settings.broker, self._database.cipher)
        await broker.check()
        await pair(broker, self._database)
        return broker

    async def _monitor(self, metrics: Metrics) -> None:
        host, port = self._settings.monitoring.host, self._settings.monitoring.port
        if port:
            from bot.operating.monitoring import serve_monitoring  # aiohttp takes 7 MB

            await self._stack.enter_async_context(serve_monitoring(metrics, host, port))

    async def _print_the_code(self) -> None:
        async with self._database.write() as session:
            code = await codes.current_code(session)
        self._say("Every group is admitted." if self._settings.open else codes.instruction(code))

    def _in_background(self, work: Coroutine[Any, Any, None]) -> None:
        tasks = Tasks()
        self._stack.push_async_callback(tasks.cancel)
        tasks.start(work)

    async def _until_stopped(self, watch: Coroutine[Any, Any, None]) -> None:
        """Wait for a stop signal. Raises if `watch` does, or if the database proves damaged."""
        ends = (watch, self._stop.wait(), self._database.watch())
        waits = [asyncio.create_task(each) for each in ends]
        done, pending = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        for task in pending:
            task.cancel()
        await asyncio.gather(*done)


async def _keep_up(eraser: Eraser, courier: OutboxSender, now: datetime) -> datetime:
    """Poll for other processes' erasures and posts, since their notifications can be lost."""
    await eraser.catch_up()
    await courier.wake_all()
    return now + POLL_EVERY


async def _compact_the_log(eraser: Eraser, now: datetime) -> datetime:
    """A gateway has its own file, but leaves it to the workers to say what has expired."""
    await eraser.compact(cutoffs={})
    return now + timedelta(hours=1)
