"""Tells whether two words are one, whatever their endings, accents and alphabets."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy import sparse

from engine.topics.meanings import Vectors
from engine.topics.terms import without_ending

DIFFERENT, SAME = 0.55, 0.85  # the shares of letter triples that two words have in common
# Roughly by sound, since members write a foreign name as they say it.
_CYRILLIC = "a b v g d e j z i i k l m n o p r s t u f h k ch sh sh - i - e u a"
_SOUNDS = str.maketrans(
    {chr(ord("а") + n): sound.strip("-") for n, sound in enumerate(_CYRILLIC.split())}
    | {"і": "i", "є": "e", "c": "k", "q": "k", "w": "v", "x": "ks", "y": "i"}
)
_SILENT = re.compile(r"[\u0300-\u036f]|(.)(?=\1)|d(?=j)")  # accents, and half of a doubled letter


def spelt_alike(words: Sequence[str], keywords: Sequence[str]) -> Vectors:
    """[words, keywords], from 0 for different words to 1 for the same."""
    columns: dict[str, int] = {}
    triples = list(map(_triples, (*words, *keywords)))
    places = [columns.setdefault(triple, len(columns)) for each in triples for triple in each]
    sizes = np.array(list(map(len, triples)))
    has = sparse.csr_array((np.ones(len(places)), places, np.append(0, sizes.cumsum())))
    shared = has[: len(words)] @ has[len(words) :].toarray().T
    dice = 2 * shared / (sizes[: len(words), None] + sizes[len(words) :])
    return np.asarray(np.interp(dice, (DIFFERENT, SAME), (0, 1)), np.float32)


def _triples(word: str) -> set[str]:
    """Only the start of a word is marked, since languages change its end."""
    plain = unicodedata.normalize("NFKD", without_ending(word)).translate(_SOUNDS)
    marked = "^" + without_ending(_SILENT.sub("", plain)).ljust(2)
    return {marked[at : at + 3] for at in range(len(marked) - 2)}
