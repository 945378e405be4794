"""A suggestion as the room sees it."""

from bot.core.views.paging import button
from bot.core.views.reader import Reader
from bot.core.views.text import bold, day, italic, line, name_of, quote_of, reference
from engine.views import Paragraph, Span, View
from storage.messages import Stored
from storage.suggestions import Suggestion

_PARENT_LENGTH = 80
_QUESTION_LENGTH = 100
_ANSWER_LENGTH = 500


async def suggestion_view(
    reader: Reader, suggestion: Suggestion, remark: str = "", decided: bool = False
) -> View | None:
    """None if the reader's audience may not see all of its messages."""
    wanted = {suggestion.number, suggestion.target, suggestion.question or suggestion.target}
    found = await reader.numbered(wanted)
    if found.keys() != wanted:
        return None
    cause, target = found[suggestion.number], found[suggestion.target]
    if suggestion.question is None:
        lines = [_link_line(cause, target, "answers" if decided else "seems to answer")]
        labels = ("Right", "Wrong")
    else:
        lines = _answer_lines(reader, found[suggestion.question], target)
        labels = ("Helpful", "Not helpful")
    if remark:
        lines.append(line(italic(remark)))
    votes = zip(labels, ("yes", "no"), strict=True)
    buttons = tuple(button(label, f"vote {cause.number} {word}") for label, word in votes)
    return View(tuple(lines), () if decided else buttons)


def _link_line(cause: Stored, parent: Stored, verb: str) -> Paragraph:
    words = _excerpt(parent, _PARENT_LENGTH)
    return line(
        bold(name_of(cause.message)), f" {verb} ", bold(name_of(parent.message)), ": ", *words
    )


def _answer_lines(reader: Reader, question: Stored, answer: Stored) -> list[Paragraph]:
    message = answer.message
    date = Span(
        day(message.time.astimezone(reader.now.tzinfo), reader.now), link=reference(message)
    )
    asked = _excerpt(question, _QUESTION_LENGTH)
    return [
        line("This may help. On ", date, ", ", bold(name_of(message)), " answered ", *asked, ":"),
        Paragraph(tuple(quote_of(message, _ANSWER_LENGTH)), quote=True),
    ]


def _excerpt(stored: Stored, length: int) -> list[Span]:
    first, *rest = quote_of(stored.message, length, reference(stored.message))
    if rest or first.hidden:
        return [Span("“"), first, *rest, Span("”")]
    return [Span(f"“{first.text}”", link=first.link)]
