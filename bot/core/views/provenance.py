"""Works out which messages a finished view came from, by its links, words and names.

A view's author need not mark anything. In doubt a line counts as a message's, and goes with it.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache

from bot.core.views.text import name_of, one_line, reference
from engine.i18n.formats import date_words
from engine.languages import ENGLISH, current, speaking, texts_of
from engine.messages import Message
from engine.redaction import (
    ANY_CHANGE,
    Edit,
    Line,
    Provenance,
    Quote,
    Source,
    Terms,
    comparable,
    shown_text,
    whole_words,
)
from engine.spoilers import uncover
from engine.views import View

# The bot's own words say nothing of a member. One that is missing here does no harm, except that
# its line goes with any quoted message that happens to use the same word.
_OWN_WORDS = frozenset(
    """
    about ago all and answer answered answers are asker catchup chatter checks closes day days
    digest discussed down earlier else everything faq first for from have help helpful here hides
    history hour important inferred its last latest left link links main match matches may median
    mentions message messages min months more most new newcomers next not off one open opens out
    outcome outline own page part people per person previous question questions recap replies reply
    rest right room seems shortened shown since small solved someone spoke still summary talk text
    the this thread threads today took topic topics unanswered until utc was weeks were with wrong
    years yesterday you your
    mon tue wed thu fri sat sun jan feb mar apr jun jul aug sep oct nov dec
    """.split()  # noqa: SIM905
)
_PLACEHOLDER = re.compile(r"\{\w+\}")
_COUNT_OR_PERIOD = re.compile(r"[0-9]{1,3}[mhdw]?")


def trace(view: View, quoted: Mapping[Quote, Message], titles: Mapping[Quote, str]) -> Provenance:
    """`titles` are those that members gave. A line that holds one goes with it."""
    with speaking(view.language):
        return _trace(view, quoted, titles)


def _trace(view: View, quoted: Mapping[Quote, Message], titles: Mapping[Quote, str]) -> Provenance:
    sources = tuple(Source(q, reference(each), name_of(each)) for q, each in quoted.items())
    texts = {quote: comparable(_whole_text(each)) for quote, each in quoted.items()}
    names = {quote: comparable(each.name) for quote, each in quoted.items()}
    shown_names = [whole_words(name) for name in {source.name for source in sources}]

    def held(terms: Iterable[str], explained: Iterable[Quote] = ()) -> Terms:
        found = {
            term: frozenset(q for q in quoted if term in texts[q] or term in names[q])
            for term in terms
        }
        return {term: by for term, by in found.items() if by and by.isdisjoint(explained)}

    lines = []
    for paragraph in view.paragraphs:
        targets = {(span.link.room, span.link.id) for span in paragraph.spans if span.link}
        links = frozenset(q for q, each in quoted.items() if (each.room, each.id) in targets)
        text = shown_text(paragraph)
        titled = {q for q, title in titles.items() if title in text}
        for name in shown_names:  # which can be replaced without losing the line
            text = name.sub(" ", text)
        # A quotation may be too short, or too plain, to have a term of its own.
        whole = [comparable(text)] if paragraph.quote and comparable(text) else []
        lines.append(Line(links | titled, held([*_terms(text), *whole], links)))
    picture = dict(held(_terms(view.image.description))) if view.image else {}
    if view.image:
        # A quoted message that shows nowhere else may well be in the picture.
        seen = {q for line in lines for each in (line.links, *line.terms.values()) for q in each}
        picture |= {f"{ANY_CHANGE}{q}": frozenset([q]) for q in quoted.keys() - seen}
    buttons = held(term for button in view.buttons for term in _terms(button.label))
    return Provenance(sources, tuple(lines), picture, buttons)


def echoes(view: View, argument: str) -> bool:
    """Whether the view repeats a word that its caller typed."""
    with speaking(view.language):
        typed = {word for word in comparable(argument).split() if _is_telling(word)}
    shown = [*map(shown_text, view.paragraphs), *(button.action for button in view.buttons)]
    return not typed.isdisjoint(comparable(" ".join(shown)).split())


def edit_between(old: Message, new: Message) -> Edit | None:
    """None if the edit only adds to the end, so that no post shows anything that is gone."""
    if new.text.startswith(old.text) and new.spoilers[: len(old.spoilers)] == old.spoilers:
        return None
    return Edit(_whole_text(old), one_line(new.text), not old.spoilers and not new.spoilers)


def _whole_text(message: Message) -> str:
    return one_line(" ".join(uncover(message.text, message.spoilers)))


def _is_telling(word: str) -> bool:
    return word not in _own_words(current()) and not _COUNT_OR_PERIOD.fullmatch(word)


@cache
def _own_words(language: str) -> frozenset[str]:
    """In another language, also its dates, and its words for texts made of `_OWN_WORDS` alone."""
    if language == ENGLISH:
        return _OWN_WORDS

    def words_in(*texts: str) -> set[str]:
        return set(comparable(_PLACEHOLDER.sub(" ", " ".join(texts))).split())

    own = words_in(*date_words(language))
    for english, translated in texts_of(language):
        if all(word in _OWN_WORDS or len(word) < 3 for word in words_in(*english)):
            own |= words_in(*translated)
    return _OWN_WORDS | own


def _terms(text: str) -> list[str]:
    """Its telling words, and every three words in a row."""
    words = comparable(text).split()
    telling = (w for w in words if _is_telling(w) and (len(w) > 2 or not w.isascii()))
    return [*telling, *(" ".join(words[n : n + 3]) for n in range(len(words) - 2))]
