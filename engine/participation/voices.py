"""Voices, which are repeated words, and the lexical chains that related voices form."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from engine.participation.talk import Talk
from engine.text.numbered import Rows
from engine.text.synonyms import Encode
from engine.text.vocabulary import Vectors
from engine.topics.terms import Sparse

CHAINED = 120  # the strongest voices, which the full encoder reads
RELATED = 0.7  # the paper's threshold 1, as a cosine
AGREEING = 0.9  # its threshold 2: the share of a chain's words that a new one must be related to


class Voice(NamedTuple):
    word: str  # its commonest form
    rows: Rows  # the messages that have it in any form
    members: int
    strength: float


class Chain(NamedTuple):
    voices: list[Voice]
    rows: Rows

    @property
    def name(self) -> str:
        return ", ".join(voice.word for voice in self.voices[:3])


def stem_uses(talk: Talk) -> tuple[Sparse, Rows]:
    """Whether each message has each stem of a key word, and each stem's commonest word."""
    uses = talk.key_counts.sum(axis=0)
    ranked = np.argsort(-uses, kind="stable")[: np.count_nonzero(uses)]
    _, firsts, stems = np.unique(
        talk.texts.vocabulary.stems[ranked], return_index=True, return_inverse=True
    )
    # Hashes differ from run to run, so stems are numbered by their commonest words.
    numbers = np.argsort(np.argsort(firsts))[stems]
    merging = sparse.csr_array((np.ones(len(ranked)), (ranked, numbers)), (len(uses), len(firsts)))
    return (talk.key_counts @ merging).sign(), ranked[np.sort(firsts)]


def find_voices(talk: Talk, uses: Sparse, forms: Rows) -> list[Voice]:
    """Strongest first. A word grows stronger with each message, and each member who takes it up."""
    columns = uses.tocsc()
    repeats = np.diff(columns.indptr)
    members = (talk.by_member @ uses).sign().sum(axis=0)
    strengths = repeats * (1 + np.log(members))
    ranked = np.argsort(-strengths, kind="stable")
    return [
        Voice(
            talk.words[forms[n]],
            np.sort(columns.indices[columns.indptr[n] : columns.indptr[n + 1]]),
            int(members[n]),
            float(strengths[n]),
        )
        for n in ranked[repeats[ranked] > 1].tolist()
    ]


def find_chains(voices: Sequence[Voice], encode: Encode) -> list[Chain]:
    """Strongest first."""
    strongest = voices[:CHAINED]
    groups = chain_words(encode([voice.word for voice in strongest]))
    groups.sort(key=lambda group: -sum(strongest[n].strength for n in group))
    return [
        Chain(
            [strongest[n] for n in group], np.unique(np.hstack([strongest[n].rows for n in group]))
        )
        for group in groups
    ]


def chain_words(vectors: Vectors) -> list[list[int]]:
    """Appendix 3: each word joins the first chain that it fits, or else starts one."""
    related = vectors @ vectors.T >= RELATED
    chains: list[list[int]] = []
    for word, near in enumerate(related):
        if fitting := next((each for each in chains if near[each].mean() >= AGREEING), None):
            fitting.append(word)
        else:
            chains.append([word])
    return chains
