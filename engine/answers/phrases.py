"""A text without its filler: its gist, and the words that name its subject."""

import re

from engine.acts.cues import THANKS
from engine.acts.sentences import MAX_CHARACTERS, without_preamble
from engine.text.filler import FILLER

_ADDRESS = re.compile(r"\bhttps?://\S+|(?<!\S)@\S+")
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W_\u2e80-\u9fff]+(?:'[^\W_]+)?")


def gist(text: str) -> str:
    """A text without its greeting, mentions and addresses, which only blur its meaning."""
    return without_preamble(" ".join(_ADDRESS.sub(" ", text[:MAX_CHARACTERS]).split()))


def subject_words(text: str) -> list[str]:
    """The distinct words that say what a text is about. Unspaced scripts are cut into pairs."""
    words = dict.fromkeys(_WORD.findall(THANKS.sub(" ", gist(text).lower().replace("’", "'"))))
    return [word for word in words if _is_long(word) and not FILLER.fullmatch(word)]


def _is_long(word: str) -> bool:
    return len(word) > 2 or word >= "\u2e80" or not word.isalpha()
