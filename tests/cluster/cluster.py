"""Gateways and workers as processes of the real `unbraid`, each on a "machine" of its own."""

import asyncio
import shutil
import signal
from contextlib import asynccontextmanager, suppress

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from adapters.catalog import platform_name
from bot.cluster import pairing
from bot.cluster.broker import DEAD_LETTERS, Broker, declare, partition_queues
from storage import delivery
from storage.database import Server, StorageUnavailable
from storage.keys import create_key
from storage.opening import open_database
from tests.adapters.installation import Installation
from tests.cluster.servers import PASSWORD, free_port

TIMEOUT = 6  # seconds, after which the servers give up on a silent process
PATIENCE = 180  # only keeps a failure from hanging


async def eventually(condition):
    """The first true result of an async function, which may meet a server that is down."""
    async with asyncio.timeout(PATIENCE):
        while True:
            with suppress(StorageUnavailable, aiohttp.ClientError):
                if value := await condition():
                    return value
            await asyncio.sleep(0.05)


class Machine(Installation):
    """It shares nothing with the others but the servers, and has its own copy of the key."""

    def __init__(self, cluster, folder, role, *environments):
        self.role, self.port, self.process = role, free_port(), None
        monitoring = {"UNBRAID_MONITORING__PORT": str(self.port)}
        super().__init__(folder, cluster.environment, monitoring, *environments)
        self.run_words = ("run", "--role", role)
        (folder / "keys").mkdir(parents=True, exist_ok=True)
        shutil.copy(cluster.key_file, folder / "keys")

    async def start(self):
        self.process = await self.launch(*self.run_words)
        assert await self.process.stdout.readline(), self.log.read_text()
        return self

    async def stop(self):
        self.process.terminate()
        assert await self.process.wait() == 0, self.log.read_text()

    async def kill(self):
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)

    async def metric(self, name):
        async with aiohttp.request("GET", f"http://127.0.0.1:{self.port}/metrics") as response:
            families = text_string_to_metric_families(await response.text())
        return sum(s.value for family in families for s in family.samples if s.name == name)

    async def has(self, name, value):
        async def reached():
            return await self.metric(name) == value

        await eventually(reached)


class Cluster:
    def __init__(self, folder, database_url, broker_url, timeout=TIMEOUT):
        self.folder, self.key_file = folder, folder / "key"
        self.database_server = Server(database_url, PATIENCE)
        self.broker_server = Server(broker_url, PATIENCE)
        self.environment = {
            "UNBRAID_DATABASE_URL": database_url,
            "UNBRAID_BROKER_URL": broker_url,
            "UNBRAID_CLUSTER__TIMEOUT": str(timeout),
        }
        self.machines = []

    def machine(self, role, *environments, folder=None):
        folder = folder or self.folder / f"{role}{len(self.machines)}"
        self.machines.append(Machine(self, folder, role, *environments))
        return self.machines[-1]

    @asynccontextmanager
    async def open(self):
        """With empty queues. At the end it kills what still runs, and reads the logs."""
        create_key(self.key_file)
        async with open_database(self.folder, self.key_file, self.database_server) as self.database:
            self.broker = Broker(self.broker_server, self.database.cipher)
            async with self.channel() as channel:
                await declare(channel)
                await channel.queue_delete(pairing.QUEUE)
                for queue in [
                    *await partition_queues(channel),
                    await channel.get_queue(DEAD_LETTERS),
                ]:
                    await queue.purge()
            try:
                yield self
            finally:
                for machine in self.machines:
                    await machine.kill()
        for log in (machine.log.read_text() for machine in self.machines if machine.log.exists()):
            assert PASSWORD not in log
            assert " ERROR bot." not in log, log

    async def has_delivered_to_telegram(self):
        """An earlier test may have left posts for a platform whose gateways have stopped."""
        async with self.database.read() as session:
            return "telegram" not in map(platform_name, await delivery.rooms_with_work(session))

    @asynccontextmanager
    async def channel(self):
        async with self.broker.connected() as connection:
            yield await connection.channel()
