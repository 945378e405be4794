"""`/unanswered` and `/solved`."""

from bot.core.commands.call import Call, Effect, Spec, Who
from bot.core.compute import allow_model_work
from bot.core.views.paging import Page, split_page
from bot.core.views.reader import with_withheld
from bot.core.views.text import (
    bold,
    code,
    heading,
    line,
    name_of,
    number_of,
    quote_of,
    say,
)
from bot.features.answers.questions import StoredQuestion, questions_among
from engine.errors import UserError
from engine.i18n import N_, _, moment, ngettext, styled
from engine.periods import in_words
from engine.views import View
from storage import answers, messages
from storage.messages import Stored

SCANNED = 2000  # of the room's latest messages
PAGE_SIZE = 10
_LENGTH = 160
_NEARBY = 300
_UNDO = "undo"


async def _unanswered(call: Call) -> View:
    allow_model_work()
    argument, page_number = split_page(call.command.argument)
    reader, lane = await call.reader(), call.command.lane or None
    start = reader.cutoff
    if argument:
        argument, period = call.period(argument)
        start = reader.now - min(period, reader.now - start)
    since, withheld = max(start, reader.since), await reader.withheld(start)
    latest = await messages.latest(call.session, call.room, SCANNED, lane=lane)
    chat = [each for each in latest if each.message.time >= since]
    found = await questions_among(call.session, call.room, call.core.models.finder, chat)
    numbers = [each.question.number for each in found if each.open]
    scope, nothing = _scope(argument, len(chat))
    if not numbers:
        nothing = _("No open questions that I may show.") if withheld else nothing
        return with_withheld(say(nothing), withheld)
    page = Page(page_number, PAGE_SIZE, len(numbers))
    shown = await reader.numbered(numbers[page.start : page.start + PAGE_SIZE])
    title = ngettext("{count} open question", "{count} open questions", len(numbers))
    lines = [heading(title, scope, page.label)]
    for stored in shown.values():
        message = stored.message
        when, words = moment(message.time, reader.now), quote_of(message, _LENGTH)
        lines.append(line(number_of(stored), f" {when} ", bold(name_of(message)), ": ", *words))
    # Translators: the part of a command that a member replaces with a message's number.
    command = code(f"{call.prefix}solved " + _("NUMBER"))
    lines.append(line(styled("The asker closes one with {command}.", command=command)))
    buttons = page.buttons(f"unanswered {argument}".strip())
    return with_withheld(View(tuple(lines), buttons), withheld)


def _scope(period: str, scanned: int) -> tuple[str, str]:
    """Where questions were looked for, and how to say that there are none."""
    if scanned == SCANNED:
        return (
            ngettext("in the last {count} message", "in the last {count} messages", scanned),
            ngettext(
                "No open questions in the last {count} message.",
                "No open questions in the last {count} messages.",
                scanned,
            ),
        )
    if period:
        return (
            _("in the last {period}", period=in_words(period)),
            _("No open questions in the last {period}.", period=in_words(period)),
        )
    return "", _("No open questions.")


async def _find_question(call: Call) -> tuple[int, int | None]:
    """The numbers of the question, and of the message that the call names."""
    words = call.command.argument.split()
    words = words[:-1] if _undoes(call) else words
    if len(words) > 1:
        raise call.usage()
    which = call.which(words[0]) if words else call.command.target
    named = None if which is None else await call.find(which)
    return (await _question_for(call, named)).number, named.number if named else None


def _undoes(call: Call) -> bool:
    return call.command.argument.lower().split()[-1:] == [_UNDO]


async def _solved(call: Call) -> View:
    question_number, named_number = call.prepared
    question = await call.find(question_number)
    named = await call.find(named_number) if named_number else None
    answer = None if named is None or named.number == question.number else named
    if question.message.author != call.command.author:
        # Whoever answered may mark their own answer, but not overrule anyone.
        taken = await answers.solved(call.session, call.room, [question.number])
        own_answer = answer and answer.message.author == call.command.author and not taken
        if not own_answer and not call.admin:
            raise UserError(_("Only the asker or an admin can do that."))
    if _undoes(call):
        await answers.reopen(call.session, call.room, question.number)
        return say(
            styled("{question} is no longer marked as solved.", question=number_of(question))
        )
    await answers.solve(call.session, call.room, question.number, answer.number if answer else None)
    if answer is None:
        return say(styled("Solved: {question}.", question=number_of(question)))
    return say(
        styled(
            "Solved: {answer} is the answer to {question}.",
            answer=number_of(answer),
            question=number_of(question),
        )
    )


async def _question_for(call: Call, named: Stored | None) -> Stored:
    """The question that a message is or answers. Without a message, the caller's latest."""
    lane = named.message.lane if named else call.command.lane
    before = named.number + 1 if named else None
    chat = await messages.latest(call.session, call.room, _NEARBY, lane=lane, before=before)
    found = await questions_among(call.session, call.room, call.core.models.finder, chat)
    own = [each for each in found if each.question.message.author == call.command.author]
    if named is None:
        if not own:
            raise call.usage(_("I see no recent question of yours."))
        return own[-1].question
    chain = await _ancestry(call, named)
    asked = {each.question.number for each in found}
    mine = [each for each in chain if each.message.author == call.command.author]
    question = next((each for each in (*mine, *chain) if each.number in asked), None)
    if not mine and (waiting := _latest_open(own)) and not (question and call.admin):
        return waiting  # the linker missed that this message answers it
    return question or chain[-1]


def _latest_open(questions: list[StoredQuestion]) -> Stored | None:
    return next((each.question for each in reversed(questions) if each.open), None)


async def _ancestry(call: Call, stored: Stored) -> list[Stored]:
    chain = [stored]
    while (parent := chain[-1].parent) and len(chain) < _NEARBY:
        above = await messages.find(call.session, call.room, parent)
        if above is None:
            break
        chain.append(above)
    return chain


UNANSWERED = Spec(
    "unanswered",
    N_("List the open questions, oldest first"),
    _unanswered,
    argument="[7d]",
    hint=N_("Send it alone, or with a period such as 6h, 2d or 1w."),
)
SOLVED = Spec(
    "solved",
    N_("Mark the answer to a question"),
    _solved,
    # Translators: keep "undo", which is typed.
    argument=N_("[NUMBER or LINK] [undo]"),
    hint=N_(
        "Send it as a reply to the answer, or with its number; naming the question only closes it."
    ),
    who=Who.AUTHOR,
    effect=Effect.CHANGES,
    prepare=_find_question,
)
