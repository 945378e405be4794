"""A thread's outline, and what a check found in a summary of it."""

from collections.abc import Mapping, Sequence

from bot.core.views.text import (
    bold,
    code,
    heading,
    italic,
    line,
    message_count,
    name_of,
    quote,
    reference,
)
from engine.i18n import _, listed, ngettext, nstyled, styled
from engine.messages import Message
from engine.summaries.outcomes import Entry, Outcome
from engine.summaries.passages import Extract
from engine.summaries.recap import Checked
from engine.views import Paragraph, Span, View

QUOTED_CHARACTERS = 90  # of the summary, which its author has in front of them
Numbers = Mapping[str, int]  # by message id


def outline_view(entry: Entry, points: Sequence[Extract], numbers: Numbers, prefix: str) -> View:
    thread, size = entry.item.thread, len(entry.item.new)
    top = heading(_("Outline of thread {number}", number=thread), message_count(size))
    # Translators: the part of a command that a member replaces with their own words.
    command = code(f"{prefix}recap #{thread} " + _("TEXT"))
    how = styled("{command} checks a summary of your own.", command=command)
    return View((top, *outline_lines(entry, points, numbers), line(how)))


def outline_lines(entry: Entry, points: Sequence[Extract], numbers: Numbers) -> list[Paragraph]:
    item, outcome = entry
    lines = [line(bold(item.given))] if item.given else []
    lines += [
        _point(point, numbers, outcome if outcome and point == outcome.quote else None)
        for point in points
    ]
    if outcome and not outcome.quote:
        lines.append(line(italic(outcome.ending.introduce(""))))
    return lines


def checked_view(thread: int, checked: Checked, numbers: Numbers, spoilers: Sequence[str]) -> View:
    """`spoilers` are those of the summary."""
    sentences = list(enumerate(checked.sentences, 1))
    missing = [point.extract for point in checked.points if not point.covered]
    covered = len(checked.points) - len(missing)
    score = nstyled(
        # Translators: {summary} is "Your summary of thread 12".
        "{summary} covers {covered} of {count} main point.",
        "{summary} covers {covered} of {count} main points.",
        len(checked.points),
        summary=bold(_("Your summary of thread {number}", number=thread)),
        covered=covered,
    )
    lines = [line(score)]
    if unsupported := [(n, each) for n, each in sentences if not each.supported]:
        lines.append(line(bold(_("Not supported by the thread"))))
        for n, each in unsupported:
            quoted = quote(each.text, spoilers, QUOTED_CHARACTERS)
            said = styled("Sentence {number}: {quote}", number=n, quote=quoted)
            lines.append(Paragraph(tuple(said), quote=True))
    if jumps := [str(n) for n, each in sentences if not each.follows]:
        where = ngettext(
            "the subject jumps at sentence {numbers}.",
            "the subject jumps at sentences {numbers}.",
            len(jumps),
            numbers=listed(jumps),
        )
        lines.append(line(bold(_("Does not cohere")), f": {where}"))
    if missing:
        lines += [line(bold(_("Missing"))), *(_point(point, numbers) for point in missing)]
    sources = [
        styled(
            "Sentence {number} rests on {message}.", number=n, message=_link(each.source, numbers)
        )
        for n, each in sentences
        if each.supported and each.source
    ]
    if sources:
        lines.append(line(*[part for each in sources for part in (" ", each)][1:]))
    if brief := [str(n) for n, each in sentences if each.support is None]:
        lines.append(
            line(
                ngettext(
                    "Too brief to check: sentence {numbers}.",
                    "Too brief to check: sentences {numbers}.",
                    len(brief),
                    numbers=listed(brief),
                )
            )
        )
    lines.append(
        line(italic(_("I compare subjects, so I miss a wrong number or a missing “not”.")))
    )
    return View(tuple(lines))


def _point(point: Extract, numbers: Numbers, outcome: Outcome | None = None) -> Paragraph:
    message, text = point
    lead = outcome.ending.introduce(name_of(message)) if outcome else name_of(message)
    said = (Span(f" {lead}: "), *quote(text, message.spoilers))
    return Paragraph((_link(message, numbers), *said), quote=True)


def _link(message: Message, numbers: Numbers) -> Span:
    return Span(f"#{numbers[message.id]}", link=reference(message))
