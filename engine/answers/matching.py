"""How likely an earlier question is the one that is being asked again."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.answers.phrases import gist
from engine.answers.terms import Rarity, coverage, terms_of
from engine.compiled import Floats
from engine.text.encoder import TokenTable
from engine.text.words import plain_words

LEAST_COSINE = 0.74  # under this, a question is another one whatever else agrees
RIVAL_COSINE = 0.4  # a rival under this casts no doubt
SAME_QUESTION = 0.8  # two earlier questions this close are one question, and no rivals
# In a room about one subject all questions sound alike, so words must be shared too. Only
# a close paraphrase or a translation is excused.
LEAST_OVERLAP, PARAPHRASE = 0.18, 0.85
SWAP_COSINE = 0.9
# A longer question describes a case of its own, and one with fewer terms leans on its context.
# Either has to come back nearly word for word.
LONGEST_QUESTION, LEAST_TERMS, VERBATIM = 450, 3, 0.9
_ADDRESS = re.compile(r"https?://[^\s?#]*[^\s?#.,)/]")


class Evidence(NamedTuple):
    cosine: float
    overlap: float  # of the two questions' terms
    relevance: float  # the cosine of the new question with the earlier answer
    rival: float  # the cosine of the nearest question about something else


WEIGHTS = Evidence(1.0, 0.5, 0.35, -0.3)
# The weighted sum at which a match has even odds, and how steeply they change from there.
EVEN_ODDS, STEEPNESS = 0.85, 18.0
FAQ_HEAD_START = 0.05  # an admin wrote the entry because that question keeps coming up


class Asked(NamedTuple):
    text: str
    vector: Floats


class Answered(NamedTuple):
    text: str
    vector: Floats
    answers: Floats  # a vector for each line of the answer
    is_faq: bool = False


def chances(
    new: Asked, earlier: Sequence[Answered], rarity: Rarity, table: TokenTable
) -> list[float]:
    """For each of a shortlist of answered questions, the chance that `new` repeats it."""
    return [
        _chance(new, old, evidence)
        for old, evidence in zip(earlier, weigh(new, earlier, rarity, table), strict=True)
    ]


def weigh(
    new: Asked, earlier: Sequence[Answered], rarity: Rarity, table: TokenTable
) -> list[Evidence]:
    if not earlier:
        return []
    vectors, terms = np.stack([old.vector for old in earlier]), terms_of(new.text)
    cosines = vectors @ new.vector
    rivals = np.where(vectors @ vectors.T < SAME_QUESTION, cosines, 0).max(axis=1)
    return [
        Evidence(
            cosine,
            math.sqrt(math.prod(coverage(terms, terms_of(old.text), rarity, table))),
            float((old.answers @ new.vector).max()),
            max(rival, RIVAL_COSINE),
        )
        for old, cosine, rival in zip(earlier, cosines.tolist(), rivals.tolist(), strict=True)
    ]


def _chance(new: Asked, old: Answered, evidence: Evidence) -> float:
    if evidence.cosine < least_cosine(new.text, old.is_faq):
        return 0.0
    if evidence.overlap < LEAST_OVERLAP and evidence.cosine < PARAPHRASE:
        return 0.0
    if differ(new.text, old.text, evidence.cosine):
        return 0.0
    score = float(np.dot(WEIGHTS, evidence)) + FAQ_HEAD_START * old.is_faq
    return 1 / (1 + math.exp(STEEPNESS * (EVEN_ODDS - score)))


def least_cosine(question: str, is_faq: bool = False) -> float:
    """With an earlier question, under which this one cannot be a repeat of it."""
    brief = len(terms_of(question).words) < LEAST_TERMS and not is_faq
    if brief or len(gist(question)) > LONGEST_QUESTION:
        return VERBATIM
    return LEAST_COSINE - FAQ_HEAD_START * is_faq


def differ(one: str, other: str, cosine: float) -> bool:
    """The encoder hardly notices "error 404" for "error 500", or "on Linux" for "on Windows"."""
    addresses = [set(_ADDRESS.findall(text)) for text in (one, other)]
    if all(addresses) and not set.intersection(*addresses):
        return True  # each asks about a page of its own
    ours, theirs = (dict(zip(*terms_of(text)[::-1], strict=True)) for text in (one, other))
    only_ours = [word for stem, word in ours.items() if stem not in theirs]
    only_theirs = [word for stem, word in theirs.items() if stem not in ours]
    if _is_figure(only_ours) and _is_figure(only_theirs):
        return True
    words, others = (set(plain_words(gist(text)).split()) for text in (one, other))
    one_swap = len(words - others) == len(others - words) == len(only_ours) == 1
    return one_swap and cosine < SWAP_COSINE


def _is_figure(difference: Sequence[str]) -> bool:
    """Long reports differ in many figures, such as dates, which are beside the point."""
    return len(difference) <= 3 and any(c.isdigit() for word in difference for c in word)
