"""A text reduced to its words, and the names and stems in it."""

import re

from engine.compiled import Array, compiled

_WORD = re.compile(r"[^\W_]+")
_SPACE = ord(" ")
_UNSPACED_SCRIPTS = 0x2E80  # from here on, Chinese and Japanese: any character may start a name
STEM_LETTERS = 5

# How clearly a text names someone, from weakest to strongest.
UNNAMED, PARTLY, PARTLY_FIRST, FULLY, FULLY_FIRST = range(5)


def plain_words(text: str) -> str:
    """Lower case, with one space between words and no punctuation."""
    return " ".join(_WORD.findall(text.lower()))


@compiled
def naming(text: Array, name: Array) -> int:
    """How clearly the text names someone, also by a shortened or decorated name."""
    best = UNNAMED
    if len(name) == 0:
        return best
    for start in range(len(text)):
        if text[start] != name[0] or not _is_break(text, start - 1):
            continue
        n = 1
        while n < len(name) and start + n < len(text) and text[start + n] == name[n]:
            n += 1
        whole_word = _is_break(text, start + n) or _is_break(text, start + n - 1)
        first = start == 0
        if n == len(name) and whole_word:
            best = max(best, FULLY + first)
        elif n >= 5 - first or (n >= 4 - first and (whole_word or n == len(name))):
            best = max(best, PARTLY + first)
    return best


@compiled
def _is_break(text: Array, at: int) -> bool:
    return bool(at < 0 or at >= len(text) or text[at] == _SPACE or text[at] >= _UNSPACED_SCRIPTS)


@compiled
def hash_stems(out: Array, text: Array) -> int:
    """Hash each distinct word's opening, a crude stem for any language; return how many.

    A hash's lowest three bits are the stem's length.
    """
    count = length = stem = 0
    for at in range(len(text) + 1):
        if at < len(text) and text[at] != _SPACE:
            if length < STEM_LETTERS:
                stem = (stem * 1_000_003 + text[at]) % 2_147_483_647
            length += 1
            continue
        known = length < 2
        stem = stem % (1 << 28) * 8 + min(length, STEM_LETTERS)
        for earlier in range(count):
            known |= out[earlier] == stem
        if not known and count < len(out):
            out[count] = stem
            count += 1
        length = stem = 0
    return count
