import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from engine.text.kernels import KERNELS, build_trie, kernels, raw_kernels, self_norms

# Few letters make repeats likely; "a" and "ѡ" share a slot in the trie's hash table.
texts = st.text("ab ѡ猫🙂", max_size=60) | st.text(st.characters(min_codepoint=1), max_size=224)


def codes(text):
    return np.array([ord(character) for character in text], np.uint32)


def naive(a, b):
    """Equations 1, 3 and 2 of Masala et al. 2021, summed over each range of lengths."""
    formulas = (lambda x, y: x * y, lambda x, y: x > 0 and y > 0, min)
    values = []
    for formula in formulas:
        for shortest in (1, 3, 5, 7, 9):
            first, second = (
                Counter(
                    t[i : i + n] for n in (shortest, shortest + 1) for i in range(len(t) - n + 1)
                )
                for t in (a, b)
            )
            values.append(sum(formula(first[gram], second[gram]) for gram in first))
    return values


@given(texts, texts)
@example("a" * 224, "a" * 224)
@example("the printer is jammed again", "is the printer jammed")
@example("", "anything")
def test_kernels_equal_the_papers_formulas(a, b):
    raw, normalised, a_norms, b_norms = np.zeros((4, KERNELS), np.float32)
    trie = build_trie(codes(a))
    raw_kernels(raw, trie, codes(b))
    assert raw.tolist() == naive(a, b)

    self_norms(a_norms, codes(a))
    self_norms(b_norms, codes(b))
    kernels(normalised, trie, a_norms, codes(b), b_norms)
    expected = [
        both / math.sqrt(own * other) if both else 0
        for both, own, other in zip(naive(a, b), naive(a, a), naive(b, b), strict=True)
    ]
    assert normalised.tolist() == pytest.approx(expected, abs=1e-5)
