"""A thread's own words in a row, each with the features that the networks read."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from engine.acts.cues import GREETING, QUESTION_MARK
from engine.compiled import Array
from engine.messages import Message
from engine.summaries.model import fast_vectors
from engine.summaries.network import Inputs
from engine.summaries.passages import MACHINERY, READ_CHARACTERS, own_paragraphs, split_sentences
from engine.text.encoder import TokenTable
from engine.text.filler import FILLER, NO_NAME
from engine.topics.terms import name_words

STEM_LETTERS = 4
LONG_MESSAGES, LONG_WORDS, SHORT_WORDS = 3, 200, 70  # the first messages are read further

_UNSPACED = r"\u2e80-\u9fff"  # these scripts are read in pairs of characters
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}[，、。！？：]?|[^\s{_UNSPACED}]{{1,40}}")
_LETTERS = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W_{_UNSPACED}]{{3,}}")
_NOT_WORDS = re.compile(r"https?://\S+|@\S+")
_PUNCTUATION = re.compile(r"^\W+|\W+$")


class Columns(NamedTuple):
    """Each has an entry for every word."""

    text: Array  # as written, with its punctuation
    message: Array  # its place in the thread
    paragraph: Array
    start: Array  # in its paragraph
    end: Array
    sentence: Array  # its place in the message
    opens: Array  # its sentence
    closes: Array
    asks: Array  # its sentence does


class ThreadWords(NamedTuple):
    paragraphs: list[str]
    columns: Columns
    stems: Sequence[str]  # empty for a short word, a mention or a link
    inputs: Inputs


def stems(text: str) -> set[str]:
    return {word[:STEM_LETTERS] for word in _LETTERS.findall(_NOT_WORDS.sub(" ", text.lower()))}


def read_words(thread: Sequence[Message], table: TokenTable) -> ThreadWords | None:
    """None if the messages have no words of their own."""
    paragraphs: list[str] = []
    found: list[tuple[object, ...]] = []
    worded = 0
    for at, message in enumerate(thread):
        own, before = own_paragraphs(message.text), len(found)
        most = LONG_WORDS if worded < LONG_MESSAGES else SHORT_WORDS
        found += islice(_words_of(own, at, len(paragraphs)), most)
        paragraphs += own
        worded += len(found) - before > 3
    if not found:
        return None
    texts, *numbers = zip(*found, strict=True)
    words = Columns(np.array(texts, object), *map(np.array, numbers))
    spellings = {each: _spelling(each) for each in set(texts)}
    bare, own_stems, forms = zip(*map(spellings.__getitem__, texts), strict=True)
    rows = {word: row for row, word in enumerate(dict.fromkeys(bare))}
    slots, form = np.array([rows[word] for word in bare]), np.array(forms, np.float32)
    vectors, names = fast_vectors(list(rows), table), name_words(thread)
    of_rows = [
        # The vocabulary lists rare tokens last.
        (word in names, math.log1p(len(ids)), math.log(max(ids, default=0) + 20))
        for word, ids in zip(rows, table.tokenizer.tokenize(list(rows)), strict=True)
    ]
    places = np.unique(words.message, return_inverse=True)[1]
    features = [
        form,
        np.array(of_rows)[slots],
        *(words.opens, words.closes, words.asks, places == 0),
        *np.log1p([words.sentence, words.start / 20, places, np.arange(len(texts)) / 5]),
        np.array([_message_features(thread, at) for at in range(len(thread))])[words.message],
        _usage(own_stems, words, thread),
        _likeness(vectors, slots, places, form[:, 0]),
    ]
    members = (places == np.arange(places[-1] + 1)[:, None]).astype(np.float32)
    averaging = members / members.sum(axis=1, keepdims=True)
    inputs = Inputs(np.column_stack(features).astype(np.float32), vectors, slots, places, averaging)
    return ThreadWords(paragraphs, words, own_stems, inputs)


def _words_of(paragraphs: Sequence[str], message: int, first: int) -> Iterator[tuple[object, ...]]:
    """The rows of `Columns`."""
    sentence = 0
    for at, paragraph in enumerate(paragraphs, first):
        for start, end in split_sentences(paragraph):
            asks = QUESTION_MARK.search(paragraph, start, end) is not None
            for word in _WORD.finditer(paragraph, start, end):
                left, right = word.span()
                yield word[0], message, at, left, right, sentence, left == start, right == end, asks
            sentence += 1


def _spelling(written: str) -> tuple[str, str, tuple[float, ...]]:
    """A word in lower case without punctuation, its stem, and what its form tells."""
    core = _PUNCTUATION.sub("", written)
    bare, points = core.lower(), written[0] in "@["
    runs = [] if points else _LETTERS.findall(bare)
    filler = FILLER.fullmatch(bare.replace("’", "'")) is not None
    form = (
        bool(runs) and not filler,
        filler,
        NO_NAME.fullmatch(bare) is not None,
        core[:1].isupper(),
        core[1:] != bare[1:],
        any(map(str.isdigit, core)),
        len(runs) > 1,
        min(len(core), 10),
        MACHINERY.search(written) is not None,
        written[0] == "@",
        written[0] == "[",
        written[0] == "(",
        written[0] in "\"“«`'*",
        written[-1] in ",，、",
        written[-1] in ":;-–—",
        written[-1] == ")",
        written[-1] in "\"”»`'*",
        written[-1] in ".!。！",
        written[-1] in "?？؟",
    )
    return "" if points else bare, runs[0][:STEM_LETTERS] if runs else "", form


def _message_features(thread: Sequence[Message], at: int) -> tuple[float, ...]:
    message, later = thread[at], thread[at + 1 :]
    pause = (message.time - thread[at - 1].time).total_seconds() if at else 7200
    answered = any(each.reply_to == message.id for each in later) or any(
        f"@{message.name}" in each.text or message.author in each.mentions for each in later[:3]
    )
    return (
        math.log(len(thread)),
        math.log1p(len(later)),
        math.log(60 + min(max(0, pause), 86_400)),
        math.log(10 + min(len(message.text), READ_CHARACTERS)),
        message.author == thread[0].author,
        at > 0 and message.author == thread[at - 1].author,
        message.reply_to is not None or message.text.startswith("@"),
        GREETING.match(message.text[:50].lower()) is not None,
        answered,
    )


def _usage(own: Sequence[str], words: Columns, thread: Sequence[Message]) -> Array:
    """How often, how early and by whom each word's stem is used, and whether this is the first."""
    uses = defaultdict(list)
    for at, stem in enumerate(own):
        uses[stem].append(at)
    of_word, asks, rows = words.message.tolist(), words.asks.tolist(), {}
    for stem, places in uses.items():
        messages = {of_word[at] for at in places}
        authors = {thread[at].author for at in messages}
        rows[stem] = (
            math.log(len(places)),
            math.log(len(messages)),
            len(messages) / (len(thread) + 1),
            math.log(len(authors)),
            math.log1p(places[0] / 5),
            thread[0].author in authors,
            any(asks[at] for at in places),
        )
    found = np.array([(*rows[stem], uses[stem][0] == at) for at, stem in enumerate(own)])
    return np.asarray(found * np.array([*map(bool, own)])[:, None])


def _likeness(vectors: Array, slots: Array, places: Array, telling: Array) -> Array:
    """How near each word, and its message, is in meaning to the thread's other messages."""
    counts = np.zeros((places[-1] + 1, len(vectors)), np.float32)
    counts[places, slots] = telling
    own = counts @ vectors
    others = _unit(own.sum(axis=0) - own)
    near = (others @ vectors.T)[places, slots], (_unit(own) * others).sum(axis=1)[places]
    return np.asarray(3 * np.column_stack(near))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-3))
