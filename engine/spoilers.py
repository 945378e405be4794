"""Words that their author hid until a reader taps them.

A message's text holds a placeholder for each spoiler, and the hidden words travel apart. Code that
reads only the text, to analyse, cut or show it, therefore cannot give them away.

A reader of a platform's format wraps each spoiler with `mark`, then calls `conceal` on the whole.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from engine.i18n import N_

# Translators: stands in for words that their author hid.
LABEL = N_("[spoiler]")

# A placeholder is a block, then an invisible character (a variation selector) that says which
# spoiler it stands for. So any excerpt of a text still names the right ones.
_BLOCK, _FIRST_SELECTOR, MAX_SPOILERS = "█", 0xE0100, 240
_PLACEHOLDER = re.compile(f"{_BLOCK}([\U000e0100-\U000e01ef])")
# Unicode keeps these two characters for a program's own use.
_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKED = re.compile(f"{_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
# Discord reads from left to right, and bars are no marks in code or after a backslash.
_DISCORD = re.compile(r"\\.|```.+?```|``.+?``|`[^`]+`|\|\|(?P<words>.+?)\|\||(?P<odd>\|\|)", re.S)


class Concealed(NamedTuple):
    text: str
    spoilers: tuple[str, ...] = ()


def mark(words: str) -> str:
    """The words as one spoiler, which takes in any spoilers among them."""
    return f"{_OPEN}{_unmarked(words)}{_CLOSE}" if words.strip() else words


def mark_ranges(text: str, ranges: Iterable[tuple[int, int]]) -> str:
    """Each range is a start and an end, in characters. They may overlap."""
    marked, at = [], 0
    for start, end in sorted(ranges):
        if end > max(at, start):
            marked += [text[at:start], mark(text[max(at, start) : end])]
            at = end
    return "".join(marked) + text[at:]


def mark_bars(text: str) -> str:
    """Discord's `||words||`."""
    if text.count("||") < 2:
        return text
    bars = [found for found in _DISCORD.finditer(text) if found.lastgroup]
    if bars and bars[0]["words"] and bars[-1]["odd"]:
        # With a mark left over, nothing tells which two were meant as a pair.
        start, end = bars[0].start(), bars[-1].end()
        return text[:start] + mark(text[start + 2 : end - 2]) + text[end:]
    return _DISCORD.sub(lambda found: mark(found["words"]) if found["words"] else found[0], text)


def conceal(marked: str) -> Concealed:
    if _OPEN not in marked:
        return Concealed(marked)
    # JSON can spell half of a surrogate pair, which nothing downstream could encode.
    marked = marked.encode(errors="replace").decode()
    # Spoilers that touch are one, and only this function may write a placeholder.
    parts = _MARKED.split(_PLACEHOLDER.sub(_BLOCK, marked).replace(_CLOSE + _OPEN, ""))
    if len(parts) > 2 * MAX_SPOILERS + 1:
        last = slice(2 * MAX_SPOILERS - 1, -1)
        parts[last] = ["".join(parts[last])]
    spoilers = tuple(parts[1::2])
    parts[1::2] = [_BLOCK + chr(_FIRST_SELECTOR + n) for n in range(len(spoilers))]
    return Concealed("".join(parts), spoilers)


def labelled(text: str) -> str:
    """For where nothing can be tapped, such as a title or a terminal."""
    return _PLACEHOLDER.sub(LABEL, text)


def uncover(text: str, spoilers: Sequence[str]) -> list[str]:
    """A text, or an excerpt of it, as open and hidden words by turns. Both ends are open."""
    parts = _PLACEHOLDER.split(text)
    numbers = [ord(selector) - _FIRST_SELECTOR for selector in parts[1::2]]
    parts[1::2] = [spoilers[n] if n < len(spoilers) else LABEL for n in numbers]
    return parts


def _unmarked(text: str) -> str:
    return text.replace(_OPEN, "").replace(_CLOSE, "")
