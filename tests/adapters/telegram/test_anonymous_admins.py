"""People who write under one group's or channel's name, from the update to the database."""

from dataclasses import replace

import pytest
from telegram import Update, User

from adapters.telegram.translation import Translator
from engine.events import Command
from tests.adapters.telegram.chats import BOT, GROUP

ROOM = "telegram:-1001234567890"
CHANNEL = {"id": -1001123456789, "type": "channel", "title": "News"}
SHARED = "channel1234567890"  # the author of all anonymous admins in formats 0001 and 0002


@pytest.fixture(autouse=True)
async def on_telegram(bot):
    bot.platform.name = "telegram"
    await bot.start()
    await bot.join(ROOM)


async def say(bot, signature, words, sender=GROUP, edit_of=None):
    made = bot.message("nobody", words)
    message = {"message_id": 1, "date": int(made.time.timestamp()), "chat": GROUP, "text": words}
    message |= {"sender_chat": sender, "author_signature": signature}
    update = Update.de_json({"update_id": 1, "edited_message" if edit_of else "message": message})
    [event] = Translator(User.de_json(BOT)).events(update)
    await bot.submit(replace(event, room=ROOM, id=edit_of or made.id))


@pytest.mark.parametrize("sender", [GROUP, CHANNEL])
@pytest.mark.parametrize("command", ["/optout", "/forget"])
@pytest.mark.parametrize("caller", ["Al", None])
async def test_each_erases_only_their_own(bot, sender, command, caller):
    for signature in ("Al", "Bo", None):
        await say(bot, signature, f"by {signature}", sender)
    await say(bot, caller, command, sender)
    await say(bot, "Bo", "more", sender)
    assert await bot.texts(ROOM) == [f"by {s}" for s in ("Al", "Bo", None) if s != caller] + [
        "more"
    ]


async def test_one_cannot_opt_in_for_another(bot):
    await say(bot, "Al", "/optout")
    for other in ("Bo", None):
        await say(bot, other, "/optin")
    await say(bot, "Al", "unread")
    assert await bot.texts(ROOM) == []


async def test_messages_stored_under_the_shared_author_can_be_edited_and_erased(bot):
    old = [
        replace(bot.message(SHARED, f"by {name}", room=ROOM), name=name) for name in ("Al", "Bo")
    ]
    await bot.submit(*old)
    await say(bot, None, "/optout")
    await say(bot, "Bo", "reworded", edit_of=old[1].id)
    assert await bot.texts(ROOM) == ["by Al", "reworded"]
    await say(bot, "Al", "/forget")
    assert await bot.texts(ROOM) == ["reworded"]


async def test_an_opt_out_of_the_shared_author_holds_until_each_opts_in(bot):
    await bot.submit(Command(ROOM, "old", bot.clock.now, SHARED, "optout"))
    await say(bot, "Bo", "/optin")
    for signature in ("Al", "Bo"):
        await say(bot, signature, f"by {signature}")
    assert await bot.texts(ROOM) == ["by Bo"]
