"""Trains the networks that judge questions and answers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, dropout

from engine.answers import features
from engine.answers.chat import NONE, Chat
from engine.answers.measures import match
from engine.answers.network import Layers, judge, judge_arrival
from engine.answers.questions import LEAST_ON_ARRIVAL, LEAST_WORDING, Linked
from engine.answers.wording import Role, Wording
from engine.compiled import Array
from engine.links.stretches import Stretch

MEMBERS, HIDDEN, PAIR_HIDDEN, BATCH, EPOCHS = 3, 48, 24, 128, 4
NOISE, DROPOUT = 0.2, 0.2
PART_WEIGHT = 0.3  # of what a question's neighbouring parts teach about its answers
_loss = partial(binary_cross_entropy_with_logits, reduction="none")


class Examples(NamedTuple):
    """A row for each message that could be a question."""

    arrival: Array
    hindsight: Array
    replies: Array
    present: Array
    real: Array
    weight: Array  # of the rest: 0 unless the message is a question or a part of one
    answers: Array  # 2 for the best, 1 for another
    unanswered: Array

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def examples(stretch: Stretch, linked: Linked, wording: Wording) -> Iterator[Examples]:
    """Of some of a stretch's messages. An answer that is not among them has not come yet."""
    chat, ids = Chat(linked, wording), np.array([*(m.id for m, _ in linked), ""])
    labelled = np.isin(ids, list(stretch.conversation_of()))
    asked = np.flatnonzero(labelled & (chat.roles[:, Role.QUESTION] >= LEAST_WORDING))
    if not len(asked):
        return
    replies = features.possible_answers(chat, asked)
    real = np.isin(ids[asked], list(stretch.questions))
    weight, answers = np.zeros(len(asked)), np.zeros(replies.shape)
    unanswered = np.ones(len(asked))
    for row, own in enumerate(ids[asked].tolist()):
        for _, question in match(stretch, [own]):
            known = stretch.questions[question]
            weight[row] = 1 if real[row] else PART_WEIGHT
            answers[row] = np.isin(ids[replies[row]], known)
            answers[row] += np.isin(ids[replies[row]], known[:1])
            unanswered[row] = not np.isin(known, ids).any()
    yield Examples(
        features.stack(features.on_arrival(chat, asked)),
        features.stack(features.in_hindsight(chat, asked)),
        features.stack(features.of_answers(chat, asked, replies)),
        replies != NONE,
        *(each.astype(np.float32) for each in (real, weight, answers, unanswered)),
    )


def train_networks(taught: Examples) -> dict[str, Array]:
    layers = _train_arrival(taught)
    likely = judge_arrival(layers, taught.arrival).mean(axis=0) >= LEAST_ON_ARRIVAL
    return layers | _train_hindsight(Examples(*(each[likely] for each in taught)))


def _train_arrival(taught: Examples) -> dict[str, Array]:
    arrival, real = _Inputs(taught.arrival), torch.from_numpy(taught.real)

    def loss(layers: Layers, rows: Tensor) -> Tensor:
        scores = judge_arrival(layers, arrival.noisy(rows))
        return _loss(scores, real[rows].expand_as(scores))

    shapes = {"arrival": (arrival.width, HIDDEN), "asks": (HIDDEN, 1)}
    return arrival.absorbed(_fit(shapes, loss, len(real)), "arrival")


def _train_hindsight(taught: Examples) -> dict[str, Array]:
    question = _Inputs(np.hstack([taught.arrival, taught.hindsight]))
    replies = _Inputs(taught.replies)
    labels = [torch.from_numpy(each) for each in taught[3:]]

    def loss(layers: Layers, rows: Tensor) -> Tensor:
        present, real, weight, answers, unanswered = (each[rows] for each in labels)
        scores = judge(
            layers, question.noisy(rows), replies.rows[rows], present, partial(dropout, p=DROPOUT)
        )
        each = _loss(scores.answers, answers.clamp(max=1).expand_as(scores.answers)).sum(-1)
        ranking = -(scores.answers.log_softmax(-1) * answers).sum(-1) / answers.sum(-1).clamp(min=1)
        closing = _loss(scores.unanswered, unanswered.expand_as(ranking))
        asking = _loss(scores.real, real.expand_as(ranking))
        total: Tensor = asking + weight * (closing + (each + ranking) / 2)
        return total

    shapes = {
        "question": (question.width, HIDDEN),
        "reply": (replies.width, HIDDEN),
        "context": (HIDDEN, HIDDEN),
        "pair": (HIDDEN, PAIR_HIDDEN),
        "answers": (PAIR_HIDDEN, 1),
        "alone": (HIDDEN, HIDDEN),
        "best": (PAIR_HIDDEN, HIDDEN),
        "verdicts": (HIDDEN, 2),
    }
    layers = _fit(shapes, loss, len(taught.real))
    return replies.absorbed(question.absorbed(layers, "question"), "reply")


class _Inputs:
    """Features brought to one scale."""

    def __init__(self, values: Array) -> None:
        self.width = values.shape[-1]
        flat = values.reshape(-1, self.width)
        self._mean, self._spread = flat.mean(axis=0), flat.std(axis=0) + np.float32(0.1)
        self.rows = torch.from_numpy((values - self._mean) / self._spread).contiguous()

    def noisy(self, rows: Tensor) -> Tensor:
        return self.rows[rows] + NOISE * torch.randn(len(rows), self.width)

    def absorbed(self, layers: dict[str, Array], name: str) -> dict[str, Array]:
        """The layers with the scaling moved into the named one, so that it takes raw features."""
        matrix = layers[name] / self._spread[:, None]
        bias = layers[f"{name}_bias"] - self._mean[None] @ matrix
        return layers | {name: matrix, f"{name}_bias": bias}


def _fit(
    shapes: dict[str, tuple[int, int]], loss: Callable[[Layers, Tensor], Tensor], size: int
) -> dict[str, Array]:
    layers = {}
    for name, (inputs, outputs) in shapes.items():
        start = (2 * torch.rand(MEMBERS, inputs, outputs) - 1) / inputs**0.5
        layers[name] = start.requires_grad_()
        layers[f"{name}_bias"] = torch.zeros(MEMBERS, 1, outputs, requires_grad=True)
    optimiser = torch.optim.AdamW(layers.values(), weight_decay=0.1, fused=True)
    steps = EPOCHS * -(-size // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for _ in range(EPOCHS):
        for rows in torch.randperm(size).split(BATCH):
            optimiser.zero_grad()
            loss(layers, rows).mean().backward()
            optimiser.step()
            schedule.step()
    return {name: layer.detach().numpy() for name, layer in layers.items()}
