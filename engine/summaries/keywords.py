"""How likely each of a thread's words is to name its subject. It needs no list of stop words."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.compiled import Array
from engine.messages import Message
from engine.summaries.model import BriefModel, chances, fast_vectors, log_odds
from engine.text.encoder import TokenTable
from engine.topics.terms import name_words

READ_CHARACTERS = 600
STEM_LETTERS = 4
VECTOR_SCALE = 0.5  # smaller than the other features, so that training holds its weights down

_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W_\u2e80-\u9fff]{3,}")  # unspaced scripts in pairs
_NOT_WORDS = re.compile(r"```.*?(?:```|\Z)|https?://\S+|@\S+", re.S)

Keywords = dict[str, float]  # a chance for each stem


@dataclass(slots=True)
class _Uses:
    """Of one stem. The first four describe its first use."""

    word: str
    message: int
    words_before: int  # in the thread
    place: int  # in its message
    count: int = 0
    capital: bool = False
    asked: bool = False
    messages: set[int] = field(default_factory=set)
    authors: set[str] = field(default_factory=set)


def stems(text: str) -> set[str]:
    return {word.lower()[:STEM_LETTERS] for word in _words(text)}


def keywords(thread: Sequence[Message], model: BriefModel) -> Keywords:
    found, features = word_features(thread, model.tokens)
    return dict(zip(found, chances(log_odds(features, model.weights.word)).tolist(), strict=True))


def word_features(thread: Sequence[Message], table: TokenTable) -> tuple[list[str], Array]:
    """The thread's distinct stems, and a row for each."""
    uses: dict[str, _Uses] = {}
    worded = total = 0
    for message in thread:
        words, asks = _words(message.text), "?" in message.text
        for place, written in enumerate(words):
            word = written.lower()
            if (use := uses.get(word[:STEM_LETTERS])) is None:
                use = uses[word[:STEM_LETTERS]] = _Uses(word, worded, total + place, place)
            use.count += 1
            use.capital |= place > 0 and written != word
            use.asked |= asks
            use.messages.add(worded)
            use.authors.add(message.author)
        worded, total = worded + bool(words), total + len(words)
    names, words = name_words(thread), [use.word for use in uses.values()]
    rows = [
        (
            math.log(use.count),
            math.log(len(use.messages)),
            len(use.messages) / (worded + 1),
            math.log(len(use.authors)),
            use.message == 0,
            math.log1p(use.message),
            math.log(5 + use.words_before),
            math.log(3 + use.place),
            use.capital,
            use.asked,
            thread[0].author in use.authors,
            use.word in names,
            use.word.isdigit(),
            min(len(use.word), 8) / 4,
            len(use.word) == 3,
            math.log1p(len(tokens)),
            math.log(max(tokens, default=0) + 20) / 3,  # the vocabulary lists rare tokens last
            math.log1p(total),
        )
        for use, tokens in zip(uses.values(), table.tokenizer.tokenize(words), strict=True)
    ]
    counted = np.array(rows, np.float32).reshape(len(rows), 18)
    return list(uses), np.hstack([counted, VECTOR_SCALE * fast_vectors(words, table)])


def _words(text: str) -> list[str]:
    return _WORD.findall(_NOT_WORDS.sub(" ", text[:READ_CHARACTERS]))
