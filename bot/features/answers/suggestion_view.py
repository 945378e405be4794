"""A suggestion as the room sees it."""

from bot.core.views.paging import button
from bot.core.views.reader import Reader
from bot.core.views.text import bold, italic, line, name_of, one_line, quote_of, reference
from bot.features.answers.faq import answer_lines
from engine.i18n import _, day, styled
from engine.i18n.formats import ago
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
    # Translators: two buttons under an earlier answer that the bot offers. At most 16 characters.
    labels = (_("Helpful"), _("Not helpful"))
    if suggestion.is_from_faq:
        lines = await _faq_lines(reader, suggestion.target)
    elif suggestion.kind is PostKind.LINK_SUGGESTION:
        lines = _late_lines(found[suggestion.target], found[suggestion.number], decided)
        # Translators: two buttons under "may have answered your question". At most 16 characters.
        labels = (_("Right"), _("Wrong"))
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
            top = styled(
                "From this room's FAQ: {question}", question=bold(one_line(entry.question))
            )
            return [line(top), *answer_lines(reader.cite(entry))]
    return []


def _late_lines(question: Stored, answer: Stored, decided: bool) -> list[Paragraph]:
    """The post replies to the question, so it need not repeat it."""
    # Translators: fills {question} in the next two texts, as a link.
    asked = Span(_("your question"), link=reference(question.message))
    name = bold(name_of(answer.message))
    # Translators: the member's gender is unknown.
    lead = styled("{name} may have answered {question}:", name=name, question=asked)
    if decided:
        lead = styled("{name} answered {question}:", name=name, question=asked)
    quote = quote_of(answer.message, _ANSWER_LENGTH, reference(answer.message))
    return [line(lead), Paragraph(tuple(quote), True)]


def _answer_lines(
    reader: Reader, question: Stored, answer: Stored, completing: list[Stored]
) -> list[Paragraph]:
    message = answer.message
    said = message.time.astimezone(reader.now.tzinfo)
    date = Span(day(said, reader.now), link=reference(message))
    age = _age((reader.now.date() - said.date()).days)
    lead = styled(
        # Translators: {age} is such as "3 days ago". {question} is a quotation. The member's
        # gender is unknown, and the date cannot be inflected.
        "This may help. On {date} ({age}), {name} answered {question}:",
        date=date,
        age=age,
        name=bold(name_of(message)),
        question=_excerpt(question),
    )
    lines = [line(lead)]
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
            return ago(days // length, unit)
    return _("yesterday") if days > 0 else _("today")


def _excerpt(stored: Stored) -> list[Span]:
    words = quote_of(stored.message, _QUESTION_LENGTH, reference(stored.message))
    plain = len(words) == 1 and not words[0].hidden
    # Translators: the quotation marks of the language.
    spans = styled("“{words}”", words=words[0].text if plain else words)
    return [Span(spans[0].text, link=words[0].link)] if plain else spans
