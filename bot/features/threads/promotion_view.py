"""What is said of a promotion: its answer, and the outline that opens its lane."""

from adapters.threads import Obstacle
from bot.core.analysis import analyse
from bot.core.core import Core
from bot.core.views.reader import Reader, with_withheld
from bot.core.views.text import code, heading, line, message_count, number_of, say
from bot.features.digests.briefing import read_briefing
from bot.features.digests.recap import MOST_MESSAGES
from bot.features.digests.recap_view import outline_lines
from engine.i18n import N_, _, styled
from engine.summaries.recap import outline
from engine.text.backlog import Urgency
from engine.views import MessageRef, Span, View
from storage import listing

# Translators: in these texts, name each permission as the platform's own app does.
_CAUSES = {
    Obstacle.NOT_A_FORUM: N_(
        "This group has no topics. Its owner can turn on Topics in the group's settings."
    ),
    Obstacle.NOT_A_TEXT_CHANNEL: N_("Discord allows threads only in text channels."),
    Obstacle.BOT_LACKS_MANAGE_TOPICS: N_(
        "I cannot create a topic until an admin gives me the admin right Manage Topics."
    ),
    Obstacle.BOT_LACKS_CREATE_THREADS: N_(
        "I cannot create a thread until an admin gives me the permission Create Public Threads."
    ),
    Obstacle.BOT_LACKS_SEND_IN_THREADS: N_(
        "I cannot open a thread until an admin gives me the permission Send Messages in Threads."
    ),
    Obstacle.MEMBER_LACKS_CREATE_TOPICS: N_(
        "You do not have the permission Create Topics here, so please ask an admin."
    ),
    Obstacle.MEMBER_LACKS_CREATE_THREADS: N_(
        "You do not have the permission Create Public Threads here, so please ask an admin."
    ),
    Obstacle.TOO_MANY_THREADS: N_(
        "This server has as many active threads as Discord allows. Close one, and try again."
    ),
    Obstacle.ROOT_IS_GONE: N_(
        "The first message of thread {number} is not in this channel, so I cannot start on it."
    ),
    Obstacle.REFUSED: N_("I was refused a place for thread {number}; please check my permissions."),
    Obstacle.UNCONFIRMED: N_(
        "Telegram did not confirm the topic for thread {number}. If it is in the list of topics,"
        " write in it and I will find it. If not, an admin can send {command}."
    ),
}


def obstacle_view(obstacle: Obstacle, thread: int, prefix: str) -> View:
    return say(_(_CAUSES[obstacle], number=thread, command=f"{prefix}promote {thread} again"))


def promoted_view(room_id: str, lane: str, thread: int) -> View:
    # A lane has the id of the message that heads it.
    # Translators: the link in "Thread {number} continues in {place}."
    place = Span(_("a place of its own"), link=MessageRef(room_id, lane))
    return say(styled("Thread {number} continues in {place}.", number=thread, place=place))


def neutral_name(thread: int) -> str:
    return _("Thread {number}", number=thread)


async def opening_view(core: Core, reader: Reader, thread: int) -> View | None:
    """None if nothing of the thread is left to show."""
    session, room = reader.session, reader.room
    stored = await listing.page(session, room, thread, reader.since, 0, MOST_MESSAGES)
    if not stored:
        return None
    briefing = await read_briefing(core, reader, stored)
    [entry] = await briefing.entries(briefing.items)
    points = await analyse(
        core, session, room, [], lambda meanings: outline(entry, meanings), Urgency.COMMAND, 0
    )
    whole = styled(
        "It began with {message}. {command} shows all of it.",
        message=number_of(stored[0]),
        command=code(f"{core.platforms[room.id].prefix}thread {thread}"),
    )
    lines = (
        heading(_("Outline of thread {number}", number=thread), message_count(len(stored))),
        *outline_lines(entry, points, {each.message.id: each.number for each in stored}),
        line(whole),
    )
    return with_withheld(await briefing.hand_out(View(lines)), await reader.withheld_in(thread))
