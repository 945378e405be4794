"""Puts a gateway's events on the partitions' queues, in order."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from aio_pika.abc import AbstractChannel

from bot.cluster.broker import RECONNECT_SECONDS, Broker, BrokerUnavailable, queue_name
from bot.cluster.partitions import partitions_of
from engine.events import Event
from engine.tasks import Tasks
from storage.session import in_lists

DELIVERY_SIZE = 100  # events

_Call = tuple[list[Event], asyncio.Future[None]]


class Producer:
    """Keeps one publish in flight per partition. Events that arrive meanwhile share the next."""

    def __init__(self, broker: Broker) -> None:
        self._broker = broker
        self.tasks = Tasks()
        self._channel: AbstractChannel
        self._connected = asyncio.Event()
        self._waiting: dict[int, list[_Call]] = {}

    async def use(self, channel: AbstractChannel) -> None:
        """Publish on this channel until cancelled."""
        self._channel = channel
        self._connected.set()
        try:
            await asyncio.Event().wait()
        finally:
            self._connected.clear()

    async def send(self, events: Sequence[Event]) -> None:
        """Return once the broker has confirmed them all."""
        by_partition = defaultdict(list)
        for event in events:
            for partition in partitions_of(event):
                by_partition[partition].append(event)
        confirmed = []
        for partition, own in by_partition.items():
            if partition not in self._waiting:
                self._waiting[partition] = []
                self.tasks.start(self._drain(partition))
            confirmed.append(asyncio.get_running_loop().create_future())
            self._waiting[partition].append((own, confirmed[-1]))
        await asyncio.gather(*confirmed)

    async def _drain(self, partition: int) -> None:
        while calls := self._waiting[partition]:
            self._waiting[partition] = []
            try:
                # Wait out a short outage here, since a platform would back off for longer.
                async with asyncio.timeout(self._broker.server.timeout):
                    await self._store(partition, calls)
            except Exception as error:
                late = BrokerUnavailable("the broker did not confirm in time")
                # Fail the calls that wait behind too, or their events would overtake.
                for _, confirmed in _open(calls + self._waiting[partition]):
                    confirmed.set_exception(late if isinstance(error, TimeoutError) else error)
            for _, confirmed in _open(calls):
                confirmed.set_result(None)
        del self._waiting[partition]

    async def _store(self, partition: int, calls: Sequence[_Call]) -> None:
        while True:
            await self._connected.wait()
            events = [event for own, _ in _open(calls) for event in own]
            with suppress(BrokerUnavailable):
                for delivery in in_lists(events, DELIVERY_SIZE):
                    await self._broker.store(self._channel, queue_name(partition), delivery)
                return
            await asyncio.sleep(RECONNECT_SECONDS)


def _open(calls: Sequence[_Call]) -> list[_Call]:
    """The calls still waiting: not failed, nor cancelled by the loss of the platform's lease."""
    return [call for call in calls if not call[1].done()]
