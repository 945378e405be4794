import asyncio

import pytest

from tests.adapters.installation import WORLDS
from tests.adapters.recording_host import until
from tests.adapters.wrong_clock import DAY, WrongClock
from tests.cluster.cluster import PATIENCE

pytestmark = pytest.mark.postgres


async def test_a_worker_whose_clock_is_far_ahead_goes_by_the_gateways_time(cluster, tmp_path):
    admitting, wrong = {"UNBRAID_OPEN": "true"}, WrongClock(tmp_path, 100 * DAY)
    async with WORLDS["telegram"](tmp_path) as world, asyncio.timeout(PATIENCE):
        await cluster.machine("gateway", world.environment, admitting).start()
        question = await world.say("ben", "how do I tune a xylophone?")
        await world.settled()
        worker = await cluster.machine("worker", wrong.environment, admitting).start()
        assert "xylophone" in await world.ask("ben", "thread", question)
        await until(lambda: "100 days ahead" in worker.log.read_text())
