"""What `/me` leads with: the caller's threads, their open questions, and their thanked answers."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from bot.core.commands.call import Call
from bot.core.compute import compute
from bot.core.views.reader import Reader
from bot.core.views.text import (
    bold,
    heading,
    italic,
    line,
    message_count,
    one_line,
    quote,
    reference,
)
from bot.features.digests.briefing import as_placed, read_briefing
from engine.answers.questions import APPROVING_EMOJI, Question
from engine.i18n import _, moment, ngettext, number
from engine.messages import Kind, Message
from engine.participation.thanks import thanked_answers
from engine.summaries.brief import Item
from engine.summaries.passages import opening_of
from engine.summaries.titles import Title, title_of
from engine.views import Paragraph, Span, View
from storage import reactions
from storage.messages import Stored

THREADS, QUESTIONS, ANSWERS = 5, 3, 3


async def overview(
    call: Call, reader: Reader, chat: Sequence[Stored], questions: Sequence[Question]
) -> View:
    """Each list has its latest first. No other member is named."""
    author, model = call.command.author, call.core.models.briefer
    own = [s for s in chat if s.message.author == author and s.message.kind is Kind.MESSAGE]
    threads = {each.thread for each in own}
    talk = [each for each in chat if each.thread in threads]
    briefing = await read_briefing(call.core, reader, talk)
    approved = await _approvals(call, own, {each.message.author for each in questions})

    def work() -> View:
        items = [item for item in briefing.items if not item.score.small_talk] or briefing.items
        items = sorted(items, key=lambda item: item.new[-1].time, reverse=True)
        waiting = [q.message for q in questions if q.open and q.message.author == author][::-1]
        placed = as_placed(talk, call.settings.link_threshold)
        thanked = thanked_answers(author, placed, questions, approved)[::-1]
        since = _("since {time}", time=moment(own[0].message.time, reader.now))
        # Translators: {messages} is such as "3 messages".
        size = ngettext(
            "{messages} in {count} thread",
            "{messages} in {count} threads",
            len(threads),
            messages=message_count(len(own)),
        )
        # Translators: heads what a member contributed to the chat.
        lines = [heading(_("Your part"), size, since)]
        lines += _heading(_("Your threads"), len(items), THREADS)
        lines += [_thread_line(item, author) for item in items[:THREADS]]
        lines += _heading(_("Your open questions"), len(waiting), QUESTIONS)
        lines += [_asked(title_of([each], model), reader.now) for each in waiting[:QUESTIONS]]
        lines += _heading(_("Your answers that were thanked"), len(thanked), ANSWERS)
        for question, answer in thanked[:ANSWERS]:
            lines += [line("• ", _linked(title_of([question], model))), _quoted(answer)]
        return View(tuple(lines))

    view = await compute(work)
    shown = {each.id for each in view.references()}
    # A question may lie in another thread than its answer, and so outside the briefing.
    await reader.numbered([each.number for each in chat if each.message.id in shown])
    return await briefing.hand_out(view)


async def _approvals(call: Call, own: Sequence[Stored], askers: set[str]) -> set[tuple[str, str]]:
    ids = {each.number: each.message.id for each in own}
    hashed = {call.session.cipher.hash(asker): asker for asker in askers}
    return {
        (ids[number], hashed[who])
        for number, given in (await reactions.given(call.session, call.room, ids)).items()
        for who, emoji in given
        if who in hashed and emoji[:1] in APPROVING_EMOJI
    }


def _heading(title: str, count: int, most: int) -> Iterator[Paragraph]:
    if count:
        yield Paragraph()
        yield heading(
            title, _("latest {shown} of {all}", shown=most, all=number(count)) * (count > most)
        )


def _thread_line(item: Item, author: str) -> Paragraph:
    since = next(n for n, message in enumerate(reversed(item.new)) if message.author == author)
    later = ngettext("{count} message since yours", "{count} messages since yours", since)
    note = italic(f" · {later}") if since else ""
    title = item.title._replace(text=item.given or item.title.text)
    return line(bold(f"#{item.thread}"), " ", _linked(title), note)


def _asked(title: Title, now: datetime) -> Paragraph:
    return line("• ", _linked(title), italic(f" · {moment(title.message.time, now)}"))


def _linked(title: Title) -> Span:
    return Span(one_line(title.text), link=reference(title.message))


def _quoted(answer: Message) -> Paragraph:
    opening = opening_of(answer)
    said = quote(opening.text, answer.spoilers) if opening else [Span(_("(a link or a picture)"))]
    # Translators: stands in for the reader's name, before their own words.
    return Paragraph((Span(_("You"), link=reference(answer)), Span(": "), *said), quote=True)
