"""Checks a member's summary against its thread, as Pensum does (LTfLL 5.2, section 2.3)."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engine.answers.phrases import gist
from engine.errors import UserError
from engine.i18n import _, ngettext
from engine.messages import Kind, Message
from engine.summaries.key_sentences import READ_MESSAGES, key_sentences
from engine.summaries.outcomes import Entry
from engine.summaries.passages import READ_CHARACTERS, Extract, own_sentences
from engine.summaries.titles import NO_TEXT
from engine.topics.meanings import Meanings, Vectors
from engine.topics.terms import message_terms, name_words

MAX_SENTENCES = 25
MOST_POINTS = 5  # besides the opening
COMPARED = 60  # of a longer thread's sentences, those that share the most words with the summary
BRIEF = 5  # words; with hardly a subject, as in "That fixed it", there is nothing to compare
_ENCODED_CHARACTERS = 300
_WORD = re.compile(r"(\w+)(?:['’]s)?[,:]? ?")

# A likeness is the encoder's cosine, plus this much of the share of terms that both texts have.
WORDING = 0.5
SUPPORTED, COVERED, COHERENT = 0.55, 0.6, 0.1


class Sentence(NamedTuple):
    text: str
    support: float | None  # its likeness to the thread, unless it is too brief to judge
    source: Message | None  # the message that comes nearest
    coherence: float | None  # its likeness to the sentence before

    @property
    def supported(self) -> bool:
        return self.support is None or self.support >= SUPPORTED

    @property
    def follows(self) -> bool:
        return self.coherence is None or self.coherence >= COHERENT


class Point(NamedTuple):
    extract: Extract
    coverage: float  # its likeness to the summary

    @property
    def covered(self) -> bool:
        return self.coverage >= COVERED


class Checked(NamedTuple):
    sentences: list[Sentence]
    points: list[Point]


def outline(entry: Entry, meanings: Meanings) -> list[Extract]:
    """A thread's main points: its title, then its key sentences and how it ended, in order."""
    item, outcome = entry
    if item.title.text == _(NO_TEXT):
        return []
    title = Extract(item.title.message, item.title.in_full())
    ending = [outcome.quote] if outcome and outcome.quote else []
    spoken = [m for m in item.new if m.kind is Kind.MESSAGE]
    rest = [m for m in spoken if all(m is not each.message for each in ending)]
    # Key sentences come from a thread's start, so a long one is thinned to reach its end.
    thinned = rest[:: len(rest) // (READ_MESSAGES + 1) + 1]
    count = min(MOST_POINTS, 1 + len(spoken) // 3) - len(ending)
    points = [*key_sentences(thinned, count, meanings, title), *ending]
    return [title, *sorted(points, key=lambda point: item.new.index(point.message))]


def summary_sentences(summary: str) -> list[str]:
    lines = summary.splitlines()
    if any(len(line) > READ_CHARACTERS for line in lines):
        raise UserError(
            ngettext(
                "A paragraph has at most {count} character; break it up.",
                "A paragraph has at most {count} characters; break it up.",
                READ_CHARACTERS,
            )
        )
    found = [each for line in lines for each in own_sentences(line) if any(map(str.isalpha, each))]
    if not found:
        raise UserError(_("That summary has no sentence of your own; write one, without quoting."))
    if len(found) > MAX_SENTENCES:
        raise UserError(
            ngettext(
                "A summary has at most {count} sentence; shorten it.",
                "A summary has at most {count} sentences; shorten it.",
                MAX_SENTENCES,
            )
        )
    return found


def check_summary(
    summary: Sequence[str], thread: Sequence[Message], points: Sequence[Extract], meanings: Meanings
) -> Checked:
    """`points` is the thread's outline, and not empty."""
    sources = [*points, *(Extract(m, each) for m in thread for each in own_sentences(m.text))]
    own, theirs = _terms(summary, thread), _terms([each.text for each in sources], thread)
    # The outline comes first. Then each sentence of the summary gets its turn at naming a source.
    turns = np.argsort(-_held(own, theirs), axis=1, kind="stable").T.ravel().tolist()
    read = list(dict.fromkeys([*range(len(points)), *turns]))[:COMPARED]
    written = _Texts(own, _vectors(summary, thread, meanings))
    said = _Texts(
        [theirs[n] for n in read], _vectors([sources[n].text for n in read], thread, meanings)
    )
    nearest = written.likeness(said).argmax(axis=1).tolist()
    # One sentence of a summary may draw on several messages.
    support = (written.vectors @ said.vectors.T).max(axis=1)
    support += WORDING * _held(own, [set().union(*theirs)])[:, 0]
    coverage = said.likeness(written)[: len(points)].max(axis=1)
    among_written, among_said = written.likeness(written), said.likeness(said)

    sentences, before = [], None
    for n, text in enumerate(summary):
        if len(own[n]) < 2 and len(text.split()) <= BRIEF:
            sentences.append(Sentence(text, None, None, None))
            continue
        source, coherence = sources[read[nearest[n]]].message, None
        if before is not None:
            coherence = float(among_written[n, before])
            if min(support[n], support[before]) >= SUPPORTED:
                # A summary leaves unsaid what joins two sentences, but their sources may say it.
                coherence = max(coherence, float(among_said[nearest[n], nearest[before]]))
        sentences.append(Sentence(text, float(support[n]), source, coherence))
        before = n
        # A loose paraphrase still covers the point that it rests on.
        resting = [point.message is source for point in points]
        coverage[resting] = np.maximum(coverage[resting], support[n])
    return Checked(sentences, list(map(Point, points, coverage.tolist())))


class _Texts(NamedTuple):
    terms: Sequence[set[str]]
    vectors: Vectors

    def likeness(self, others: "_Texts") -> Vectors:
        cosines = self.vectors @ others.vectors.T
        return np.asarray(cosines + WORDING * _held(self.terms, others.terms), np.float32)


def _held(these: Sequence[set[str]], those: Sequence[set[str]]) -> Vectors:
    """The share of each of these texts' terms that each of those has."""
    return np.array([[len(a & b) / max(len(a), 1) for b in those] for a in these], np.float32)


def _terms(texts: Sequence[str], thread: Sequence[Message]) -> list[set[str]]:
    spoken = [replace(thread[0], text=text, kind=Kind.MESSAGE) for text in texts]
    return list(map(set, message_terms(spoken, among=thread)))


def _vectors(texts: Sequence[str], thread: Sequence[Message], meanings: Meanings) -> Vectors:
    """Without members' names, which a summary has and its sources lack."""
    names = name_words(thread)

    def nameless(text: str) -> str:
        kept = _WORD.sub(lambda word: "" if word[1].lower() in names else word[0], gist(text))
        return (kept.strip() or text)[:_ENCODED_CHARACTERS]

    return meanings.of_phrases([nameless(text) for text in texts])
