"""Which language a room is written in, by Chromium's detector CLD2."""

import re
from collections import Counter
from collections.abc import Iterable

import pycld2

from engine.acts.sentences import prose

LEAST_WORDS = 25  # in one language, before a room counts as speaking it
LEAD = 2.0  # how many times more of another language it takes to replace the room's
_MOST_WORDS = 15  # of one message, so that a pasted article counts as one remark

# Paths, identifiers and addresses look English in any room.
_TECHNICAL = re.compile(r"[/\\_=<>{}]|\w\.\w")
_WORD = re.compile(r"[^\W\d_]+")


def language_of(texts: Iterable[str], so_far: str = "") -> str:
    """An ISO 639 code. It stays `so_far` unless another language clearly leads."""
    words = _words_by_language(texts)
    for language, count in words.most_common(1):
        if count >= LEAST_WORDS and count >= LEAD * words[so_far]:
            return language
    return so_far


def _words_by_language(texts: Iterable[str]) -> Counter[str]:
    found: Counter[str] = Counter()
    for text in texts:
        plain = " ".join(each for each in prose(text).split() if not _TECHNICAL.search(each))
        words = _WORD.findall(plain)  # also because CLD2 refuses control characters
        reliable, _, ((_, language, *_), *_) = pycld2.detect(" ".join(words), isPlainText=True)
        if reliable:
            found[language] += min(len(words), _MOST_WORDS)
    return found
