"""Trains the default linker: POSLAN first, then the network on freshly rewritten logs."""

import copy
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random

import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

from engine.links.model import LinkModel
from engine.messages import Kind
from engine.text.encoder import TokenTable
from engine.text.vectors import PoslanWeights
from engine.training import rewriting
from engine.training.examples import Examples, gather
from engine.training.lessons import Lesson, self_labelled
from engine.training.network import Network
from engine.training.poslan import train_poslan

POSLAN_EPOCHS = 3
LOGS_AT_ONCE = 32
BATCH = 96
LEARNING_RATE, WEIGHT_DECAY = 4e-3, 0.08
AVERAGING = 0.005  # each step's share in the averaged weights, which are the ones kept
THREAD_LOSS = 0.5
LEAD_IN = 70  # unlabelled lines kept before the labelled ones
SELF_LABEL_AT = 0.25  # of the way through


def train_linker(
    tokens: TokenTable,
    lessons: Sequence[Lesson],
    epochs: int,
    seed: int,
    without: Collection[str] = (),
    report: Callable[[str], None] = lambda _: None,
) -> LinkModel:
    # One thread, so that the weights do not depend on how many cores there are.
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    report("POSLAN")
    poslan = train_poslan(tokens, list(_posts(lessons)), POSLAN_EPOCHS)
    return train_network(tokens, poslan, lessons, epochs, seed, without, report)


def train_network(
    tokens: TokenTable,
    poslan: PoslanWeights,
    lessons: Sequence[Lesson],
    epochs: int,
    seed: int,
    without: Collection[str],
    report: Callable[[str], None],
) -> LinkModel:
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    threadpool_limits(1, user_api="blas")
    random, learner = Random(seed), _Learner(Network(without))

    def model() -> LinkModel:
        return LinkModel(tokens, poslan, learner.averaged.export())

    labelled = [_labelled_part(lesson) for lesson in lessons]
    whole: list[Lesson] = []
    for epoch in range(epochs):
        report(f"epoch {epoch + 1} of {epochs}")
        if epoch == math.ceil(SELF_LABEL_AT * epochs):
            teacher = model()
            whole = [self_labelled(teacher, lesson) for lesson in lessons]
        order = random.sample(range(len(lessons)), len(lessons))
        for start in range(0, len(order), LOGS_AT_ONCE):
            chosen = [
                _variant(labelled[k], whole[k] if whole else None, random)
                for k in order[start : start + LOGS_AT_ONCE]
            ]
            examples = gather(model(), [lesson for lesson in chosen if lesson.messages])
            learner.study(examples, (epoch + start / len(order)) / epochs)
    return model()


class _Learner:
    def __init__(self, network: Network) -> None:
        self.network, self.averaged = network, copy.deepcopy(network)
        self.optimiser = torch.optim.AdamW(
            network.parameters(), weight_decay=WEIGHT_DECAY, fused=True
        )
        self.steps = 0

    def study(self, examples: Examples, progress: float) -> None:
        for batch, targets, in_thread in examples.batches(BATCH):
            self.steps += 1
            warm = min(1.0, self.steps / 50)
            self.optimiser.param_groups[0]["lr"] = LEARNING_RATE * warm * (1 - progress)
            self.optimiser.zero_grad()
            first, second = self.network(batch)
            _loss(first, second, targets, in_thread).backward()
            self.optimiser.step()
            with torch.no_grad():
                for kept, now in zip(
                    self.averaged.parameters(), self.network.parameters(), strict=True
                ):
                    kept.lerp_(now, max(AVERAGING, 5 / (self.steps + 4)))


def _loss(first: Tensor, second: Tensor, targets: Tensor, in_thread: Tensor) -> Tensor:
    links = -(targets * (0.5 * first + second)).sum(1)
    right_thread = second.masked_fill(~in_thread, -1e4).logsumexp(1)
    return (links - THREAD_LOSS * right_thread * in_thread.any(1)).mean()


def _variant(labelled: Lesson, whole: Lesson | None, random: Random) -> Lesson:
    draw = random.random()
    if draw < 0.4:
        return labelled
    known = Lesson([m for m in labelled.messages if m.id in labelled.answers], labelled.answers)
    if draw < 0.5:
        return rewriting.as_slower_irc(known, random)
    if whole is None or draw < 0.7:
        return rewriting.as_messenger(known, random)
    start = random.randrange(max(1, len(whole.messages) - 700))
    return rewriting.as_messenger(
        Lesson(whole.messages[start : start + 700], whole.answers), random
    )


def _labelled_part(lesson: Lesson) -> Lesson:
    places = [at for at, message in enumerate(lesson.messages) if message.id in lesson.answers]
    return Lesson(lesson.messages[max(0, places[0] - LEAD_IN) : places[-1] + 1], lesson.answers)


def _posts(lessons: Sequence[Lesson]) -> Iterator[str]:
    """The texts without leading nicks, which would make matching a context too easy."""
    for messages, _ in lessons:
        nicks = {message.author for message in messages}
        for message in messages:
            if message.kind is not Kind.SYSTEM:
                yield rewriting.without_address(message.text, nicks)[0]
