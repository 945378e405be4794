"""A thread's title: the first words in it that say what it is about. Titles are never stored."""

import re
from collections.abc import Sequence

from bot.views.text import clip, one_line, words_of
from storage.messages import Stored

TITLE_LENGTH = 80
_TELLING = 20  # letters; greetings and "a question:" have fewer in any language tried
_ADDRESS = re.compile(r"https?://(?:www\.)?([^/\s]+)\S*")
_MENTIONS = re.compile(r"^(?:@\S+[\s,:]+)+")
_SENTENCE_END = re.compile(r"(?<=[.!?)。！？])\s+|\n+")


def choose_title(opening: Sequence[Stored]) -> tuple[Stored, str]:
    """Among a thread's first messages: the one that gives the title, and the title."""
    for stored in opening:
        text = _MENTIONS.sub("", stored.message.text[:1000].strip())
        sentences = _SENTENCE_END.split(text)
        for at, sentence in enumerate(sentences):
            if sum(map(str.isalpha, _ADDRESS.sub("", sentence))) >= _TELLING:
                return stored, _shorten(" ".join(sentences[at:]))
    stored = next((each for each in opening if each.message.text.strip()), opening[0])
    return stored, _shorten(words_of(stored.message))


def _shorten(text: str) -> str:
    return clip(one_line(_ADDRESS.sub(r"[\1]", text)), TITLE_LENGTH)
