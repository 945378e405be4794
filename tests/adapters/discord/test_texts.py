"""What Discord keeps outside a message's content and reference."""

import pytest

from engine.events import Edited
from engine.messages import Kind, Message
from tests.adapters.discord import payloads

COMPONENTS_V2 = 1 << 15


async def test_a_forum_posts_title_opens_its_first_message(bot, server, host):
    forum = await server.add_channel("help", payloads.FORUM)
    post = await server.add_post("ben", forum, "/forget does nothing?", "See the title.")
    await server.say("ada", "Try again", post)
    await host.expect(Message, text="Try again")
    await bot.stop()
    missed = await server.add_post("cy", forum, "Which port?", "")
    await bot.start()
    await host.expect(Message, id=missed)
    assert bot.texts() == ["/forget does nothing?\nSee the title.", "Try again", "Which port?"]
    await server.edit(post, "Never mind.")
    await host.expect(Edited, id=post, text="/forget does nothing?\nNever mind.")
    await server.rename(post, "Solved")
    await host.expect(Edited, id=post, text="Solved\nNever mind.")


async def test_a_missed_root_comes_before_its_thread_whose_name_is_no_text(bot, server):
    await server.say("ben", "hello")
    await bot.settle()
    await bot.stop()
    root = await server.say("ben", "Which port?")
    await server.say("ada", "8080", await server.add_thread(on=root))
    await bot.start()
    answer = await bot.host.expect(Message, lane=root)
    assert (answer.text, bot.texts()[:2]) == ("8080", ["hello", "Which port?"])


async def test_the_text_of_a_components_layout_is_read(bot, server, host):
    def display(content):
        return {"type": 10, "id": 1, "content": content}

    button = {"type": 2, "id": 2, "style": 1, "label": "Open", "custom_id": "open"}
    section = {"type": 9, "id": 3, "components": [display("it ||failed||")], "accessory": button}
    layout = [
        display(f"Build by <@{server.id_of('cy')}>"),
        {"type": 17, "id": 4, "components": [section]},
    ]
    author = payloads.user(server.new_id(), "ci", bot=True)
    fields = {"components": layout, "flags": COMPONENTS_V2, "mentions": [server.users["cy"]]}
    await server.say("", "", author=author, **fields)
    message = await host.expect(Message)
    assert message.text.startswith("Build by @cy\nit ")
    assert message.spoilers == ("failed",)


@pytest.mark.parametrize("text", ["8080", ""])
@pytest.mark.parametrize(
    "card", ["**[Reply to:]({})** Which port?", "*[(click to see attachment)]({})*"]
)
async def test_a_proxied_reply_has_its_parent_and_not_its_parents_words(bot, server, card, text):
    question, hook = await server.say("ben", "Which port?"), server.new_id()
    link = f"https://discord.com/channels/{server.guild}/{server.general}/{question}"
    sender = {"author": payloads.user(hook, "kim", bot=True), "webhook_id": hook}
    for description in (card.format(link), f"[See this]({link})"):
        await server.say("", text, embeds=[{"type": "rich", "description": description}], **sender)
    await bot.settle()
    _, reply, mention = bot.host.seen(Message)
    assert (reply.reply_to, reply.text, reply.kind) == (question, text, Kind.MESSAGE)
    assert mention.reply_to is None
