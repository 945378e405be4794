"""Picks the sentences that stand for a thread. Every one is a member's own, word for word."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from engine.acts.cues import PREAMBLE, QUESTION_MARK
from engine.messages import Kind, Message
from engine.text.clipping import clip
from engine.topics.terms import message_terms

TITLE_CHARACTERS = 80
QUOTE_CHARACTERS = 130
TITLE_MESSAGES = 4  # a title comes from a thread's opening
READ_MESSAGES = 300
READ_CHARACTERS = 1500

_NOT_THEIR_OWN = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.S | re.M)  # code, and quoted lines
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟])(?<!\b\w\.)\s+|(?<=[。！？])|\n")
_MENTIONS = re.compile(r"^(?:@\S+\s+)+")
_ADDRESS = re.compile(r"https?://(?:www\.)?([^/\s]+)\S*")
# Logs, stack traces and bare addresses make poor quotations.
_MACHINERY = re.compile(r"\S{28,}|[{}<>=\\|]")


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
    opening = [m for m in thread[:READ_MESSAGES] if m.text.strip()][:TITLE_MESSAGES]
    if not opening:
        return None

    uses = Counter(chain(*message_terms(thread[: 3 * TITLE_MESSAGES])))

    def merit(candidate: _Candidate) -> float:
        asks = 1.3 if QUESTION_MARK.search(candidate.text) else 1
        fits = 1 if len(candidate.text) <= limit else 0.8
        substance = min(sum(1 if uses[term] > 1 else 0.6 for term in candidate.terms), 4)
        return substance * _legibility(candidate.text) * asks * fits * 0.6**candidate.place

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
    if last is None:
        return Extract(message, _shortened(message.text, limit))
    first, line = last, " ".join(message.text[:READ_CHARACTERS].split())
    while first and len(run := " ".join(sentences[first - 1 : last + 1])) <= limit and run in line:
        first -= 1
    asked = " ".join(sentences[first : last + 1])
    if len(message_terms([replace(message, text=asked)])[0]) < 3:
        asked = message.text  # "any ideas?" after a long account
    return Extract(message, _shortened(asked, limit))


def key_sentences(
    thread: Sequence[Message], count: int, title: Extract | None, favoured: Collection[str] = ()
) -> list[Extract]:
    """Sentences by different members that cover the thread's recurring terms, in the order sent.

    `favoured` names the messages that are known to matter, such as accepted answers.
    """
    read = thread[:READ_MESSAGES]
    candidates = [each for each in _candidates(read, thread) if len(each.terms) >= 3]
    uses = Counter(term for candidate in candidates for term in candidate.terms)
    replies = Counter(message.reply_to for message in read)
    speakers = {title.message.author} if title else set()
    candidates = [each for each in candidates if not title or each.message is not title.message]

    def merit(candidate: _Candidate) -> float:
        coverage = sum(uses[term] ** 0.5 for term in candidate.terms)
        coverage /= max(len(candidate.terms), 7) ** 0.8
        coverage *= 0.5 if QUESTION_MARK.search(candidate.text) else 1
        coverage *= 0.6 if len(candidate.text) > QUOTE_CHARACTERS else 1
        coverage *= 0.6 if candidate.message.author in speakers else 1
        coverage *= 1.6 if candidate.message.id in favoured else 1
        standing = 1 + 0.2 * min(replies[candidate.message.id], 3)
        return float(coverage * standing * _legibility(candidate.text))

    chosen: list[_Candidate] = []
    while candidates and len(chosen) < count:
        chosen.append(best := max(candidates, key=merit))
        speakers.add(best.message.author)
        uses.subtract({term: uses[term] for term in best.terms})  # what is said needs no repeating
        candidates = [each for each in candidates if each.message is not best.message]
    chosen.sort(key=lambda each: each.place)
    return [Extract(each.message, _shortened(each.text, QUOTE_CHARACTERS)) for each in chosen]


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
    return 0.3 if _MACHINERY.search(sentence) else 1


def _shortened(text: str, limit: int) -> str:
    return clip(" ".join(text[:READ_CHARACTERS].split()), limit)
