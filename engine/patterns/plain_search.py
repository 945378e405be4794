"""Finds plain words by wording and by meaning.

Every message is scored by its words, their stems and their synonyms. The full encoder then reads
a shortlist, which `search.py` fetches, since a live room's texts and vectors are in storage.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.answers.phrases import subject_words
from engine.errors import UserError
from engine.i18n import _
from engine.patterns.hits import Hit
from engine.text.numbered import NumberedTexts, Rows
from engine.text.synonyms import Synonyms
from engine.text.vocabulary import Flags, Vectors, fold, tokens_of

MAX_TERMS = 12  # of a longer query, the rarest
WITH_SYNONYMS = 3  # of those terms; each costs the encoder about 40 ms
SHORTLIST, SHORTLIST_WORDS = 40, 900  # for the encoder, which reads a message's first 70 or so
SYNONYM_WORTH, NEARNESS_WORTH, FILLER_WORTH = 0.7, 0.5, 0.15  # of the word itself
BY_WORDING = 0.65  # the share of the query that a message must hold to be found for that alone
BY_MEANING = 0.35  # or its cosine, with a quarter of that share added
BEHIND_BEST = 0.25  # unless another message is better by this much
_SENTENCE_MARKS = set(".,:;!?¿¡()'。，？！")


@dataclass(frozen=True, slots=True)
class Candidates:
    texts: NumberedTexts
    rows: Rows  # the likeliest first
    wording: Vectors  # for each, the share of the query that it holds
    shortlist: list[int]  # the first of the rows
    marked: Flags  # the words to show as matching
    understood: bool  # the encoder knows a word of the query
    ranked: Rows  # all that were searched and say something, the likeliest first
    shares: Vectors  # of the query that each text holds, by row

    def hits(self, texts: Sequence[str], cosines: Vectors, most: int) -> list[Hit]:
        """Best first, given the shortlist's texts and their cosines with the query."""
        meaning = np.zeros(len(self.rows), np.float32)
        if self.understood:
            # The encoder finds "good morning" a little like anything.
            telling = [min(1, (1 + len(subject_words(text))) / 4) for text in texts]
            meaning[: len(texts)] = cosines.clip(0) * telling
        near = meaning + self.wording / 4
        least = max(BY_MEANING, near.max(initial=0) - BEHIND_BEST)
        found = (self.wording >= BY_WORDING) | (near >= least)
        order = np.argsort(-(self.wording + meaning), kind="stable")
        return [self.hit(row) for row in self.rows[order[found[order]]][:most].tolist()]

    def hit(self, row: int) -> Hit:
        tokens = self.texts.tokens[self.texts.bounds[row] : self.texts.bounds[row + 1]]
        return Hit(row, tuple((n, n + 1) for n in np.flatnonzero(self.marked[tokens]).tolist()))


def query_terms(query: str) -> list[str]:
    terms = [term for term in dict.fromkeys(tokens_of(query)) if term not in _SENTENCE_MARKS]
    if not terms:
        raise UserError(_('There is no word to search for; to find a sign, quote it, as in "?".'))
    return terms


def find_candidates(query: str, texts: NumberedTexts, rows: Rows, synonyms: Synonyms) -> Candidates:
    """Among `rows`, which are in the order sent."""
    # Copying the texts into order would take longer than scoring them.
    everything = len(rows) == len(texts)
    chosen, places = (texts, rows) if everything else (texts.take(rows), np.arange(len(rows)))
    vocabulary = texts.vocabulary
    uses = np.bincount(chosen.tokens, minlength=len(vocabulary.ids))
    subjects = set(tokens_of(" ".join(subject_words(fold(query)))))
    weights = {}
    for term in query_terms(query)[: 5 * MAX_TERMS]:
        rarity = np.log(2 + len(rows) / (2 + uses[vocabulary.same_stem(term)].sum()))
        weights[term] = rarity * (1 if term in subjects else FILLER_WORTH)
    terms = sorted(weights, key=lambda term: -weights[term])[:MAX_TERMS]
    wording, likeness = np.zeros((2, len(rows)), np.float32)
    marked = np.zeros(len(vocabulary.ids), bool)
    for rank, (term, near) in enumerate(zip(terms, synonyms.nearness(terms), strict=True)):
        worth = (near * NEARNESS_WORTH).clip(0, NEARNESS_WORTH)
        if rank < WITH_SYNONYMS and (term in subjects or len(terms) == 1):
            worth[synonyms.of(term, near * (uses > 0))] = SYNONYM_WORTH
        worth[vocabulary.same_stem(term)] = 1
        if term in subjects or not subjects:
            marked |= worth > NEARNESS_WORTH
        best = chosen.highest(worth)[places]
        share = weights[term] / sum(weights[each] for each in terms)
        wording += share * best * (best > NEARNESS_WORTH)
        likeness += share * best
    # A long message holds any word by chance. Of equals, the newer comes first.
    lengths = np.diff(chosen.bounds)[places]
    likeness *= 1 - 0.05 * np.log(lengths)
    order = len(rows) - 1 - np.argsort(-likeness[::-1], kind="stable")
    # A message of a word or two is not worth a place on the shortlist.
    order = order[(wording[order] > 0) | (lengths[order] > 4)]
    ranked, shares = rows[order], np.zeros(len(texts), np.float32)
    shares[rows] = wording
    listed = np.count_nonzero(lengths[order[:SHORTLIST]].clip(max=70).cumsum() <= SHORTLIST_WORDS)
    order = order[(np.arange(len(order)) < listed) | (wording[order] >= BY_WORDING)]
    understood = any(map(synonyms.knows, subjects or terms))
    shortlist = rows[order[:listed]].tolist()
    return Candidates(
        texts, rows[order], wording[order], shortlist, marked, understood, ranked, shares
    )
