"""Reads an entry of a room's FAQ, and finds the one that a search is after."""

from collections.abc import Sequence

import numpy as np

from engine.answers.index import unpack
from engine.answers.matching import Answered, Asked
from engine.answers.terms import Rarity, coverage, terms_of
from engine.errors import UserError
from engine.faq import FaqEntry
from engine.i18n import _, number
from engine.text.encoder import TokenTable

MOST_ENTRIES = 100  # in a room
LONGEST_QUESTION, LONGEST_ANSWER = 200, 1000  # characters
_FOUND = 0.6  # a search's cosine with an entry, plus half the share of its terms that the entry has
_WEIGHED = 10  # entries, nearest first, whose words are compared with a search


def as_answered(entry: FaqEntry) -> Answered:
    vectors = unpack(entry.packed)
    return Answered(entry.question, vectors[0], vectors[1:], is_faq=True)


def parse_entry(text: str) -> tuple[str, str]:
    question, _bar, answer = (part.strip() for part in text.partition("|"))
    if not question or not answer:
        raise UserError(_("An entry is a question, then |, then its answer."))
    if len(question) > LONGEST_QUESTION or len(answer) > LONGEST_ANSWER:
        raise UserError(
            _(
                "An entry's question has at most {question} characters, and its answer {answer};"
                " shorten it.",
                question=number(LONGEST_QUESTION),
                answer=number(LONGEST_ANSWER),
            )
        )
    return " ".join(question.split()), answer


def best_entry(query: Asked, entries: Sequence[FaqEntry], table: TokenTable) -> FaqEntry | None:
    """For a search, where a near miss costs less than in a suggestion."""
    if not entries:
        return None
    cosines = np.array([(unpack(entry.packed) @ query.vector).max() for entry in entries])
    terms = terms_of(query.text)
    held = [terms_of(f"{entry.question}\n{entry.answer}") for entry in entries]
    rarity = Rarity.among(held)
    exact = np.array([len({*terms.stems} & {*each.stems}) for each in held])
    scores = {
        at: cosines[at] + coverage(terms, held[at], rarity, table, doubt=0)[0] / 2
        for at in np.argsort(-cosines - exact / (len(terms.stems) or 1))[:_WEIGHED].tolist()
    }
    best = max(scores, key=lambda at: scores[at])
    return entries[best] if scores[best] >= _FOUND else None
