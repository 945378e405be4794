"""`/title`: a member's own name for a thread."""

from bot.core.commands.answering import is_erased
from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.consent import may_read
from bot.core.views.text import one_line, say
from bot.features.threads.ownership import own_thread
from bot.features.threads.promoter import Promoter
from engine.errors import UserError
from engine.i18n import N_, _
from engine.redaction import comparable
from engine.summaries.titles import TITLE_CHARACTERS
from engine.views import View
from storage import members, messages, promotions, titles

RESET = "reset"


async def _title(call: Call) -> View:
    which, text = await _subject(call)
    _check(call, text)
    thread, session, room = await own_thread(call, which), call.session, call.room
    session.after_commit.append(call.core.get(Promoter).resume)
    if text.lower() == RESET:
        await titles.take_away(session, room, thread)
        await promotions.rename(session, room, thread, None)
        return say(_("Thread {number} has no title of its own now.", number=thread))
    await _require_consent(call)
    given = await titles.give(session, room, thread, text, call.command)
    await promotions.rename(session, room, thread, promotions.Name(text, given.number))
    await (await call.reader()).titles([thread])  # so that the answer goes with the title
    return say(_("Thread {number} is now called “{title}”.", number=thread, title=text))


async def _subject(call: Call) -> tuple[int | str, str]:
    """A message of the thread, and the title."""
    text, target = one_line(call.command.argument), call.command.target
    first, _space, rest = text.partition(" ")
    # A title may well start with a number, so in a reply that names a thread only after a "#".
    numbered = first.startswith("#") and first[1:].isdecimal()
    if target and not numbered and await messages.place_of(call.session, call.room, target):
        return target, text
    return call.which(first), rest


def _check(call: Call, text: str) -> None:
    if call.command.spoilers:
        raise UserError(_("A title cannot hold a spoiler, as it is shown where nothing is hidden."))
    if not comparable(text):
        raise call.usage(_("A title needs a word or a number."))
    if len(text) > TITLE_CHARACTERS:
        raise UserError(
            _(
                "That title is too long: its length is {length}, and the limit is {limit}.",
                length=len(text),
                limit=TITLE_CHARACTERS,
            )
        )


async def _require_consent(call: Call) -> None:
    choice = await members.find_consent(call.session, call.room.group, call.member)
    if not may_read(call.settings, choice):
        raise UserError(
            _(
                "I store no words of yours here, so I cannot keep your title. {command} changes"
                " that.",
                command=f"{call.prefix}optin",
            )
        )
    if await is_erased(call.session, call.room, call.command):
        raise UserError(_("That command was erased, so I did not keep its title."))


TITLE = Spec(
    "title",
    N_("Give a thread a title"),
    _title,
    argument=N_("[NUMBER] TEXT"),
    # Translators: keep "reset", which is typed.
    hint=N_("Send it with a thread's number or as a reply, then the title; “reset” removes it."),
    who=Who.AUTHOR,
    effect=Effect.CHANGES,
)
