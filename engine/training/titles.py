"""Trains the title network, on subjects, passages and grades that a language model labelled."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from engine.compiled import Array
from engine.messages import Message
from engine.summaries.measures import title_stems
from engine.summaries.network import Inputs, Layers
from engine.summaries.spans import LENGTHS, Spans
from engine.summaries.thread_words import read_words
from engine.summaries.title_scores import KEY, WORD_SCORES, SpanOdds, counted_words, span_odds
from engine.summaries.title_starts import clause_starts
from engine.summaries.titles import TITLE_MESSAGES, title_messages, title_spans
from engine.text.encoder import TokenTable
from engine.training.brief import Lesson
from engine.training.labelled_threads import LinkedRoom, Row, labelled_threads, passage_of
from engine.training.passage_network import as_tensors, near_miss_loss, overlaps, train_network

LABELS = Path(__file__).with_name("title_labels.tsv")
BEST_GRADE = 3
# Of those losses, beside that of the labelled passage.
KEY_WEIGHT, NAMING_WEIGHT, GRADE_WEIGHT = 1.5, 2.0, 2.0
UNTITLED_WEIGHT = 0.15  # of a word in small talk, which might name a subject elsewhere
LEAST_OVERLAP = 0.5  # or no span stands for a labelled passage
UNCOUNTED = -20.0  # log odds


class Passage(NamedTuple):
    message: int  # its place in the thread
    text: str
    grade: float | None = None  # from 0 to 1; None for the one that the labeller picked


class TitleExample(NamedTuple):
    inputs: Inputs
    spans: Spans
    counted: Tensor
    keys: Tensor  # of each word, whether its subject's label uses it
    weights: Tensor
    naming: Array  # of each span, whether it names the subject
    overlap: Array  # with the picked passage, if there is one
    grades: dict[int, float]  # by span


def train_titles(
    lessons: Sequence[Lesson], rooms: dict[str, LinkedRoom], table: TokenTable
) -> dict[str, Array]:
    examples = [each for each in title_examples(lessons, rooms, table) if each]
    kinds = len(SpanOdds._fields)
    further = {"length": torch.zeros((LENGTHS + 1) * kinds), "two_keys": torch.full((kinds,), 0.5)}
    return train_network(examples, _loss, WORD_SCORES, further)


def title_examples(
    lessons: Sequence[Lesson], rooms: dict[str, LinkedRoom], table: TokenTable
) -> Iterator[TitleExample | None]:
    for lesson in lessons:
        labels = lesson.labels()
        for opening in map(title_messages, lesson.threads()):
            yield _example(opening, [labels[each.id].title for each in opening], table)
    for row, thread, message in labelled_threads(LABELS, rooms):
        # A later part of a long thread stands for one that the linker starts in mid-talk.
        talk = [each.message for each in thread]
        opening = title_messages(talk[talk.index(message) // TITLE_MESSAGES * TITLE_MESSAGES :])
        yield _example(opening, [row["subject"]] * len(opening), table, [*_passages(row, opening)])


def _passages(row: Row, opening: Sequence[Message]) -> Iterator[Passage]:
    """The graded ones are written as `message:start:end:grade`."""
    places = {each.id: at for at, each in enumerate(opening)}
    picked = [[row["message"], row["start"], row["end"], ""]] if row["start"] else []
    for name, start, end, grade in [*picked, *(each.split(":") for each in row["graded"].split())]:
        if (at := places.get(name)) is not None:
            text = passage_of(opening[at], start, end)
            yield Passage(at, text, int(grade) / BEST_GRADE if grade else None)


def _example(
    opening: Sequence[Message],
    subjects: Sequence[str],
    table: TokenTable,
    passages: Sequence[Passage] = (),
) -> TitleExample | None:
    words = read_words(opening, table)
    if words is None or not len((spans := title_spans(words, clause_starts(words))).first):
        return None
    wanted, columns = [*map(title_stems, subjects)], words.columns
    used = [
        title_stems(w) & wanted[at] for w, at in zip(columns.text, columns.message, strict=True)
    ]
    shared = np.zeros(len(spans.first))
    for stem in set().union(*used):
        shared += spans.sums(np.array([stem in each for each in used]) * 1) > 0
    overlap, grades = np.zeros(1), {}
    for passage in passages:
        found = overlaps(words, spans, passage.message, passage.text)
        if passage.grade is None:
            overlap = found
        elif found.max() > LEAST_OVERLAP:
            grades[int(found.argmax())] = passage.grade
    return TitleExample(
        words.inputs,
        as_tensors(spans),
        torch.tensor(counted_words(words)),
        torch.tensor([float(bool(a and b)) for a, b in zip(used, words.stems, strict=True)]),
        torch.tensor([1 if subjects[at] else UNTITLED_WEIGHT for at in columns.message]),
        shared >= 2,
        overlap,
        grades,
    )


def _loss(example: TitleExample, scores: Tensor, layers: Layers) -> Tensor:
    summed = partial(cross_entropy, reduction="sum")
    keys = scores[:, KEY].detach().masked_fill(~example.counted, UNCOUNTED)
    odds = span_odds(scores, keys, example.spans, layers, torch)
    loss = KEY_WEIGHT * summed(scores[:, KEY], example.keys, example.weights)
    # Naming is learnt on the spans that might be chosen.
    likely, names = (odds.chosen.detach() / 2).softmax(0), torch.tensor(example.naming).float()
    loss = loss + NAMING_WEIGHT * summed(odds.naming, names, likely)
    if example.overlap.max() > LEAST_OVERLAP:
        loss = loss + near_miss_loss(odds.chosen, example.overlap, sharpness=15)
    elif example.naming.any():
        loss = loss + near_miss_loss(odds.chosen, example.naming * 1, sharpness=3)
    if example.grades:
        grades = torch.tensor([*example.grades.values()])
        loss = loss + GRADE_WEIGHT * summed(odds.grade[[*example.grades]], grades)
    elif not example.naming.any():
        loss = loss + GRADE_WEIGHT * summed(odds.grade, names, likely)  # small talk, mostly
    return loss
