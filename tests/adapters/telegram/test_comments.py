"""A channel's discussion group, where every comment arrives as a reply to the post."""

from engine.events import Command
from engine.messages import Message
from tests.adapters.telegram.chats import GROUP
from tests.adapters.telegram.rig import view


async def test_each_post_is_a_lane_and_only_chosen_replies_count(rig, world):
    post, other = world.publish("Version 2 is out"), world.publish("Meeting on Friday")
    comment = await world.say("ben", "Does it run on a Pi?", post)
    await world.say("cy", "I will be late", other)
    chatter = await world.say("cy", "Lunch?")
    await world.settled()
    await rig.restart()
    await world.say("ada", "It does", comment)
    await world.say("ada", "Yes please", chatter)
    await world.settled()
    assert [(m.lane, m.reply_to) for m in rig.host.seen(Message)] == [
        (f"post:{post}", None),
        (f"post:{other}", None),
        (f"post:{post}", None),
        (f"post:{other}", None),
        ("", None),
        (f"post:{post}", comment),
        ("", chatter),
    ]


async def test_a_bare_command_names_no_message_and_its_whole_answer_is_a_comment(idle, world):
    post = world.publish("Version 2 is out")
    world.server.pending.clear()  # from before the bot joined
    await idle.start()
    await world.say("ben", "/forget", post)
    call = await idle.host.expect(Command)
    assert (call.name, call.target) == ("forget", None)
    pages = view("a" * 3000, "b" * 3000)
    await idle.platform.send(idle.post(pages, lane=call.lane, in_reply_to=call.id))
    await idle.platform.send(idle.post("unasked", lane=call.lane))
    threads = [each.message.get("message_thread_id") for each in world.chats.posts_in(GROUP["id"])]
    assert threads == [int(post)] * 3
