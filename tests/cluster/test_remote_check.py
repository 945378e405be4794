"""The check before quoting, in one process and from a worker through its gateway."""

from types import SimpleNamespace

import pytest

from bot.cluster import gateways as module
from bot.cluster.gateway import Gateway
from bot.cluster.gateways import Gateways
from bot.cluster.payloads import pack, unpack
from engine.events import Deleted, Edited
from tests.bot.rig import ROOM, NotingPlatform, text


class Wire:
    """Stands in for the broker. It carries questions at once, and events never."""

    server = SimpleNamespace(timeout=30)

    def __init__(self, bot):
        self.cipher, self.lost = bot.database.cipher, 0
        self.platform = NotingPlatform()
        self.gateway = Gateway(bot.database, self, [self.platform], bot.policy)
        self.gateway._producer = self
        self.gateways = Gateways(self)
        self.gateways.submit, self.gateways._channel = bot.service.submit, None
        self.gateways.connected.set()
        bot.platform.gone = module._Remote(self.gateways, "chat", "/").gone

    async def send(self, events):
        pass

    async def tell(self, channel, key, question, correlation_id, reply_to):
        if self.lost:
            self.lost -= 1
            raise TimeoutError
        [answer] = unpack(self.cipher, pack(self.cipher, [await self.gateway._answer(question)]))
        await self.gateways._hear(answer, SimpleNamespace(correlation_id=correlation_id))


@pytest.mark.parametrize("remote", [False, True])
async def test_an_edit_that_the_check_finds_is_in_the_first_answer(bot, remote):
    async def gone(references):  # as Discord's does
        # Behind other events, so that it is not handled at once.
        await bot.service.submit([Deleted(ROOM, (f"other {n}",)) for n in range(5)])
        await host.submit([Edited(ROOM, slip, bot.clock.now, "ben", "never mind")])
        return set()

    slip, _ = await bot.chain("hunter2", "see you")
    wire = Wire(bot)
    host, platform = (wire.gateway, wire.platform) if remote else (bot.service, bot.platform)
    platform.gone = gone
    answer = text(await bot.ask("cy", "/thread 1"))
    assert ("hunter2" in answer, "never mind" in answer) == (False, True)


async def test_an_answer_waits_until_a_gateway_has_made_the_check(bot, monkeypatch):
    monkeypatch.setattr(module, "SILENT_SECONDS", 0.2)
    slip, _ = await bot.chain("hunter2", "see you")
    wire = Wire(bot)
    wire.lost, wire.platform.deleted = 2, {slip}
    answer = text(await bot.ask("cy", "/thread 1"))
    assert ("hunter2" in answer, "see you" in answer) == (False, True)
