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
from engine.links.review.features import describe
from engine.links.review.scene import OPTIONS, Scene
from engine.training.lessons import Lesson

SHORT_SHARE = 0.05  # of windows, cut short as at the start of a lane
SYSTEM_WEIGHT = 0.3  # most system lines are the same easy lesson


class Windows(NamedTuple):
    """A `Scene` and its answers for each window, padded to `SPAN` rows."""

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
    conversations: Tensor  # a number for each; -1 without a label
    weights: Tensor  # how much each message's thread counts

    @classmethod
    def stacked(cls, windows: list["Windows"]) -> "Windows":
        return cls(*(torch.cat(tensors) for tensors in zip(*windows, strict=True)))


def cut_windows(
    model: LinkModel, lesson: Lesson, random: Random, parent_weights: tuple[float, float]
) -> Iterator[Windows]:
    """About enough windows to cover the labelled messages once.

    `parent_weights` say how much a parent's label counts: the previous message, and any other.
    """
    rows = model.encode(lesson.messages)
    Linker(model).link_encoded(lesson.messages, rows)
    answers = _answers(lesson, rows, parent_weights)
    labelled = np.flatnonzero(answers[2] >= 0)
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


def _answers(lesson: Lesson, rows: Array, parent_weights: tuple[float, float]) -> list[Array]:
    """The last four fields of `Windows`, for a whole lesson."""
    messages, answers = lesson
    place_of = {message.id: at for at, message in enumerate(messages)}
    sure = {child: lesson.sure_parents(child) for child in answers if child in place_of}
    number_of = {member: n for n, thread in enumerate(threads(sure)) for member in thread}
    numbers = np.array([number_of.get(message.id, -1) for message in messages])
    back = rows["parents"]
    places, guessed = np.arange(len(rows))[:, None] - back, (numbers >= 0) & ~rows["given"]
    parents = np.zeros(back.shape, np.float32)
    for at in np.flatnonzero(guessed):
        for parent, weight in answers[messages[at].id].items():
            parents[at] += weight * (places[at] == place_of.get(parent, -1))
    # A candidate without any chance is no option once it lies outside the window.
    listed = (back > 0) & (rows["chances"] > 0)
    parents *= listed * np.where(back == 1, *parent_weights)
    in_thread = np.zeros((len(rows), OPTIONS), np.bool_)
    in_thread[:, 1:] = listed & (numbers[places] == numbers[:, None])
    in_thread[:, 0] = ~in_thread.any(1)
    weights = guessed * np.where(rows["system"], SYSTEM_WEIGHT, 1).astype(np.float32)
    return [parents, in_thread, numbers, weights]


def as_window(scene: Scene, answers: list[Array]) -> Windows:
    spare, tensors = SPAN - len(scene.targets), {}
    for name, array in zip(Windows._fields, [*scene, *answers], strict=True):
        square = name in ("below", "above")
        widths = [(0, spare), (0, spare * square), (0, 0)][: array.ndim]
        padded = np.pad(array, widths, constant_values=-1 if array.dtype.kind == "i" else 0)
        tensor = torch.from_numpy(padded)[None]
        tensors[name] = tensor.half() if square or name.endswith("matrix") else tensor
    return Windows(**tensors)
