"""Trains the default linker: POSLAN first, then the network on freshly rewritten logs."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random

import torch
from threadpoolctl import threadpool_limits

from engine.links.model import LinkModel
from engine.messages import Kind
from engine.text.encoder import TokenTable
from engine.text.vectors import PoslanWeights
from engine.training import rewriting
from engine.training.examples import gather
from engine.training.learner import Learner
from engine.training.lessons import Lesson, self_labelled
from engine.training.network import Network, loss
from engine.training.poslan import train_poslan
from engine.training.turns import without_address

POSLAN_EPOCHS = 3
BATCH = 96
LOGS_AT_ONCE = 32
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
    random, learner = Random(seed), Learner(Network(without))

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
            progress = (epoch + start / len(order)) / epochs
            for batch, targets, in_thread in examples.batches(BATCH):
                learner.learn(loss(*learner.network(batch), targets, in_thread), progress)
    return model()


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
                yield without_address(message.text, nicks)[0]
