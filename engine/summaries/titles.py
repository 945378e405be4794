"""A thread's title: the passage of its opening messages that best names its subject."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.compiled import Array
from engine.i18n import N_, _
from engine.messages import Kind, Message
from engine.spoilers import labelled
from engine.summaries.cues import is_news
from engine.summaries.model import BriefModel
from engine.summaries.network import Layers, word_scores
from engine.summaries.passages import (
    ADDRESS,
    READ_CHARACTERS,
    bare_address,
    completed,
    trimmed,
    with_question,
)
from engine.summaries.spans import Spans, spans_of, text_of
from engine.summaries.thread_words import ThreadWords, read_words
from engine.summaries.title_scores import KEY, counted_words, span_odds
from engine.summaries.title_starts import clause_starts, news_starts
from engine.text.clipping import clip
from engine.topics.terms import name_words

TITLE_CHARACTERS, FULL_CHARACTERS = 100, 210
TITLE_MESSAGES = 20  # a title depends on these alone, so it is the same wherever it is shown
QUOTED_MESSAGES = 10  # of those, the first that have words; the rest only show which words matter
CAPTION_WORDS = 2  # before a link, which only point to it
UNCLEAR = -4.0  # the clarity of a title that no model chose
NO_TEXT = N_("(no text)")
GRADE_SHARE = 0.3  # of a span's clarity comes from `SpanOdds.grade`, and the rest from `naming`
# The title is the span with the highest clarity, after these four adjustments.
CHOSEN_WEIGHT = 0.05  # of `SpanOdds.chosen`
SENTENCE_PENALTY = 0.25  # for each further sentence, since any extra words might name the subject
OPENING_BONUS = 0.4  # for the first message, since a reply leans on what it answers
NEWS_BONUS = 6.0  # the training rooms had too few announcements to learn from

_LINKS_AT_END = re.compile(r"(?:[\s:,]*\[[^\s\]]+\.[^\s\]]+\]\S?)+$")


class Title(NamedTuple):
    message: Message
    text: str
    clarity: float = UNCLEAR  # the log odds that it names the subject, and reads well

    def in_full(self) -> str:
        """For where there is room: the title, with the words around it that it needs."""
        complete = completed if is_news(self.text) else with_question
        return complete(labelled(self.message.text), self.text, FULL_CHARACTERS)


def title_of(thread: Sequence[Message], model: BriefModel) -> Title:
    """`thread` starts at its first readable message, and is not empty."""
    opening = title_messages(thread)
    words, link = read_words(opening, model.tokens), _announcing_link(opening)
    title = words and _best_passage(opening, words, model.titles)
    # "New release" tells less than the address that follows it.
    if link and not (title and is_news(title.text) and len(title.text.split()) > CAPTION_WORDS):
        return link
    return title or _first_words(opening)


def title_messages(thread: Sequence[Message]) -> list[Message]:
    """Members' messages or, where there are none, a bot's."""
    opening = thread[:TITLE_MESSAGES]
    return [each for each in opening if each.kind is Kind.MESSAGE] or list(opening)


def title_spans(words: ThreadWords, starts: Array) -> Spans:
    worded = [each[0] not in "@[" and any(map(str.isalnum, each)) for each in words.columns.text]
    early = words.inputs.places < QUOTED_MESSAGES
    return spans_of(words, TITLE_CHARACTERS, starts & early & worded)


def _best_passage(opening: Sequence[Message], words: ThreadWords, layers: Layers) -> Title | None:
    starts = clause_starts(words)
    spans, scores = title_spans(words, starts), word_scores(words.inputs, layers).astype(np.float64)
    odds = span_odds(scores, np.where(counted_words(words), scores[:, KEY], -np.inf), spans, layers)
    clarity = GRADE_SHARE * odds.grade + (1 - GRADE_SHARE) * odds.naming
    sentences = words.columns.sentence
    merits = clarity + CHOSEN_WEIGHT * odds.chosen
    merits -= SENTENCE_PENALTY * (sentences[spans.last] - sentences[spans.first])
    places = words.inputs.places
    bonuses = NEWS_BONUS * news_starts(words, starts, TITLE_CHARACTERS) / (1 + places)
    bonuses += OPENING_BONUS * (places == 0)
    for best in np.argsort(-merits - bonuses[spans.first], kind="stable"):
        if text := _title_text(opening, words, spans.first[best], spans.last[best]):
            message = opening[words.columns.message[spans.first[best]]]
            return Title(message, text, float(clarity[best]))
    return None


def _title_text(opening: Sequence[Message], words: ThreadWords, first: int, last: int) -> str:
    """Empty if the span holds only greetings, names and links."""
    text = trimmed(_LINKS_AT_END.sub("", text_of(words, first, last)), name_words(opening))
    return clip(labelled(text), TITLE_CHARACTERS) if any(map(str.isalpha, text)) else ""


def _announcing_link(opening: Sequence[Message]) -> Title | None:
    """The page of a release says more than the talk below it."""
    address = ADDRESS.search(text := opening[0].text[:READ_CHARACTERS])
    if address is None or len(text[: address.start()].split()) > CAPTION_WORDS:
        return None
    if is_news(bare_address(address[0], READ_CHARACTERS)):
        return Title(opening[0], bare_address(labelled(address[0]), TITLE_CHARACTERS), 0.0)
    return None


def _first_words(opening: Sequence[Message]) -> Title:
    """For a thread of links, code, greetings or pictures."""
    for message in opening:
        if text := " ".join(labelled(message.text[:READ_CHARACTERS]).split()):
            if address := ADDRESS.search(text):
                return Title(message, bare_address(address[0], TITLE_CHARACTERS))
            return Title(message, clip(text, TITLE_CHARACTERS))
    return Title(opening[0], _(NO_TEXT))
