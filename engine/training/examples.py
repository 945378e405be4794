"""Runs the serving linker over lessons and keeps what it saw.

The thread state in these examples comes from the model's own decisions, mistakes included, just
as it will in use.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from engine.links.features import OPTIONS, empty_features
from engine.links.linker import Linker
from engine.links.measures import threads
from engine.links.model import LinkModel
from engine.messages import Kind
from engine.training.lessons import Lesson
from engine.training.network import Batch

RUN = 8  # neighbours share most of their candidates, so each is projected once
SYSTEM_EVERY = 4  # most system lines are the same easy lesson


class Examples(NamedTuple):
    pairs: Tensor
    message: Tensor
    shortlist: Tensor
    kernels: Tensor
    together: Tensor
    same_speaker: Tensor
    counts: Tensor
    places: Tensor
    targets: Tensor  # each option's weight in the answer
    in_thread: Tensor  # which options would put the message in the right thread
    contents: Tensor

    def batches(self, size: int) -> Iterator[tuple[Batch, Tensor, Tensor]]:
        """Shuffled batches, each with its targets and its `in_thread`."""
        total = len(self.counts)
        runs = torch.randperm(-(-total // RUN))[:, None] * RUN + torch.arange(RUN)
        for chosen in runs[runs < total].split(size):
            counts = self.counts[chosen]
            width = int(counts.max())
            used, places = self.places[chosen, :width].unique(return_inverse=True)
            batch = Batch(
                self.pairs.index_select(0, chosen)[:, :width].float(),
                self.message[chosen],
                torch.arange(width) < counts[:, None],
                self.shortlist[chosen],
                self.kernels.index_select(0, chosen),
                self.together.index_select(0, chosen)[..., :width].float(),
                self.same_speaker.index_select(0, chosen)[..., :width].float(),
                self.contents.index_select(0, used),
                places,
            )
            yield batch, self.targets[chosen, :width], self.in_thread[chosen, :width]


def gather(model: LinkModel, lessons: Sequence[Lesson]) -> Examples:
    parts, rows = [], 0
    for lesson in lessons:
        parts.append(_observe(model, lesson, rows))
        rows += len(lesson.messages)
    return Examples(*(torch.cat(tensors) for tensors in zip(*parts, strict=True)))


def _observe(model: LinkModel, lesson: Lesson, first_row: int) -> Examples:
    messages, answers = lesson
    rows, features = model.encode(messages), empty_features(len(messages))
    Linker(model).link_encoded(messages, rows, features)
    places = np.arange(len(messages))[:, None] - features.distances
    present = np.arange(OPTIONS) < features.counts[:, None]
    place_of = {message.id: at for at, message in enumerate(messages)}
    targets = np.zeros((len(messages), OPTIONS), np.float32)
    for at, message in enumerate(messages):
        if message.kind is not Kind.SYSTEM or at % SYSTEM_EVERY == 0:
            for parent, weight in answers.get(message.id, {}).items():
                targets[at] += weight * (places[at] == place_of.get(parent, -1))
    targets *= present
    kept = np.flatnonzero(targets.sum(1) > 0.3)

    sure = {child: [p for p, w in a.items() if w > 0.3] for child, a in answers.items()}
    thread_of = {member: n for n, thread in enumerate(threads(sure)) for member in thread}
    numbers = np.array([thread_of.get(message.id, -1) for message in messages])
    in_thread = (numbers[places] == numbers[:, None]) & present
    in_thread[:, 0] = False
    listed = kept[:, None], features.shortlist[kept]
    return Examples(
        torch.from_numpy(features.pair_matrix[kept]).half(),
        torch.from_numpy(features.message_matrix[kept]),
        torch.from_numpy(features.shortlist[kept]),
        torch.from_numpy(features.kernels[kept]),
        torch.from_numpy(features.together[listed]).half(),
        torch.from_numpy(features.speakers[listed][..., None] == features.speakers[kept, None]),
        torch.from_numpy(features.counts[kept]),
        torch.from_numpy(places[kept] + first_row),
        torch.from_numpy(targets[kept]),
        torch.from_numpy((in_thread | (targets > 0.3))[kept]),
        torch.from_numpy(np.hstack([rows["vector"], rows["post"]])),
    )
