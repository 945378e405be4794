from dataclasses import replace

import pytest

from bot.core.linking.tuning import SOON, Tuning, Tunings
from engine.events import RoomSeen
from engine.learning.reranker import UNCHANGED, Reranker
from engine.links.published.catalog import load_method
from engine.links.published.linker import start_linker
from engine.links.settings import LINKERS
from tests.bot.rig import ROOM, text
from tests.bot.suggestions.test_link_suggestions import suggested
from tests.engine.chats import NAMES, TEXTS


def talk(bot, count):
    return [bot.message(NAMES[n % 3], TEXTS[n % 4]) for n in range(count)]


@pytest.mark.parametrize("name", LINKERS[1:])
async def test_a_room_switches_linker_and_keeps_it_over_a_restart(bot, model, name):
    await bot.ask("ada", "/config suggestions_per_day 0")
    await bot.submit(RoomSeen("chat:other", "chat:other", "Other"), *talk(bot, 6))
    assert "only with the default" in text(await bot.ask("ada", f"/config linker {name}"))
    later = talk(bot, 12)
    await bot.submit(*later[:6], replace(later[0], room="chat:other"))
    await bot.start()
    await bot.submit(*later[6:])

    method, stored = load_method(name), await bot.stored(ROOM)
    history = [(each.message, each.link) for each in stored[:6]]
    assert [each.link for each in stored[6:]] == start_linker(model, method, history).link(later)
    versions = [row.model for row in await bot.rows("messages")]
    assert (versions.count(method.version), versions.count(model.version)) == (12, 7)
    assert f"{name}, version {method.version}" in text(await bot.ask("ada", "/status"))


async def test_another_linker_makes_no_link_suggestion_however_sure(bot):
    await bot.ask("ada", "/config linker decision-tree")
    assert (await suggested(bot))[1] is None
    assert "none with this linker" in text(await bot.ask("ada", "/config"))
    assert "only with the default" in text(await bot.ask("ada", "/config suggest_threshold"))


async def test_what_was_learnt_for_the_default_leaves_another_linker_alone(bot, model):
    await bot.start(replace(bot.policy, defaults={"linker": "kernel-mlp"}))
    fit = Tuning(bot.clock.now, SOON, Reranker(-UNCHANGED))
    bot.get(Tunings).of = lambda *_: fit
    await bot.submit(*(chat := talk(bot, 9)))
    expected = start_linker(model, load_method("kernel-mlp")).link(chat)
    assert [each.link for each in await bot.stored()] == expected
