"""Runs the first pass over lessons, and cuts what the review would see into labelled windows."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from engine.compiled import Array
from engine.links.linker import Linker
from engine.links.measures import threads
from engine.links.model import LinkModel
from engine.links.review.blocks import SPAN
from engine.links.review.extraction import describe
from engine.links.review.features import OPTIONS, Features
from engine.training.lessons import Lesson

SHORT_SHARE = 0.05  # of windows, cut short as at the start of a lane
SYSTEM_WEIGHT = 0.3  # most system lines are the same easy lesson


class LabelWeights(NamedTuple):
    """How much each kind of label counts in the loss."""

    thread: float
    previous_parent: float  # a parent that is the message just before
    other_parent: float


class Windows(NamedTuple):
    """Each window's `Features` and answers, padded to `SPAN` rows."""

    message_matrix: Tensor
    pair_matrix: Tensor
    targets: Tensor
    present: Tensor
    chances: Tensor
    neighbours: Tensor
    below: Tensor
    above: Tensor
    parents: Tensor  # each candidate's weight in the answer
    in_thread: Tensor  # which options would put the message in the right thread
    weights: Tensor  # how much each message's thread counts

    @classmethod
    def stacked(cls, windows: list["Windows"]) -> "Windows":
        return cls(*(torch.cat(tensors) for tensors in zip(*windows, strict=True)))


def cut_windows(
    model: LinkModel, lesson: Lesson, weights: LabelWeights, random: Random
) -> Iterator[Windows]:
    """About enough windows to cover the labelled messages once."""
    if not lesson.messages:
        return
    rows = model.encode(lesson.messages)
    Linker(model).link_encoded(lesson.messages, rows)
    answers = _answers(lesson, rows, weights)
    labelled = [at for at, message in enumerate(lesson.messages) if message.id in lesson.answers]
    if len(labelled) < 2:
        return
    first, end = labelled[0], labelled[-1] + 1
    for _ in range(max(1, round((end - first) / SPAN))):
        # Drawn from a little beyond both ends, or the outermost messages would seldom be seen.
        start = random.randint(first - 40, max(first, end - SPAN + 40))
        start = max(first, min(start, end - SPAN))
        size = random.randint(2, SPAN) if random.random() < SHORT_SHARE else SPAN
        window = slice(start, min(end, start + size))
        yield as_window(describe(rows[window]), [answer[window] for answer in answers])


def _answers(lesson: Lesson, rows: Array, weights: LabelWeights) -> list[Array]:
    """The last three fields of `Windows`, for a whole lesson."""
    messages, answers = lesson
    place_of = {message.id: at for at, message in enumerate(messages)}
    sure = {child: lesson.sure_parents(child) for child in answers if child in place_of}
    # A parent without a label of its own is still known to be in its reply's thread.
    unlabelled = {p: [p] for parents in sure.values() for p in parents if p not in sure}
    number_of = {m: n for n, thread in enumerate(threads(sure | unlabelled)) for m in thread}
    numbers = np.array([number_of.get(message.id, -1) for message in messages])
    labelled, back = np.array([message.id in sure for message in messages]), rows["parents"]
    places, guessed = np.arange(len(rows))[:, None] - back, labelled & ~rows["given"]
    parents = np.zeros(back.shape, np.float32)
    for at in np.flatnonzero(guessed).tolist():
        for parent, weight in answers[messages[at].id].items():
            parents[at] += weight * (places[at] == place_of.get(parent, -1))
    # A candidate without any chance is no option once it lies outside the window.
    listed = (back > 0) & (rows["chances"] > 0)
    parents *= listed * np.where(back == 1, weights.previous_parent, weights.other_parent)
    in_thread = np.zeros((len(rows), OPTIONS), np.bool_)
    in_thread[:, 1:] = listed & (numbers[places] == numbers[:, None])
    in_thread[:, 0] = ~in_thread.any(1)
    counts = weights.thread * guessed * np.where(rows["system"], SYSTEM_WEIGHT, 1)
    return [parents, in_thread, counts.astype(np.float32)]


def as_window(features: Features, answers: list[Array]) -> Windows:
    spare, tensors = SPAN - len(features.targets), {}
    for name, array in zip(Windows._fields, [*features, *answers], strict=True):
        square = name in ("below", "above")
        widths = [(0, spare), (0, spare * square), (0, 0)][: array.ndim]
        padded = np.pad(array, widths, constant_values=-1 if array.dtype.kind == "i" else 0)
        tensor = torch.from_numpy(padded)[None]
        tensors[name] = tensor.half() if square or name.endswith("matrix") else tensor
    return Windows(**tensors)
