"""Takes out of a finished view what came from a message that was since erased or edited."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from engine.i18n import N_, _, speaking
from engine.views import MessageRef, Paragraph, Span, Style, View

Quote = tuple[int, int]  # a room's key and a message's number
# Words and phrases of one part of a view, each with the quoted messages that hold it. The part
# may stay as long as each of them is still in some message.
Terms = Mapping[str, frozenset[Quote]]

ANY_CHANGE = "*"  # a term that no text contains, so that any edit removes its part
# Translators: stands in for a member's name.
NAMELESS = N_("someone")
_MOST_GROWTH = 200  # characters, since a corrected post must fit in the messages that it has


@dataclass(frozen=True, slots=True)
class Source:
    quote: Quote
    reference: MessageRef
    name: str  # its author's, as views show it


@dataclass(frozen=True, slots=True)
class Line:
    links: frozenset[Quote] = frozenset()
    terms: Terms = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Provenance:
    """Which messages each part of a view may have come from."""

    sources: tuple[Source, ...]
    lines: tuple[Line, ...]  # one for each paragraph
    picture: Terms
    buttons: Terms


class Traced(NamedTuple):
    view: View
    provenance: Provenance


class Edit(NamedTuple):
    """A message's text before and after, each on one line."""

    old: str
    new: str
    showable: bool  # the new text may be put where the old one stands


def after_erasure(traced: Traced, erased: Collection[Quote]) -> Traced:
    view, provenance = traced
    lines, dropped = [], False
    for paragraph, line in zip(view.paragraphs, provenance.lines, strict=True):
        terms = _terms_left(line.terms, erased)
        # A quotation without a link of its own belongs to the line above.
        orphan = dropped and paragraph.quote and not line.links
        dropped = terms is None or orphan or not line.links.isdisjoint(erased)
        if terms is not None and not dropped:
            lines.append((paragraph, replace(line, terms=terms)))
    left = tuple(source for source in provenance.sources if source.quote not in erased)
    nameless = _in_language_of(view, NAMELESS)
    for name in {each.name for each in provenance.sources} - {each.name for each in left}:
        lines = [(_without_name(paragraph, name, nameless), line) for paragraph, line in lines]
    return _assembled(Traced(view, replace(provenance, sources=left)), lines, erased)


def after_edit(traced: Traced, edited: Quote, edit: Edit) -> Traced:
    view, provenance = traced
    source = next((each for each in provenance.sources if each.quote == edited), None)
    if source is None:
        return traced
    kept = comparable(edit.new)
    lines = []
    for paragraph, line in zip(view.paragraphs, provenance.lines, strict=True):
        terms = _terms_left(line.terms, {edited}, kept)
        linked = edited in line.links
        if terms is not None and not (linked and _may_show(paragraph, edit)):
            lines.append((paragraph, replace(line, terms=terms)))
        elif (linked or paragraph.quote) and (new := _corrected(paragraph, edit)):
            others = {term: by for term, by in line.terms.items() if edited not in by}
            lines.append((new, Line(line.links | {edited}, others)))
        elif linked:
            # Translators: takes the place of a quoted message that was since edited.
            words = _in_language_of(view, N_("#{number} (edited)"), number=edited[1])
            mark = Span(words, Style.ITALIC, source.reference)
            lines.append((replace(paragraph, spans=(mark,)), Line()))
    return _assembled(traced, lines, {edited}, kept)


def shown_text(paragraph: Paragraph) -> str:
    return "".join(f" {span.hidden} " if span.hidden else span.text for span in paragraph.spans)


def comparable(text: str) -> str:
    """The form in which terms are kept: lower-case words, one space apart."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def whole_words(words: str) -> re.Pattern[str]:
    """Finds them where they are not part of a longer word."""
    return re.compile(rf"(?<!\w){re.escape(words)}(?!\w)")


def _terms_left(terms: Terms, changed: Collection[Quote], kept: str = "") -> Terms | None:
    """None if a term has lost its last message. `kept` is what the changed ones still say."""
    left = {
        term: holders if term in kept else holders.difference(changed)
        for term, holders in terms.items()
    }
    return left if all(left.values()) else None


def _may_show(paragraph: Paragraph, edit: Edit) -> bool:
    """False for a line that links to the message and has none of its words."""
    old = comparable(edit.old)
    words = comparable(shown_text(paragraph)).split()
    return not old or any(word in (old if len(word) > 2 else old.split()) for word in words)


def _corrected(paragraph: Paragraph, edit: Edit) -> Paragraph | None:
    """The line with the new text, if it holds the old one whole and nothing else of it."""
    places = sum(span.text.count(edit.old) for span in paragraph.spans)
    fits = edit.old and 0 < len(edit.new) <= len(edit.old) + _MOST_GROWTH
    if not (edit.showable and fits and places == 1):
        return None
    removed = set(comparable(edit.old).split()) - set(comparable(edit.new).split())
    rest = comparable(shown_text(paragraph).replace(edit.old, " ")).split()
    if any(word in removed for word in rest if len(word) > 2):
        return None
    spans = (replace(span, text=span.text.replace(edit.old, edit.new)) for span in paragraph.spans)
    return replace(paragraph, spans=tuple(spans))


def _in_language_of(view: View, text: str, **values: object) -> str:
    with speaking(view.language):
        return _(text, **values)


def _without_name(paragraph: Paragraph, name: str, nameless: str) -> Paragraph:
    pattern = whole_words(name)
    spans = (replace(span, text=pattern.sub(nameless, span.text)) for span in paragraph.spans)
    return replace(paragraph, spans=tuple(spans))


def _assembled(
    traced: Traced, lines: list[tuple[Paragraph, Line]], changed: Collection[Quote], kept: str = ""
) -> Traced:
    view, provenance = traced
    picture = _terms_left(provenance.picture, changed, kept)
    buttons = _terms_left(provenance.buttons, changed, kept)
    return Traced(
        View(
            tuple(paragraph for paragraph, _ in lines),
            () if buttons is None else view.buttons,
            None if picture is None else view.image,
            view.language,
        ),
        Provenance(
            provenance.sources, tuple(line for _, line in lines), picture or {}, buttons or {}
        ),
    )
