"""A part of a search index as bytes, from which it is restored without reading any text."""

from collections.abc import Sequence

import numpy as np
from safetensors.numpy import load, save
from scipy.sparse import csr_array

from engine.patterns.entry import Entry
from engine.patterns.index import FACTS, SearchIndex, Segment
from engine.text.encoder import TokenTable
from engine.text.numbered import Part
from engine.text.vocabulary import PIECES

_APART = " "  # between words, none of which holds one


def pack_segment(entries: Sequence[Entry], table: TokenTable) -> bytes:
    index = SearchIndex().plus(entries, table)
    words, pieces = index.texts.vocabulary.ids, index.texts.vocabulary.pieces
    return save(
        {
            "facts": index.facts.view(np.uint8),
            "words": np.frombuffer(_APART.join(words).encode(), np.uint8),
            "tokens": index.texts.tokens.astype(np.min_scalar_type(len(words))),
            "weights": pieces.data,
            "pieces": pieces.indices.astype(np.int32),
            "bounds": pieces.indptr.astype(np.int32),
        }
    )


def unpack_segment(content: bytes) -> Segment:
    arrays = load(content)
    words = arrays["words"].tobytes().decode().split(_APART)
    pieces = csr_array(
        (arrays["weights"], arrays["pieces"], arrays["bounds"]), (len(words), PIECES)
    )
    return Segment(Part(words, pieces, arrays["tokens"]), arrays["facts"].view(FACTS))
