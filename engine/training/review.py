"""Trains the review on the first pass's output for freshly rewritten IRC logs and Gitter chats."""

from collections.abc import Callable, Iterator, Sequence
from random import Random

from engine.links.model import LinkModel
from engine.training import reply_button, rewriting
from engine.training.learner import Learner, use_one_thread
from engine.training.lessons import Lesson
from engine.training.review_examples import LabelWeights, Windows, cut_windows
from engine.training.review_network import ReviewNetwork, review_loss

BATCH = 6  # windows
AVERAGING = 0.01
# In each epoch, the share of the logs that is used as it is, and the share that is rewritten.
PLAIN_SHARE, MESSENGER_SHARE = 0.2, 0.4

PLAIN = LabelWeights(thread=1, previous_parent=1, other_parent=1)
# A rewritten log's threads begin at made-up times. And members who reply skip back more often.
MESSENGER = LabelWeights(thread=0.3, previous_parent=0.5, other_parent=1)
# In doubt these labels name the previous message, which would teach the wrong parents.
GITTER = LabelWeights(thread=1, previous_parent=0, other_parent=0)


def train_review(
    first_pass: LinkModel,
    logs: Sequence[Lesson],
    gitter: Sequence[Lesson],
    epochs: int,
    seed: int,
    report: Callable[[str], None] = lambda _: None,
) -> LinkModel:
    use_one_thread(seed)
    random, learner = Random(seed), Learner(ReviewNetwork(), AVERAGING)
    for epoch in range(epochs):
        report(f"review, epoch {epoch + 1} of {epochs}")
        windows = list(_draw_windows(first_pass, logs, gitter, random))
        random.shuffle(windows)
        for start in range(0, len(windows), BATCH):
            batch = Windows.stacked(windows[start : start + BATCH])
            progress = (epoch + start / len(windows)) / epochs
            learner.learn(review_loss(learner.network(batch), batch), progress)
    review = learner.averaged.export()
    return LinkModel(first_pass.tokens, first_pass.poslan, first_pass.network, review)


def _draw_windows(
    model: LinkModel, logs: Sequence[Lesson], gitter: Sequence[Lesson], random: Random
) -> Iterator[Windows]:
    for lesson in map(Lesson.with_lead_in, gitter):
        rewritten = reply_button.with_reply_button(lesson, random)
        yield from cut_windows(model, rewritten, GITTER, random)
    for lesson in logs:
        draw = random.random()
        if draw < PLAIN_SHARE:
            yield from cut_windows(model, lesson.with_lead_in(), PLAIN, random)
        elif draw < PLAIN_SHARE + MESSENGER_SHARE:
            rewritten = rewriting.as_messenger(lesson.labelled_only(), random)
            yield from cut_windows(model, rewritten, MESSENGER, random)
