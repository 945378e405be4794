"""A gateway and a worker in this process, where a test can make single events fail."""

import asyncio
from dataclasses import replace
from datetime import timedelta

import pytest
from aio_pika import Message as Delivery

from adapters.clock import machine_time
from adapters.commands import as_command
from bot.app import open_service
from bot.cluster import checks, subscription
from bot.cluster.broker import dead_letters, partition_queue, queue_name
from bot.cluster.gateway import Gateway
from bot.cluster.partitions import COUNT, partition_of
from bot.cluster.payloads import unpack
from bot.cluster.worker import Worker
from bot.core.node import ATTEMPTS
from bot.settings.policy import Policy
from engine.events import Deleted, RoomMoved, RoomRemoved, RoomSeen
from engine.tasks import Tasks
from storage import erasing, messages, rooms
from storage.database import StorageUnavailable
from tests.adapters.recording_host import until
from tests.bot.rig import Bot, NotingPlatform
from tests.cluster.cluster import PATIENCE, eventually

pytestmark = pytest.mark.postgres

ROOM = "telegram:1"


class Platform(NotingPlatform):
    name, connections = "telegram", ("telegram",)

    async def run(self, host):
        await asyncio.Event().wait()

    def serves(self, room):
        return True


class Pair(Bot):
    """Only the rig's ways to make and read messages are used."""

    def __init__(self, cluster, model):
        super().__init__(cluster.folder, model)
        self.cluster, self.database, self.platform = cluster, cluster.database, Platform()
        self.clock.now = machine_time() - timedelta(minutes=2)
        self.gateway = Gateway(self.database, cluster.broker, [self.platform], self.policy)

    def in_background(self, work):
        tasks = Tasks()
        self._stack.push_async_callback(tasks.cancel)
        tasks.start(work)

    async def start_worker(self, policy=None, share=""):
        worker = Worker(self.cluster.broker, share)
        self.in_background(worker.gateways.run())
        parts = self.database, self.key_file, self.model, worker.gateways.platforms
        opening = open_service(*parts, policy or self.policy, machine_time, worker)
        service = await self._stack.enter_async_context(opening)
        self.in_background(worker.run(service))
        return service

    def line(self, text, room=ROOM):
        return self.message("ben", text, room=room)

    async def stores(self, *texts, room=ROOM):
        async def reached():
            return await self.texts(room) == list(texts)

        await eventually(reached)

    async def dead_letters(self):
        async with self.cluster.channel() as channel:
            queue, found = await dead_letters(channel), []
            while letter := await queue.get(fail=False):
                found += unpack(self.database.cipher, letter.body)
        return found


@pytest.fixture
async def pair(cluster, model, monkeypatch):
    monkeypatch.setattr(subscription, "LONGEST_PAUSE", 0.1)
    pair = Pair(cluster, model)
    pair.in_background(pair.gateway.run())
    await pair.gateway.submit([RoomSeen(ROOM, ROOM, "A secret title")])
    yield pair
    await pair.stop()


def failing(monkeypatch, module, name, when):
    """Returns the list of the failures so far."""
    real, failures = getattr(module, name), []

    async def fussy(session, subject, *rest):
        if when(subject, len(failures)):
            failures.append(subject)
            raise ValueError("a fault")
        return await real(session, subject, *rest)

    monkeypatch.setattr(module, name, fussy)
    return failures


async def test_what_waits_in_a_queue_is_sealed_and_foreign_deliveries_block_nothing(pair):
    await pair.gateway.submit([pair.line("xylophone \ud800")])
    async with pair.cluster.channel() as channel:
        queue = await partition_queue(channel, partition_of(ROOM))
        waiting = [await queue.get(), await queue.get()]
        await channel.default_exchange.publish(Delivery(b"junk"), queue_name(partition_of(ROOM)))
    assert {each.delivery_mode for each in waiting} == {2}
    assert not any(w in e.body for e in waiting for w in (b"xylophone", b"secret", b"telegram"))
    await pair.gateway.submit([pair.line("next")])
    await pair.start_worker()
    await pair.stores("xylophone ?", "next")


async def test_an_event_that_keeps_failing_becomes_a_dead_letter_without_text(pair, monkeypatch):
    def poisoned(arrivals, _):
        return any(arrival.message.text == "poison" for arrival in arrivals)

    failures = failing(monkeypatch, messages, "add", poisoned)
    await pair.start_worker()
    lines = [pair.line(text) for text in ("a", "poison", "b")]
    await pair.gateway.submit(lines)
    await pair.stores("a", "b")
    assert sum(len(arrivals) == 1 for arrivals in failures) == ATTEMPTS
    [letter] = await pair.dead_letters()
    assert (letter.kind, letter.room, letter.id) == ("Message", ROOM, lines[1].id)
    assert "poison" not in repr(letter)
    assert "ben" not in repr(letter)
    *_, finding = await checks.check(pair.cluster.broker)
    assert (finding.ok, f"Message {letter.id} of {ROOM}" in finding.text) == (False, True)


async def test_an_event_that_fails_once_keeps_its_place(pair, monkeypatch):
    failing(monkeypatch, messages, "add", lambda arrivals, count: count < 2)
    await pair.start_worker()
    await pair.gateway.submit([pair.line("a"), pair.line("b")])
    await pair.stores("a", "b")
    assert await pair.dead_letters() == []


async def test_an_erasure_is_tried_for_as_long_as_it_takes(pair, monkeypatch):
    failing(monkeypatch, erasing, "apply", lambda erasure, count: count < 3 * ATTEMPTS)
    await pair.start_worker()
    spam = pair.line("buy pills")
    await pair.gateway.submit([spam, Deleted(ROOM, (spam.id,)), pair.line("after"), spam])
    await pair.stores("after")
    assert await pair.dead_letters() == []


async def test_workers_that_start_together_share_the_partitions(pair, monkeypatch):
    monkeypatch.setattr("bot.cluster.worker.KNOCK_SECONDS", 0.2)
    services = await asyncio.gather(pair.start_worker(), pair.start_worker())

    def shares():
        held = [each.metrics.registry.get_sample_value("unbraid_partitions") for each in services]
        return sum(held) == COUNT and min(held) >= COUNT / 4

    await until(shares, PATIENCE)


async def test_a_worker_that_cannot_store_lets_go_of_the_partition(pair):
    async def cut_off(events):
        raise StorageUnavailable("no route")

    pair.cluster.broker.server = replace(pair.cluster.broker.server, timeout=3)
    sick = await pair.start_worker()
    sick.submit = cut_off
    await until(lambda: sick.core.node.owns(ROOM), PATIENCE)
    await pair.gateway.submit([pair.line("a"), pair.line("b")])
    await pair.start_worker(share=f"{(partition_of(ROOM) + 1) % COUNT + 1}/{COUNT}")
    await pair.stores("a", "b")


async def test_a_moved_rooms_messages_wait_for_its_approval_in_another_partition(pair):
    new = next(
        n for n in map("telegram:{}".format, range(9)) if partition_of(n) != partition_of(ROOM)
    )
    await pair.start_worker(replace(pair.policy, open=False))

    async def known():
        async with pair.database.read() as session:
            return await rooms.find(session, ROOM)

    await eventually(known)
    async with pair.database.write() as session:
        await rooms.admit(session, ROOM)
    answer = asyncio.Event()

    async def slowly(room, member):
        return await answer.wait()

    pair.platform.is_admin = slowly  # which holds up the old room's partition
    call = as_command(pair.line("/config timezone UTC"))
    await pair.gateway.submit([call, RoomMoved(ROOM, new)])
    await pair.gateway.submit([pair.line("first words", new)])
    answer.set()
    await pair.stores("first words", room=new)


async def test_a_servers_removal_keeps_its_place_among_its_channels_events(pair):
    group, channel = "telegram:7", "telegram:7/1"
    seen = RoomSeen(channel, group, "general")
    old, new = pair.line("before", channel), pair.line("after", channel)
    await pair.gateway.submit([seen, old, RoomRemoved(group), seen, new])
    assert channel in await pair.gateway.rooms("telegram")  # though no worker has seen it yet
    await pair.start_worker()
    await pair.stores("after", room=channel)


async def test_two_gateways_that_reach_one_room_post_once(pair):
    twin = Platform()
    twin.connections, twin.sent, twin.showing = ("twin",), pair.platform.sent, pair.platform.showing
    other = Gateway(pair.database, pair.cluster.broker, [twin], Policy())
    pair.platform.before_send = twin.before_send = lambda _: asyncio.sleep(0.05)
    pair.in_background(other.run())
    await until(lambda: other.metrics.running.get("telegram"), PATIENCE)
    await pair.start_worker()
    calls = [as_command(pair.line("/optin")) for _ in range(5)]
    await pair.gateway.submit(calls)
    await until(lambda: calls[-1].id in [post.in_reply_to for post in twin.sent], PATIENCE)
    await asyncio.gather(other.finish(), pair.gateway.finish())
    assert [post.in_reply_to for post in twin.sent] == [None, *(call.id for call in calls)]


async def test_a_gateway_that_stops_amid_posts_leaves_none_to_be_repeated(pair, monkeypatch):
    monkeypatch.setattr("bot.cluster.gateway.STOP_GRACE_SECONDS", 0.01)
    monkeypatch.setattr("bot.core.courier.LAST_POST_SECONDS", 60)
    seen = pair.platform.slow_to_confirm()
    await pair.start_worker()
    await pair.gateway.submit([as_command(pair.line("/optin")) for _ in range(5)])
    await until(lambda: seen, PATIENCE)
    await pair.gateway.finish()
    await pair.stop()
    assert sum(post.action is None for post in await pair.rows("posts")) == len(seen)
