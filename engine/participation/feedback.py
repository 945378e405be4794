"""Puts the measures of a conversation together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.acts.act import Act
from engine.answers.questions import Question
from engine.links.threads import Placed
from engine.messages import Kind
from engine.participation.centrality import centralities, reply_graph
from engine.participation.collaboration import Overall, Passage, find_passages, judge_overall
from engine.participation.marks import Marks, mark_messages
from engine.participation.pairs import Pair, find_pairs
from engine.participation.scoring import score_members
from engine.participation.surface import surface_measures
from engine.participation.talk import Talk, Values
from engine.participation.voices import Chain, Voice, find_chains, find_voices, stem_uses
from engine.participation.weights import DEFAULT, read_weights
from engine.text.encoder import WIDTH, TokenTable
from engine.text.numbered import Rows
from engine.text.synonyms import Encode
from engine.text.vocabulary import Vectors, tokens_of, word_vectors
from engine.topics.meanings import unit
from engine.topics.topic import Topic

CONCEPTS = 10  # the strongest chains stand for the topics of a room that has set none
KEY_MESSAGES = 3


class Subject(NamedTuple):
    """One of the room's topics."""

    name: str
    words: list[str]
    rows: Rows  # the messages on it


@dataclass(frozen=True)
class Feedback:
    talk: Talk
    questions: Sequence[Question]
    pairs: list[Pair | None]
    voices: list[Voice]
    chains: list[Chain]
    subjects: list[Subject]
    marks: Marks
    measures: dict[str, Values]  # a value for each of `talk.members`
    passages: list[Passage]
    overall: Overall

    @cached_property
    def key_messages(self) -> list[list[int]]:
        """For each member, the rows of their most influential messages that have a key word."""
        chosen: list[list[int]] = [[] for _ in self.talk.members]
        rows = np.flatnonzero(np.diff(self.talk.key_counts.indptr))
        rows = rows[np.argsort(-self.marks.influence[rows], kind="stable")]
        for row, member in zip(rows.tolist(), self.talk.authors[rows].tolist(), strict=True):
            if len(chosen[member]) < KEY_MESSAGES:
                chosen[member].append(row)
        return chosen

    def reweighed(self, weights: Mapping[str, float]) -> "Feedback":
        scores = score_members(self.measures, weights)
        overall = judge_overall(self.talk, self.questions, self.voices, scores)
        return replace(self, measures=self.measures | {"score": scores}, overall=overall)


def give_feedback(
    placed: Sequence[Placed],
    acts: Sequence[Act],
    questions: Sequence[Question],
    table: TokenTable,
    encode: Encode,
    *,
    relations: bool,
    stated: Sequence[Topic] = (),
    assigned: Sequence[str | None] = (),
    weights: str = DEFAULT,
) -> Feedback | None:
    """None if no member speaks. Without `relations`, no graph of members is built.

    With `stated` topics, `assigned` names the topic of each of the `placed` messages.
    """
    talk = Talk.of(placed, acts, table)
    if not talk.messages:
        return None
    uses, forms = stem_uses(talk)
    pairs, voices = find_pairs(talk), find_voices(talk, uses, forms)
    chains = find_chains(voices, encode)
    subjects = _stated(placed, stated, assigned) if stated else _strongest(chains)
    marks = mark_messages(talk, pairs, _keywords(subjects, table))
    measures = _counts(talk, questions, pairs, subjects, marks) | surface_measures(talk)
    if relations:
        for kind, each in {"count": np.ones(len(pairs)), "mark": marks.own}.items():
            found = centralities(reply_graph(talk, each), each.mean() or 1)
            measures |= {f"{name}_by_{kind}": values for name, values in found.items()}
    measures = {"score": score_members(measures, read_weights(weights))} | measures
    overall = judge_overall(talk, questions, voices, measures["score"])
    passages = find_passages(talk, pairs, uses)
    return Feedback(
        talk, questions, pairs, voices, chains, subjects, marks, measures, passages, overall
    )


def _stated(
    placed: Sequence[Placed], stated: Sequence[Topic], assigned: Sequence[str | None]
) -> list[Subject]:
    kinds = (each.message.kind for each in placed)
    names = [name for kind, name in zip(kinds, assigned, strict=True) if kind is Kind.MESSAGE]
    return [
        Subject(name, tokens_of(f"{name} {described}"), np.flatnonzero([n == name for n in names]))
        for name, described in stated
    ]


def _strongest(chains: Sequence[Chain]) -> list[Subject]:
    return [Subject(c.name, [voice.word for voice in c.voices], c.rows) for c in chains[:CONCEPTS]]


def _keywords(subjects: Sequence[Subject], table: TokenTable) -> Vectors:
    sums = [word_vectors(subject.words, table).sum(axis=0) for subject in subjects]
    return unit(np.array(sums, np.float32).reshape(-1, WIDTH))


def _counts(
    talk: Talk,
    questions: Sequence[Question],
    pairs: Sequence[Pair | None],
    subjects: Sequence[Subject],
    marks: Marks,
) -> dict[str, Values]:
    def summed(values: object) -> Values:
        return np.asarray(talk.by_member @ np.asarray(values, float))

    asked = {each.message.id for each in questions}
    answers = {m.id for q in questions for m in q.likely_answers if m.author != q.message.author}
    covered = np.zeros(len(talk.members))
    for subject in subjects:
        covered[talk.authors[subject.rows]] += 100 / len(subjects)
    return {
        "questions": summed([message.id in asked for message in talk.messages]),
        "answers": summed([message.id in answers for message in talk.messages]),
        "adjacency_pairs": summed([pair is not None for pair in pairs]),
        "coverage": covered,
        "marks": summed(marks.own),
        "mean_carried_mark": summed(marks.carried) / talk.by_member.sum(axis=1),
    }
