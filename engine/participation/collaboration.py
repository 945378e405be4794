"""Where members work closely together, and how well the whole conversation does."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engine.answers.questions import Question
from engine.participation.pairs import Pair
from engine.participation.talk import Talk, Values
from engine.participation.voices import Voice
from engine.text.numbered import Rows
from engine.topics.terms import Sparse

WINDOW = 8  # messages
PAUSE_SECONDS = 3600  # ends a passage
INTENSE = 0.4  # the least mean of a window; it must also be among the chat's top fifth


class Passage(NamedTuple):
    rows: Rows
    members: int
    intensity: float  # 0 to 1


class Overall(NamedTuple):
    """Each from 0 to 1, or None when there is nothing to judge it by."""

    exchange: float  # the share of messages that answer someone else, or that someone answers
    answered: float | None  # of the questions
    shared: float | None  # of the voices' strength, the share in words that several members use
    balance: float  # the entropy of the members' scores, over the greatest possible

    @property
    def score(self) -> float:
        return 100 * float(np.mean([part for part in self if part is not None]))


def find_passages(talk: Talk, pairs: Sequence[Pair | None], uses: Sparse) -> list[Passage]:
    """The weightiest first. `uses` says which stems each message has."""
    echoes = uses.multiply(uses[talk.parents.clip(0)]).sum(axis=1) > 0
    paired = np.array([pair not in (None, Pair.GREETING) for pair in pairs])
    telling = uses.sum(axis=1).clip(1, 3) / 3
    values = talk.exchanges * telling * (0.5 + 0.25 * echoes + 0.25 * paired)
    sittings = [rows for rows in _sittings(talk) if len(rows) >= WINDOW]
    means = [np.convolve(values[rows], np.ones(WINDOW) / WINDOW, "valid") for rows in sittings]
    least = max(INTENSE, np.quantile(np.hstack(means), 0.8)) if means else INTENSE
    passages = []
    for rows, mean in zip(sittings, means, strict=True):
        inside = np.convolve(mean >= least, np.ones(WINDOW)) > 0
        for start, end in np.flatnonzero(np.diff(inside, prepend=0, append=0)).reshape(-1, 2):
            found = rows[start:end]
            members = len(set(talk.authors[found].tolist()))
            passages.append(Passage(found, members, float(values[found].mean())))
    return sorted(passages, key=lambda each: -each.intensity * len(each.rows) ** 0.5)


def _sittings(talk: Talk) -> list[Rows]:
    """Each lane's messages, cut at the pauses."""
    order = sorted(range(len(talk.messages)), key=lambda row: talk.messages[row].lane)
    cuts = [
        at
        for at, (a, b) in enumerate(pairwise(talk.messages[row] for row in order), 1)
        if a.lane != b.lane or (b.time - a.time).total_seconds() > PAUSE_SECONDS
    ]
    return np.split(np.array(order), cuts)


def judge_overall(
    talk: Talk, questions: Sequence[Question], voices: Sequence[Voice], scores: Values
) -> Overall:
    in_exchange = talk.exchanges.copy()
    in_exchange[talk.parents[talk.exchanges]] = True
    strength = sum(voice.strength for voice in voices)
    chances = scores[scores > 0] / 100
    return Overall(
        float(in_exchange.mean()),
        sum(not each.open for each in questions) / len(questions) if questions else None,
        sum(v.strength for v in voices if v.members > 1) / strength if voices else None,
        float(-chances @ np.log(chances) / np.log(len(scores))) if len(scores) > 1 else 0.0,
    )
