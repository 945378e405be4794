"""Trains the default linker's first pass: POSLAN, then the network on freshly rewritten logs."""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from random import Random

from engine.links.model import LinkModel
from engine.messages import Kind
from engine.text.encoder import TokenTable
from engine.text.vectors import PoslanWeights
from engine.training import rewriting
from engine.training.examples import gather
from engine.training.learner import Learner, use_one_thread
from engine.training.lessons import Lesson, self_labelled
from engine.training.network import Network, loss
from engine.training.poslan import train_poslan
from engine.training.turns import without_address

POSLAN_EPOCHS = 3
BATCH = 96
LOGS_AT_ONCE = 32
SELF_LABEL_AT = 0.25  # of the way through


def train_linker(
    tokens: TokenTable,
    lessons: Sequence[Lesson],
    epochs: int,
    seed: int,
    without: Collection[str] = (),
    report: Callable[[str], None] = lambda _: None,
) -> LinkModel:
    use_one_thread(seed)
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
    use_one_thread(seed)
    random, learner = Random(seed), Learner(Network(without))

    def model() -> LinkModel:
        return LinkModel(tokens, poslan, learner.averaged.export())

    labelled = [lesson.with_lead_in() for lesson in lessons]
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
                first, second = learner.network(batch)
                learner.learn(loss(first, second, targets, in_thread), progress)
    return model()


def _variant(labelled: Lesson, whole: Lesson | None, random: Random) -> Lesson:
    draw = random.random()
    if draw < 0.4:
        return labelled
    known = labelled.labelled_only()
    if draw < 0.5:
        return rewriting.as_slower_irc(known, random)
    if whole is None or draw < 0.7:
        return rewriting.as_messenger(known, random)
    start = random.randrange(max(1, len(whole.messages) - 700))
    return rewriting.as_messenger(
        Lesson(whole.messages[start : start + 700], whole.answers), random
    )


def _posts(lessons: Sequence[Lesson]) -> Iterator[str]:
    """The texts without leading nicks, which would make matching a context too easy."""
    for messages, _ in lessons:
        nicks = {message.author for message in messages}
        for message in messages:
            if message.kind is not Kind.SYSTEM:
                yield without_address(message.text, nicks)[0]
