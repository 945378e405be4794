"""Cuts a message into the sentences that the tagger reads."""

import re

from engine.acts.cues import PREAMBLE

MAX_CHARACTERS = 1000
MAX_SENTENCES = 8
# Code, addresses, mentions and quoted lines are not the author's own sentences.
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\bhttps?://\S+|@\S+|^>[^\n]*", re.S | re.M)
_SENTENCE_END = re.compile(r"(?<=[.!?؟])\s+|(?<=[。！？])|\n")


def prose(text: str) -> str:
    """The author's own words, in lower case. Of a long text, its two ends."""
    text = _NOT_PROSE.sub(" ", text).lower().replace("’", "'")
    half = MAX_CHARACTERS // 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]}\n{text[-half:]}"


def sentences(text: str) -> list[str]:
    parts = [part.strip() for part in _SENTENCE_END.split(prose(text)) if part.strip()]
    half = MAX_SENTENCES // 2
    return parts if len(parts) <= MAX_SENTENCES else parts[:half] + parts[-half:]


def without_preamble(sentence: str) -> str:
    return PREAMBLE.sub("", sentence, count=1)
