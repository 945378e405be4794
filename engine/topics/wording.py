"""Fast vectors, the means of token embeddings. They know jargon that sentence vectors blur."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from engine.text.encoder import TokenTable
from engine.text.languages import stop_words
from engine.topics.meanings import Vectors, unit

LANGUAGES = "en ru uk es pt de fr pl sk cs hr id it nl tr".split()  # noqa: SIM905


def fast_vectors(texts: Sequence[str], table: TokenTable) -> Vectors:
    """Unit rows that leave out the language, or a text would be like any other in its language."""
    vectors, languages = _token_means(texts, table), _language_axes(table)
    return unit(vectors - vectors @ languages @ languages.T)


@lru_cache(maxsize=256)
def constant_fast_vectors(texts: tuple[str, ...], table: TokenTable) -> Vectors:
    """Remembered for later analyses, so never for members' words."""
    return fast_vectors(texts, table)


def _token_means(texts: Sequence[str], table: TokenTable) -> Vectors:
    tokens = table.look_up([text.lower() for text in texts])
    # Rarer tokens have higher ids.
    weights = (np.log(tokens.ids[tokens.slots] + 20, dtype=np.float32) - 5).clip(0.1)
    shape = (len(texts), len(tokens.ids))
    return unit(sparse.csr_array((weights, tokens.slots, tokens.bounds), shape) @ tokens.table)


@lru_cache(maxsize=2)
def _language_axes(table: TokenTable) -> Vectors:
    """A language's stop words have little in common but the language."""
    means = [_token_means(sorted(stop_words([each])), table).mean(axis=0) for each in LANGUAGES]
    return np.asarray(np.linalg.qr(np.transpose(means))[0], np.float32)
