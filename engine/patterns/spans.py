"""Sets of matches, as one 64-bit number for each token: bit `n` means "n tokens from here".

Every operator is then a fixed number of array operations, so no pattern can backtrack.
"""

import numpy as np
from numpy.typing import NDArray

from engine.text.numbered import NumberedTexts

Spans = NDArray[np.uint64]
LONGEST = 63  # tokens in a match
_ONE = np.uint64(1)


def single(matching: NDArray[np.bool_]) -> Spans:
    return matching.astype(np.uint64) << _ONE


def anything(texts: NumberedTexts) -> Spans:
    """Every length, from none to the end of the text."""
    left = texts.bounds[texts.owners + 1] - 1 - np.arange(len(texts.tokens))
    return np.asarray(~np.uint64(0) >> (LONGEST - left.clip(max=LONGEST)).astype(np.uint64))


def followed(left: Spans, right: Spans) -> Spans:
    joined = np.zeros_like(left)
    starts, middles = np.flatnonzero(left), np.flatnonzero(right)
    for length in lengths_of(int(np.bitwise_or.reduce(left))):
        shift = np.uint64(length)
        starts = starts[left[starts] >> shift != 0]
        # Work from whichever side has fewer matches.
        at = starts if len(starts) < len(middles) else middles[middles >= length] - length
        at = at[left[at] >> shift & _ONE != 0]
        joined[at] |= right[at + length] << shift
    return joined


def without_empty(spans: Spans) -> Spans:
    return spans & ~_ONE


def lengths_of(bits: int) -> list[int]:
    return [length for length in range(bits.bit_length()) if bits >> length & 1]
