"""Picks the sentences that stand for a thread. Every one is a member's own, word for word."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.acts.cues import QUESTION_MARK
from engine.messages import Kind, Message
from engine.summaries.passages import (
    DANGLING,
    MACHINERY,
    QUOTE_CHARACTERS,
    Extract,
    own_sentences,
    trimmed,
)
from engine.text.clipping import clip
from engine.topics.meanings import Meanings, unit
from engine.topics.terms import message_terms

SHORTLIST = 12  # sentences of a thread that the encoder reads
READ_MESSAGES = 300


class _Candidate(NamedTuple):
    message: Message
    place: int  # of the message in its thread
    text: str
    terms: frozenset[str]


def key_sentences(
    thread: Sequence[Message],
    count: int,
    meanings: Meanings,
    title: Extract | None = None,
) -> list[Extract]:
    """Sentences at the heart of the thread, by different members, in the order sent."""
    merits = _shortlist(thread, title)
    if not merits:
        return []
    vectors = meanings.of_phrases([each.text[:QUOTE_CHARACTERS] for each in merits])
    heart = unit(vectors.mean(axis=0))
    if title:
        heart = unit(heart + meanings.of_phrases([title.text])[0] / 2)
    scores = np.array(list(merits.values())) * (vectors @ heart).clip(0.05, 1) ** 2
    candidates = list(merits)
    chosen: list[_Candidate] = []
    while len(chosen) < count and scores.max() > 0:
        best = candidates[row := int(scores.argmax())]
        chosen.append(best)
        scores *= 1 - (vectors @ vectors[row]).clip(0, 1) ** 2  # what is said needs no repeating
        scores *= [0.5 if each.message.author == best.message.author else 1 for each in candidates]
        scores *= [each.message is not best.message for each in candidates]
    chosen.sort(key=lambda each: each.place)
    return [Extract(each.message, clip(each.text, QUOTE_CHARACTERS)) for each in chosen]


def _shortlist(thread: Sequence[Message], title: Extract | None) -> dict[_Candidate, float]:
    """The statements that hold most of the thread's recurring terms, with their merits."""
    read = thread[:READ_MESSAGES]
    candidates = _candidates(read, thread)
    uses = Counter(term for candidate in candidates for term in candidate.terms)
    replies = Counter(message.reply_to for message in read)

    def merit(candidate: _Candidate) -> float:
        message, terms = candidate.message, candidate.terms
        coverage = sum(uses[term] ** 0.5 for term in terms) / max(len(terms), 7) ** 0.8
        coverage *= 0.4 if QUESTION_MARK.search(candidate.text) else 1
        coverage *= 0.7 if len(candidate.text) > QUOTE_CHARACTERS else 1
        coverage *= 0.6 if title and message.author == title.message.author else 1
        return float(
            coverage * (1 + 0.2 * min(replies[message.id], 3)) * _legibility(candidate.text)
        )

    usable = [
        c for c in candidates if len(c.terms) >= 3 and not (title and c.message is title.message)
    ]
    return {each: merit(each) for each in sorted(usable, key=merit, reverse=True)[:SHORTLIST]}


def _candidates(messages: Sequence[Message], thread: Sequence[Message]) -> list[_Candidate]:
    sentences = [
        (message, place, sentence)
        for place, message in enumerate(messages)
        if message.kind is Kind.MESSAGE
        for sentence in map(trimmed, own_sentences(message.text))
    ]
    apart = [replace(message, text=sentence) for message, _, sentence in sentences]
    terms = message_terms(apart, among=thread[:READ_MESSAGES])
    return [_Candidate(*each, frozenset(t)) for each, t in zip(sentences, terms, strict=True)]


def _legibility(sentence: str) -> float:
    return (0.3 if MACHINERY.search(sentence) else 1) * (0.6 if DANGLING.match(sentence) else 1)
