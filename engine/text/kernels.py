"""The 15 string kernels of Masala et al. 2021, computed exactly.

One text's n-grams go into a trie. Every other text is walked through it, and each walk ends at
the first n-gram that the two do not share, which is usually the second or third.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats, compiled

LONGEST = 10
RANGES = 5  # n-grams of 1-2, 3-4, 5-6, 7-8 and 9-10 characters
KERNELS = 3 * RANGES  # spectrum, then presence, then intersection, each over the five ranges
_LETTER_SLOTS = 1024  # more than a text has characters


class Trie(NamedTuple):
    letters: Array  # a hash table of the text's characters
    columns: Array  # each one's column in `children`; 0 for any other character
    children: Array  # node by column; 0 where no n-gram goes on that way
    counts: Array  # how often each node's n-gram occurs


@compiled
def _slot(letters: Array, character: int) -> int:
    slot = character % _LETTER_SLOTS
    while letters[slot] != 0 and letters[slot] != character:
        slot = (slot + 1) % _LETTER_SLOTS
    return slot


@compiled
def build_trie(text: Array) -> Trie:
    letters, columns = np.zeros(_LETTER_SLOTS, np.uint32), np.zeros(_LETTER_SLOTS, np.uint16)
    spelled = np.empty(len(text), np.uint16)
    width = 1
    for at in range(len(text)):
        slot = _slot(letters, text[at])
        if letters[slot] == 0:
            letters[slot], columns[slot] = text[at], width
            width += 1
        spelled[at] = columns[slot]
    children = np.zeros((len(text) * LONGEST + 1, width), np.uint16)
    counts = np.zeros(len(children), np.uint16)
    nodes = 1
    for start in range(len(text)):
        node = 0
        for at in range(start, min(start + LONGEST, len(text))):
            if children[node, spelled[at]] == 0:
                children[node, spelled[at]] = nodes
                nodes += 1
            node = children[node, spelled[at]]
            counts[node] += 1
    return Trie(letters, columns, children, counts[:nodes])


@compiled
def raw_kernels(out: Floats, trie: Trie, text: Array) -> None:
    """Equations 1 to 3 of the paper, between the trie's text and this one."""
    letters, columns, children, counts = trie
    met = np.zeros(len(counts), np.uint16)
    spelled = np.empty(len(text), np.uint16)
    # The walks that are still going advance together, which spares the processor from guessing
    # where each one ends.
    places, nodes = np.empty(len(text), np.uint16), np.zeros(len(text), np.uint16)
    for at in range(len(text)):
        spelled[at] = columns[_slot(letters, text[at])]
        places[at] = at
    out[:] = 0
    walks = len(text)
    for depth in range(LONGEST):
        going = 0
        for walk in range(walks):
            place = places[walk]
            node = children[nodes[walk], spelled[place]]
            nodes[going], places[going] = node, place + 1
            going += node != 0
        spectrum = presence = intersection = 0
        for walk in range(going):
            node = nodes[walk]
            spectrum += counts[node]
            presence += met[node] == 0
            intersection += met[node] < counts[node]
            met[node] += 1
        out[depth // 2] += spectrum
        out[RANGES + depth // 2] += presence
        out[2 * RANGES + depth // 2] += intersection
        walks = going - (going > 0 and places[going - 1] == len(text))
        if walks == 0:
            break


@compiled
def self_norms(out: Floats, text: Array) -> None:
    """1 / sqrt(k(text, text)) for each kernel; 0 where the text is too short to have one."""
    raw_kernels(out, build_trie(text), text)
    for k in range(KERNELS):
        out[k] = 1 / math.sqrt(out[k]) if out[k] > 0 else 0


@compiled
def kernels(out: Floats, trie: Trie, trie_norms: Floats, text: Array, text_norms: Floats) -> None:
    raw_kernels(out, trie, text)
    for k in range(KERNELS):
        out[k] *= trie_norms[k] * text_norms[k]
