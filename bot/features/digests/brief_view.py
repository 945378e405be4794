"""How an item of a brief reads: its title, and under it how it ended."""

from bot.core.views.text import (
    bold,
    italic,
    line,
    message_count,
    name_of,
    one_line,
    quote,
    reference,
)
from engine.i18n import ngettext
from engine.summaries.brief import Item
from engine.summaries.outcomes import Ending, Entry
from engine.summaries.passages import Extract
from engine.summaries.shared_links import SharedLink
from engine.summaries.titles import Title
from engine.views import Paragraph, Span

LONG_TALK = 5  # messages; a shorter thread's size is not worth the room


def entry_lines(entry: Entry, note: str = "") -> list[Paragraph]:
    item, outcome = entry
    lines = [item_line(item, note)]
    if outcome and outcome.quote and outcome.ending is Ending.ANNOUNCED and not item.given:
        message, text = outcome.quote  # the line above already names its author
        said = quote(text, message.spoilers, link=reference(message))
        lines.append(Paragraph(tuple(said), quote=True))
    elif outcome and outcome.quote:
        lead = outcome.ending.introduce(name_of(outcome.quote.message))
        lines.append(quote_line(lead, outcome.quote))
    elif outcome:
        lines.append(Paragraph((italic(outcome.ending.introduce("")),), quote=True))
    return lines


def item_line(item: Item, note: str = "") -> Paragraph:
    facts = [note] * bool(note)
    if item.continued:
        facts.append(ngettext("{count} new message", "{count} new messages", len(item.new)))
    elif len(item.new) >= LONG_TALK:
        facts.append(message_count(len(item.new)))
    return title_line(item, item.title, *facts)


def title_line(item: Item, title: Title, *facts: str) -> Paragraph:
    # A given title is not the words of the message's author.
    given = item.given if title is item.title else ""
    words = Span(given or one_line(title.in_full()), link=reference(title.message))
    after = italic(f" · {' · '.join(facts)}") if facts else ""
    return line(
        bold(f"#{item.thread}"), " " if given else f" {name_of(title.message)}: ", words, after
    )


def quote_line(lead: str, extract: Extract) -> Paragraph:
    message, text = extract
    said = (Span(lead, link=reference(message)), Span(": "), *quote(text, message.spoilers))
    return Paragraph(said, quote=True)


def link_line(link: SharedLink) -> Paragraph:
    """It leads to the message, so that a reader sees who shared the address before opening it."""
    return line(
        f"• {name_of(link.message)}: ", Span(one_line(link.address), link=reference(link.message))
    )
