"""The runs of a thread's words that could be quoted."""

from typing import Any, NamedTuple

import numpy as np

from engine.summaries.network import Numbers
from engine.summaries.thread_words import ThreadWords

LENGTHS = 10  # steps up to the limit, each of which the networks score apart
_SHORTEST_WORD = 4  # characters with its space, on average over a run


class Spans(NamedTuple):
    first: Numbers  # places of words
    last: Numbers
    length: Numbers  # from 0 to `LENGTHS`

    def sums(self, values: Numbers, library: Any = np) -> Numbers:
        """Of a value for each word, over each span."""
        running = library.cumsum(values, 0)
        return running[self.last] - running[self.first] + values[self.first]


def spans_of(thread: ThreadWords, limit: int, starts: Numbers) -> Spans:
    """From each word in `starts` to each end of a sentence that fits, and as far as fits.

    No span runs over into the next paragraph.
    """
    words = thread.columns
    first = np.repeat(np.flatnonzero(starts), limit // _SHORTEST_WORD)
    last = first + np.arange(len(first)) % (limit // _SHORTEST_WORD)
    first, last = first[last < len(starts)], last[last < len(starts)]
    length = words.end[last] - words.start[first]
    # A span that is cut short needs room for its ellipsis.
    fits = (words.paragraph[first] == words.paragraph[last]) & (length < limit + words.closes[last])
    first, last, length = first[fits], last[fits], length[fits]
    kept = words.closes[last] | (first != np.append(first[1:], -1))
    return Spans(first[kept], last[kept], length[kept] * LENGTHS // limit)


def text_of(thread: ThreadWords, first: int, last: int) -> str:
    words = thread.columns
    text: str = thread.paragraphs[words.paragraph[first]][words.start[first] : words.end[last]]
    text = text.replace("\n", " ")
    return text if words.closes[last] else text.rstrip(" .,;:-–—(…") + "…"
