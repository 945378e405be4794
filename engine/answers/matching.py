"""How likely an earlier question is the one that is being asked again."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.answers.phrases import gist, subject_words
from engine.text import kernels
from engine.text.words import STEM_LETTERS, plain_words

LEAST_COSINE = 0.65  # under this, a question is another one whatever else agrees
RIVAL_COSINE = 0.4  # a rival under this casts no doubt
SAME_QUESTION = 0.8  # two earlier questions this close are one question, and no rivals
SWAP_COSINE = 0.9
_KERNEL = kernels.RANGES + 1  # presence of 3- and 4-grams
_KERNEL_CHARACTERS = 400


class Evidence(NamedTuple):
    cosine: float
    kernel: float
    rare_words: float  # how much of the earlier question's subject comes back
    rival: float  # the cosine of the nearest question about something else


# A logistic fit on StackFAQ, as `benchmarks/answers.py --fit` prints it.
WEIGHTS, BIAS = Evidence(18.0, 2.8, 2.2, -9.9), -8.1


class Asked(NamedTuple):
    text: str
    vector: NDArray[np.float32]


def chances(new: Asked, earlier: Sequence[Asked]) -> list[float]:
    """For each of a shortlist of answered questions, the chance that `new` repeats it."""
    return [
        0.0
        if only_sound_alike(new.text, old.text, found.cosine)
        else 1 / (1 + math.exp(-BIAS - float(np.dot(WEIGHTS, found))))
        for old, found in zip(earlier, weigh(new, earlier), strict=True)
    ]


def weigh(new: Asked, earlier: Sequence[Asked]) -> list[Evidence]:
    vectors = np.stack([old.vector for old in earlier])
    cosines = vectors @ new.vector
    rivals = np.where(vectors @ vectors.T < SAME_QUESTION, cosines, 0).max(axis=1)
    texts = [old.text for old in earlier]
    columns = (
        cosines.tolist(),
        _kernels(new.text, texts),
        _rare_words(new.text, texts),
        np.maximum(rivals, RIVAL_COSINE).tolist(),
    )
    return [Evidence(*row) for row in zip(*columns, strict=True)]


def only_sound_alike(one: str, other: str, cosine: float) -> bool:
    """The encoder hardly notices "error 404" for "error 500", or "on Linux" for "on Windows"."""
    ours, theirs = _stems(one), _stems(other)
    only_ours, only_theirs = ours - theirs, theirs - ours
    if not ours & theirs:
        # Slang and chatter all sound alike to it. Only a translation has this excuse.
        return cosine < SWAP_COSINE and one.isascii() == other.isascii()
    if _has_figure(only_ours) and _has_figure(only_theirs):
        return True
    words, others = (set(plain_words(gist(text)).split()) for text in (one, other))
    one_swap = len(words - others) == len(others - words) == len(only_ours) == 1
    return one_swap and cosine < SWAP_COSINE


def _has_figure(stems: set[str]) -> bool:
    return any(letter.isdigit() for stem in stems for letter in stem)


def _stems(text: str) -> set[str]:
    words = subject_words(text)
    return {
        word.removesuffix("s")[: STEM_LETTERS - 1] if word.isalpha() else word for word in words
    }


def _rare_words(new: str, earlier: Sequence[str]) -> list[float]:
    """A word is rare if few of the shortlist have it: what they all share tells none apart."""
    ours, theirs = _stems(new), [_stems(text) for text in earlier]
    counts = Counter(stem for stems in theirs for stem in stems)
    return [
        math.fsum(1 / counts[stem] for stem in stems & ours)
        / (math.fsum(1 / counts[stem] for stem in stems) or 1)
        for stems in theirs
    ]


def _kernels(new: str, earlier: Sequence[str]) -> list[float]:
    letters, norms = _spelled(new)
    trie, out = kernels.build_trie(letters), np.empty(kernels.KERNELS, np.float32)
    scores = []
    for text in earlier:
        kernels.kernels(out, trie, norms, *_spelled(text))
        scores.append(float(out[_KERNEL]))
    return scores


def _spelled(text: str) -> tuple[NDArray[np.uint32], NDArray[np.float32]]:
    words = plain_words(gist(text))[:_KERNEL_CHARACTERS] or " "
    letters = np.fromiter(map(ord, words), np.uint32)
    norms = np.empty(kernels.KERNELS, np.float32)
    kernels.self_norms(norms, letters)
    return letters, norms
