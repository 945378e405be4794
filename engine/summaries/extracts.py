"""Picks the sentences that stand for a thread. Every one is a member's own, word for word."""

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.acts.cues import PREAMBLE, QUESTION_MARK
from engine.messages import Kind, Message
from engine.text.clipping import clip
from engine.topics.meanings import Meanings, unit
from engine.topics.terms import is_chatter, message_terms

TITLE_CHARACTERS = 80
QUOTE_CHARACTERS = 130
TITLE_MESSAGES = 4  # a title comes from a thread's opening
SHORTLIST = 12  # sentences of a thread that the encoder reads
READ_MESSAGES = 300
READ_CHARACTERS = 1500

_NOT_THEIR_OWN = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.S | re.M)  # code, and quoted lines
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟])(?<!\b\w\.)\s+|(?<=[。！？])|\n")
_MENTIONS = re.compile(r"^(?:@\S+\s+)+")
_ADDRESS = re.compile(r"https?://(?:www\.)?([^/\s]+)\S*")
# Logs, stack traces and bare addresses make poor quotations.
_MACHINERY = re.compile(r"\S{28,}|[{}<>=\\|]|\w:\w+:\D|\]\[|\(\)")
# A sentence that leans on the one before it, or leads up to the next.
_DANGLING = re.compile(
    r"^(?:\(|(?:it|this|that|they|then|also|and|but|or|not|so|и|или|но|а|он[аио]?|это|там|да|ну)\b)|:$",
    re.I,
)


class Extract(NamedTuple):
    message: Message
    text: str


class _Candidate(NamedTuple):
    message: Message
    place: int  # of the message in its thread
    text: str
    terms: frozenset[str]


def own_sentences(text: str) -> list[str]:
    parts = _SENTENCE_BREAK.split(_NOT_THEIR_OWN.sub("\n", text[:READ_CHARACTERS]))
    return [" ".join(part.split()) for part in parts if part.strip()]


def title_of(thread: Sequence[Message], limit: int = TITLE_CHARACTERS) -> Extract | None:
    """The opening sentence that best says what the thread is about; None if it has no text."""
    worded = [each for each in thread[: 3 * TITLE_MESSAGES] if each.text.strip()]
    opening = ([each for each in worded if not is_chatter(each)] or worded)[:TITLE_MESSAGES]
    if not opening:
        return None

    uses = Counter(chain(*message_terms(worded)))

    def merit(candidate: _Candidate) -> float:
        asks = 1.5 if QUESTION_MARK.search(candidate.text) else 1
        fits = 1 if len(candidate.text) <= limit else 0.8
        substance = min(0.6 + sum(1 if uses[term] > 1 else 0.6 for term in candidate.terms), 3)
        opens = candidate.message.text.lstrip().startswith(candidate.text[:10])
        early = 0.62**candidate.place * (1 if opens else 0.9)
        return math.sqrt(substance) * _legibility(candidate.text) * asks * fits * early

    best = max(_candidates(opening, thread), key=merit, default=None)
    if best is None:
        message, text = opening[0], opening[0].text[:READ_CHARACTERS]
    else:
        message, text = best.message, _without_greeting(_with_sequel(best, limit))
    return Extract(message, _shortened(_ADDRESS.sub(r"[\1]", text), limit))


def question_of(message: Message, limit: int = QUOTE_CHARACTERS) -> Extract:
    """The sentence that asks and, as far as they fit, those before it that say of what."""
    sentences = own_sentences(message.text) or [message.text]
    asking = (n for n, sentence in enumerate(sentences) if QUESTION_MARK.search(sentence))
    last = next(asking, None)
    telling = title_of([message], limit) or Extract(message, "")
    if last is None:
        return telling
    first, line = last, " ".join(message.text[:READ_CHARACTERS].split())
    while first and len(run := " ".join(sentences[first - 1 : last + 1])) <= limit and run in line:
        first -= 1
    asked = " ".join(sentences[first : last + 1])
    if len(message_terms([replace(message, text=asked)])[0]) < 2:
        return telling  # "any ideas?" after a long account
    return Extract(message, _shortened(_without_greeting(asked), limit))


def key_sentences(
    thread: Sequence[Message],
    count: int,
    meanings: Meanings,
    title: Extract | None = None,
    favoured: Collection[str] = (),
) -> list[Extract]:
    """Sentences at the heart of the thread, by different members, in the order sent.

    `favoured` names the messages that are known to matter, such as accepted answers.
    """
    merits = _shortlist(thread, title, favoured)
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
    return [Extract(each.message, _shortened(each.text, QUOTE_CHARACTERS)) for each in chosen]


def _shortlist(
    thread: Sequence[Message], title: Extract | None, favoured: Collection[str]
) -> dict[_Candidate, float]:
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
        coverage *= 1.6 if message.id in favoured else 1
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
        for sentence in own_sentences(message.text)
    ]
    apart = [replace(message, text=sentence) for message, _, sentence in sentences]
    terms = message_terms(apart, among=thread[:READ_MESSAGES])
    return [_Candidate(*each, frozenset(t)) for each, t in zip(sentences, terms, strict=True)]


def _with_sequel(candidate: _Candidate, limit: int) -> str:
    """The sentence, and as many of those after it as fit whole."""
    sentences, text = own_sentences(candidate.message.text), candidate.text
    line = " ".join(candidate.message.text[:READ_CHARACTERS].split())
    for sentence in sentences[sentences.index(text) + 1 :]:
        if len(longer := f"{text} {sentence}") > limit or longer not in line:
            break
        text = longer
    return text


def _without_greeting(sentence: str) -> str:
    """The sentence from where its matter starts, after any "hi all," and "@name"."""
    rest = _MENTIONS.sub("", sentence[:READ_CHARACTERS])
    preamble = PREAMBLE.match(rest.lower())
    # Before a colon there may be a subject just as well as a name.
    if preamble and any(map(str.isalpha, preamble[0])) and ":" not in preamble[0]:
        rest = _MENTIONS.sub("", rest[preamble.end() :])
    return rest if len(rest.split()) >= 3 else sentence


def _legibility(sentence: str) -> float:
    return (0.3 if _MACHINERY.search(sentence) else 1) * (0.6 if _DANGLING.search(sentence) else 1)


def _shortened(text: str, limit: int) -> str:
    return clip(" ".join(text[:READ_CHARACTERS].split()), limit)
