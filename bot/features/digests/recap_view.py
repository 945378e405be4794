"""A thread's outline, and what a check found in a summary of it."""

from collections.abc import Mapping, Sequence

from bot.core.views.text import bold, code, counted, italic, line, name_of, quote, reference
from engine.messages import Message
from engine.summaries.outcomes import Entry, Outcome
from engine.summaries.passages import Extract
from engine.summaries.recap import Checked
from engine.views import Paragraph, Span, View

QUOTED_CHARACTERS = 90  # of the summary, which its author has in front of them
Numbers = Mapping[str, int]  # by message id


def outline_view(entry: Entry, points: Sequence[Extract], numbers: Numbers, prefix: str) -> View:
    thread, size, outcome = entry.item.thread, len(entry.item.new), entry.outcome
    lines = [
        _point(point, numbers, outcome if outcome and point == outcome.quote else None)
        for point in points
    ]
    if outcome and not outcome.quote:
        lines.append(line(italic(outcome.ending.introduce(""))))
    return View(
        (
            line(bold(f"Outline of thread {thread}"), f" · {counted(size, 'message')}"),
            *lines,
            line(code(f"{prefix}recap #{thread} TEXT"), " checks a summary of your own."),
        )
    )


def checked_view(thread: int, checked: Checked, numbers: Numbers, spoilers: Sequence[str]) -> View:
    """`spoilers` are those of the summary."""
    sentences = list(enumerate(checked.sentences, 1))
    missing = [point.extract for point in checked.points if not point.covered]
    covered = len(checked.points) - len(missing)
    lines = [
        line(
            bold(f"Your summary of thread {thread}"),
            f" covers {covered} of {counted(len(checked.points), 'main point')}.",
        )
    ]
    if unsupported := [(n, each) for n, each in sentences if not each.supported]:
        lines.append(line(bold("Not supported by the thread")))
        for n, each in unsupported:
            quoted = quote(each.text, spoilers, QUOTED_CHARACTERS)
            lines.append(Paragraph((Span(f"Sentence {n}: "), *quoted), quote=True))
    if jumps := [str(n) for n, each in sentences if not each.follows]:
        where = f": the subject jumps at sentence {' and at '.join(jumps)}."
        lines.append(line(bold("Does not cohere"), where))
    if missing:
        lines += [line(bold("Missing")), *(_point(point, numbers) for point in missing)]
    sources: list[Span | str] = []
    for n, each in sentences:
        if each.supported and each.source:
            sources += [
                ", " if sources else "Sentence ",
                f"{n} rests on ",
                _link(each.source, numbers),
            ]
    if sources:
        lines.append(line(*sources, "."))
    if brief := [str(n) for n, each in sentences if each.support is None]:
        lines.append(line(f"Too brief to check: sentence {', '.join(brief)}."))
    lines.append(line(italic("I compare subjects, so I miss a wrong number or a missing “not”.")))
    return View(tuple(lines))


def _point(point: Extract, numbers: Numbers, outcome: Outcome | None = None) -> Paragraph:
    message, text = point
    lead = outcome.ending.introduce(name_of(message)) if outcome else name_of(message)
    said = (Span(f" {lead}: "), *quote(text, message.spoilers))
    return Paragraph((_link(message, numbers), *said), quote=True)


def _link(message: Message, numbers: Numbers) -> Span:
    return Span(f"#{numbers[message.id]}", link=reference(message))
