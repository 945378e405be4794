"""What the tests of subscriptions share. The rig starts on a Tuesday at 17:00."""

from engine.views import PostKind
from tests.bot.rig import ROOM

QUESTIONS = (
    "How do I change the server port?",
    "Does anyone know where the pottery kiln manual is?",
    "Hi all, can anyone tell me how to install the firmware on a new router?",
    "Does anyone know a good book about growing tomatoes?",
    "How can I reset my password for the booking system?",
    "Where can I find the driver for the label printer?",
    "How do I export my invoices as a spreadsheet?",
)


async def subscribe(bot, member, what, room=ROOM):
    bot.platform.readers.add((room, member))
    answer = await bot.ask(member, f"/subscribe {what}", room=room)
    await bot.wait(minutes=1)
    return answer


def received(bot, member=None):
    """The posts that went to one subscriber, or to any."""
    unasked = [post for post in bot.platform.sent if post.kind is not PostKind.REPLY]
    return [post for post in unasked if post.private_to and member in (None, post.private_to)]


async def converse(bot, machine="laser cutter", **where):
    """Enough for a digest. Returns the ids of the question and its answer."""
    asked = await bot.say("ben", f"Why does the {machine} scorch my plywood sheets?", **where)
    answer = await bot.say("cleo", f"Clean the lens of the {machine} with wipes.", asked, **where)
    thanks = await bot.say("ben", "thanks, that worked", answer, **where)
    await bot.say("ben", "see you", await bot.say("cleo", "great", thanks, **where), **where)
    return asked, answer
