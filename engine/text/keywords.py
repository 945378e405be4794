"""Token-level late interaction: each rare token of one text finds its likeness in another.

A token is kept as the signs of its embedding, so that a cosine is a count of differing bits.
"""

import math

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.text.encoder import WIDTH

KEYWORDS = 16
SIGN_WORDS = WIDTH // 64
# Unrelated tokens differ in about half of their bits, and seldom in fewer than these.
_UNRELATED_BITS = 160


def sign_bits(table: Floats) -> Array:
    return np.packbits(table > 0, axis=1).view(np.uint64)


@compiled
def pick_keywords(signs: Array, weights: Floats, table: Array, ids: Array, slots: Array) -> int:
    """Keep a text's rarest distinct tokens, a column of `signs` each; return how many."""
    count, below = 0, len(ids)
    while count < KEYWORDS:
        rarest = -1
        for slot in slots:  # rows are in the order of their ids
            if rarest < slot < below:
                rarest = slot
        if rarest < 0:
            break
        for word in range(SIGN_WORDS):
            signs[word, count] = table[rarest, word]
        # Never below zero, as it would be for "<s>", the token with id 0.
        weights[count] = max(0.0, math.log(ids[rarest] + 20.0) - 3) / 8
        count, below = count + 1, rarest
    return count


@compiled
def match_keywords(out: Floats, own: Array, signs: Array, weights: Floats) -> None:
    """For each of one text's keywords, 0 to 1: its best match among another's."""
    out[:] = 0
    for other in range(len(weights)):
        a, b, c = signs[0, other], signs[1, other], signs[2, other]
        d, e, f = signs[3, other], signs[4, other], signs[5, other]
        scale = weights[other] / np.float32(_UNRELATED_BITS)
        for k in range(len(out)):
            apart = _ones(own[0, k] ^ a) + _ones(own[1, k] ^ b) + _ones(own[2, k] ^ c)
            apart += _ones(own[3, k] ^ d) + _ones(own[4, k] ^ e) + _ones(own[5, k] ^ f)
            out[k] = max(out[k], np.float32(_UNRELATED_BITS - np.int32(apart)) * scale)


@compiled
def _ones(bits: np.uint64) -> np.uint64:
    # The compiler knows this idiom, and emits the processor's own instruction for it.
    u = np.uint64
    bits -= (bits >> u(1)) & u(0x5555555555555555)
    bits = (bits & u(0x3333333333333333)) + ((bits >> u(2)) & u(0x3333333333333333))
    return (((bits + (bits >> u(4))) & u(0x0F0F0F0F0F0F0F0F)) * u(0x0101010101010101)) >> u(56)
