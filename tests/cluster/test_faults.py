"""A gateway and two workers meet one fault after another, while a single process meets none."""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta

import pytest
import pytest_asyncio
from sqlalchemy import update

from adapters.clock import machine_time
from adapters.telegram.ids import room_of
from bot.cluster.partitions import COUNT
from bot.core.linking.review import review_room
from bot.settings.policy import Policy
from engine.links.model import load_model
from storage import reviews, schema
from storage.opening import open_database
from tests.adapters.installation import Installation
from tests.adapters.telegram.world import open_world
from tests.cluster.cluster import Cluster, eventually
from tests.cluster.crowd import Crowd, contents, texts_in

pytestmark = [pytest.mark.postgres, pytest.mark.asyncio(loop_scope="module")]

SETTINGS = {"UNBRAID_OPEN": "true", "UNBRAID_TELEGRAM__CHECK_DELETED": "false"}
EVENTS = 150  # before a fault strikes, and as many after


async def reviewed_contents(database):
    """A review waits until its result is needed, which two installations need not agree on."""
    for room_id in await contents(database):
        await review_room(database, load_model(), Policy(open=True), room_id)

    async def none_behind():
        async with database.read() as session:
            return not await reviews.rooms_behind(session)

    await eventually(none_behind)
    return await contents(database)


class Trial:
    def __init__(self, cluster, crowd, single):
        self.cluster, self.crowd, self._single = cluster, crowd, single
        self.gateway = cluster.machine("gateway", crowd.world.environment, SETTINGS)
        self.workers = [
            cluster.machine("worker", SETTINGS, {"UNBRAID_CLUSTER__SHARE": share})
            for share in ("1/2", "2/2")
        ]
        self._checked_calls = 0

    async def balanced(self):
        for worker in self.workers:
            await worker.has("unbraid_partitions", COUNT // 2)

    @asynccontextmanager
    async def amid_talk(self):
        """The block starts when the first worker is in the middle of some events."""
        await self.crowd.talk(EVENTS)
        talking = asyncio.create_task(self.crowd.talk(EVENTS))

        async def busy():
            return talking.done() or await self.workers[0].metric("unbraid_events_waiting")

        await eventually(busy)
        yield
        await talking

    async def caught_up(self, *databases):
        """Whatever was said before each room's last word has been dealt with, as order is kept."""
        last = []
        for chat in self.crowd.chats:
            self.crowd.say(chat)
            last.append(next(reversed(self.crowd.texts)))
        for database in databases:

            async def arrived(database=database):
                return texts_in(await contents(database)).keys() >= set(last)

            await eventually(arrived)

    async def check(self, most_doubled=0):
        """Nothing is lost, doubled or brought back, and the threads are a single process's."""
        crowd, database = self.crowd, self.cluster.database
        await self.caught_up(database, self._single)
        found = await reviewed_contents(database)
        assert texts_in(found) == crowd.texts
        assert found == await reviewed_contents(self._single)
        assert any(size > 1 for _, threads in found.values() for _, size in threads)
        await eventually(self.cluster.has_delivered_to_telegram)
        calls, self._checked_calls = crowd.calls[self._checked_calls :], len(crowd.calls)
        # A command that only shows something is answered after its acknowledgement, or not at all.
        answers = crowd.answers()
        assert all(answers[chat, id_] for chat, id_, text in calls if text == "/forget")
        doubled = Counter(chat for chat, id_, _ in calls for _ in range(1, answers[chat, id_]))
        assert max(doubled.values(), default=0) <= most_doubled
        assert {crowd.notices()[chat["id"]] for chat in crowd.chats} == {1}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def trial(tmp_path_factory, postgres, rabbitmq):
    folder, own = tmp_path_factory.mktemp("cluster"), tmp_path_factory.mktemp("single")
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        world, twin = await enter(open_world(folder)), await enter(open_world(own))
        cluster = await enter(Cluster(folder, postgres.new_database(), rabbitmq.url).open())
        await enter(Installation(own, twin.environment, SETTINGS).running())
        single = await enter(open_database(own / "data", own / "keys" / "key"))
        trial = Trial(cluster, Crowd(world, twin), single)
        await asyncio.gather(*(machine.start() for machine in cluster.machines))
        await trial.balanced()
        await trial.crowd.talk(EVENTS)
        await trial.check()
        yield trial


async def test_a_worker_is_killed_and_gets_its_partitions_back(trial):
    first, second = trial.workers
    async with trial.amid_talk():
        await first.kill()
    await trial.check()
    await second.has("unbraid_partitions", COUNT)
    await first.start()
    await trial.crowd.talk(EVENTS)
    await trial.balanced()
    await trial.check()


async def test_the_gateway_is_killed(trial):
    async with trial.amid_talk():
        await trial.gateway.kill()
        await trial.gateway.start()
    # Telegram cannot tell that the post which a room had under way comes a second time.
    await trial.check(most_doubled=1)


async def test_a_paused_worker_wakes_with_events_that_another_has_overtaken(trial):
    crowd, (sleeper, other) = trial.crowd, trial.workers
    stuck, leaving = crowd.chats[0], crowd.new_chat(parity=0)
    await crowd.talk(EVENTS)
    await trial.caught_up(trial.cluster.database)
    await sleeper.has("unbraid_events_waiting", 0)
    # While one of its rooms is locked, the worker takes in events and can commit none.
    async with trial.cluster.database.write(room_of(stuck["id"])):
        crowd.say(stuck)
        await sleeper.has("unbraid_events_waiting", 1)
        crowd.say(leaving)
        await sleeper.has("unbraid_events_waiting", 3)  # the new room, and its message
        sleeper.pause()
    crowd.remove_bot(leaving)
    await crowd.talk(EVENTS)
    await other.has("unbraid_partitions", COUNT)
    await trial.check()

    sleeper.resume()
    await crowd.talk(EVENTS)
    await trial.balanced()
    await trial.check()  # its stale events would have brought the room and its text back


async def test_the_broker_is_killed_and_restarted(trial, rabbitmq):
    async with trial.amid_talk():
        rabbitmq.stop()
        await asyncio.to_thread(rabbitmq.start)
    await trial.check()
    await trial.balanced()


async def test_the_broker_keeps_what_it_confirmed_while_no_worker_ran(trial, rabbitmq):
    await asyncio.gather(*(worker.stop() for worker in trial.workers))
    await trial.crowd.talk(EVENTS)
    await trial.crowd.world.settled()
    rabbitmq.stop()
    await asyncio.to_thread(rabbitmq.start)
    await asyncio.gather(*(worker.start() for worker in trial.workers))
    await trial.check()
    await trial.balanced()


async def test_the_database_is_killed_and_restarted(trial, postgres):
    async with trial.amid_talk():
        await asyncio.to_thread(postgres.stop)
    await asyncio.to_thread(postgres.start)
    await trial.check()


async def test_each_digest_is_posted_once_even_in_a_quiet_room(trial):
    crowd, chats = trial.crowd, trial.crowd.chats[:2]
    week = timedelta(days=7)
    for hours in range(7 * 48, 0, -12):  # whatever the weekday, last week's period has some
        for chat in chats:
            crowd.say(chat, date=int(time.time()) - hours * 3600)
    await trial.check()
    await asyncio.gather(*(worker.stop() for worker in trial.workers))
    async with trial.cluster.database.write() as session:
        await session.run(update(schema.digests).values(settled=machine_time() - week))
    before = {chat["id"]: len(crowd.world.chats.posts_in(chat["id"])) for chat in chats}
    for worker in trial.workers:  # now both want every partition
        worker.environment["UNBRAID_CLUSTER__SHARE"] = "1/1"
    await asyncio.gather(*(worker.start() for worker in trial.workers))

    def digests():
        posts = {chat: crowd.world.chats.posts_in(chat)[old:] for chat, old in before.items()}
        return [sum("digest" in post.text.lower() for post in new) for new in posts.values()]

    async def posted():
        return all(digests())

    await eventually(posted)
    await trial.check()
    assert digests() == [1, 1]
