"""A suggestion as the room sees it."""

from bot.core.views.paging import button
from bot.core.views.reader import Reader
from bot.core.views.text import bold, counted, italic, line, name_of, one_line, quote_of, reference
from bot.features.answers.faq import answer_lines
from engine.i18n import day
from engine.views import Paragraph, PostKind, Span, View
from storage import faq
from storage.messages import Stored
from storage.suggestions import Suggestion

_QUESTION_LENGTH = 100
_ANSWER_LENGTH = 500
_COMPLETING_LENGTH = 250
_AGES = (("year", 365), ("month", 30), ("week", 7), ("day", 1))  # in days


async def suggestion_view(
    reader: Reader, suggestion: Suggestion, remark: str = "", decided: bool = False
) -> View | None:
    """None if the reader's audience may not see all that it draws on."""
    found = await reader.numbered(suggestion.messages)
    if found.keys() != suggestion.messages:
        return None
    labels = ("Helpful", "Not helpful")
    if suggestion.is_from_faq:
        lines = await _faq_lines(reader, suggestion.target)
    elif suggestion.kind is PostKind.LINK_SUGGESTION:
        lines = _late_lines(found[suggestion.target], found[suggestion.number], decided)
        labels = ("Right", "Wrong")
    else:
        question, answer = found[suggestion.question or 0], found[suggestion.target]
        lines = _answer_lines(reader, question, answer, [found[n] for n in suggestion.completing])
    if not lines:
        return None
    if remark:
        lines.append(line(italic(remark)))
    votes = zip(labels, ("yes", "no"), strict=True)
    buttons = tuple(button(label, f"vote {suggestion.number} {word}") for label, word in votes)
    return View(tuple(lines), () if decided else buttons)


async def _faq_lines(reader: Reader, number: int) -> list[Paragraph]:
    for entry in await faq.of_room(reader.session, reader.room):
        if entry.number == number:
            heading = line("From this room's FAQ: ", bold(one_line(entry.question)))
            return [heading, *answer_lines(reader.cite(entry))]
    return []


def _late_lines(question: Stored, answer: Stored, decided: bool) -> list[Paragraph]:
    """The post replies to the question, so it need not repeat it."""
    asked = Span("your question", link=reference(question.message))
    verb = " answered " if decided else " may have answered "
    quote = quote_of(answer.message, _ANSWER_LENGTH, reference(answer.message))
    return [line(bold(name_of(answer.message)), verb, asked, ":"), Paragraph(tuple(quote), True)]


def _answer_lines(
    reader: Reader, question: Stored, answer: Stored, completing: list[Stored]
) -> list[Paragraph]:
    message = answer.message
    said = message.time.astimezone(reader.now.tzinfo)
    date = Span(day(said, reader.now), link=reference(message))
    age = _age((reader.now.date() - said.date()).days)
    who, asked = bold(name_of(message)), _excerpt(question)
    lines = [line("This may help. On ", date, f" ({age}), ", who, " answered ", *asked, ":")]
    for each in sorted([answer, *completing], key=lambda stored: stored.number):
        if each is answer:
            spans = quote_of(message, _ANSWER_LENGTH)
        else:
            spans = quote_of(each.message, _COMPLETING_LENGTH, reference(each.message))
        lines.append(Paragraph(tuple(spans), quote=True))
    return lines


def _age(days: int) -> str:
    for unit, length in _AGES:
        if days >= 2 * length:
            return f"{counted(days // length, unit)} ago"
    return "yesterday" if days > 0 else "today"


def _excerpt(stored: Stored) -> list[Span]:
    first, *rest = quote_of(stored.message, _QUESTION_LENGTH, reference(stored.message))
    if rest or first.hidden:
        return [Span("“"), first, *rest, Span("”")]
    return [Span(f"“{first.text}”", link=first.link)]
