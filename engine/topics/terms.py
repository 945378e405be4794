"""The words that say what each message is about, which catch the jargon that the encoder misses."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from engine.acts.cues import GREETING, LAUGHTER
from engine.answers.phrases import subject_words
from engine.messages import Kind, Message
from engine.text.words import STEM_LETTERS, plain_words

READ_CHARACTERS = 400
Sparse = Any  # scipy's arrays have no types
# English and Russian endings; cutting the rest to a few letters serves most other languages.
_ENDING = re.compile(
    r"(?<=\w{3})(?:ing|e[sd]|ers?|(?<!s)s|e|[ая](?:ми|м|х)|[оеы][вмйх]|[аеиоуыэюяьй]+)$"
)


def without_ending(word: str) -> str:
    return _ENDING.sub("", word)


def stem(word: str) -> str:
    return without_ending(word)[:STEM_LETTERS]


def name_words(messages: Iterable[Message]) -> set[str]:
    return {word for name in {m.name for m in messages} for word in plain_words(name).split()}


def message_words(messages: Sequence[Message], among: Sequence[Message] = ()) -> list[list[str]]:
    """Each message's subject words, without the names of those who speak here or `among`."""
    names = name_words(among or messages)
    texts = (m.text[:READ_CHARACTERS] if m.kind is Kind.MESSAGE else "" for m in messages)
    return [[w for w in subject_words(text) if not (w in names or w.isdigit())] for text in texts]


def message_terms(messages: Sequence[Message], among: Sequence[Message] = ()) -> list[list[str]]:
    """The distinct stems of those words."""
    words = message_words(messages, among)
    stems = {word: stem(word) for word in set(chain(*words))}
    return [list(dict.fromkeys(stems[word] for word in each)) for each in words]


def is_chatter(message: Message) -> bool:
    """A greeting, laughter or a system line, which is on no topic whatever its thread."""
    text = message.text[:200].lower()
    if message.kind is Kind.SYSTEM or LAUGHTER.fullmatch(text):
        return True
    return GREETING.match(text) is not None and not subject_words(message.text)


def term_matrix(documents: Sequence[Sequence[int]]) -> Sparse:
    """TF-IDF, with a unit row for each document that has terms."""
    columns: dict[int, int] = {}
    places = [columns.setdefault(term, len(columns)) for terms in documents for term in terms]
    bounds = np.cumsum([0, *map(len, documents)])
    shape = (len(documents), max(1, len(columns)))
    counts = sparse.csr_array((np.ones(len(places), np.float32), places, bounds), shape)
    counts.sum_duplicates()
    rarity = np.log((1 + shape[0]) / (1 + np.bincount(counts.indices, minlength=shape[1]))) + 1
    counts.data = ((1 + np.log(counts.data)) * rarity[counts.indices]).astype(np.float32)
    lengths = np.sqrt(counts.power(2).sum(axis=1))
    counts.data /= np.repeat(lengths, np.diff(counts.indptr))
    return counts
