"""Fits a brief's linear models to the labelled Gitter stretches."""

from collections import defaultdict
from collections.abc import Sequence
from csv import DictReader
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from engine.answers.questions import QuestionFinder
from engine.compiled import Array
from engine.links.chat import link_chat
from engine.links.model import LinkModel
from engine.links.settings import DEFAULT_THRESHOLD
from engine.links.stretches import Conversation, Stretch
from engine.links.threads import Placed, place
from engine.messages import Message
from engine.summaries.grading import grading_features
from engine.summaries.measures import NOTABLE, labelled_alone
from engine.summaries.model import BriefModel, BriefWeights, fast_vectors
from engine.summaries.outcomes import brief_of_chat
from engine.summaries.ranking import LEADS, LEAST_LEAD, lead, thread_features
from engine.text.encoder import TokenTable
from engine.text.sentences import SentenceEncoder

NEWS = Path(__file__).with_name("news.txt")
GRADES = Path(__file__).with_name("brief_grades.tsv")
MADE_UP_WEIGHT, TITLE_WEIGHT = 2.0, 0.5  # of an example, where a member's message has 1
FOLDS = 4


class Lesson(NamedTuple):
    """A stretch, with the threads that the linker finds in it."""

    stretch: Stretch
    placed: Sequence[Placed]

    @classmethod
    def of(cls, stretch: Stretch, model: LinkModel) -> "Lesson":
        linked = link_chat(model, labelled_alone(stretch))
        return cls(stretch, list(place(linked, DEFAULT_THRESHOLD)))

    def labels(self) -> dict[str, Conversation]:
        return {id_: each for each in self.stretch.conversations for id_ in each.messages}

    def conversations(self) -> list[tuple[Conversation, list[Message]]]:
        known = {each.id: each for each in self.stretch.messages}
        return [(c, [known[id_] for id_ in c.messages]) for c in self.stretch.conversations]

    def threads(self) -> list[list[Message]]:
        threads = defaultdict(list)
        for message, _, thread in self.placed:
            threads[thread].append(message)
        return list(threads.values())


def train_ranking(lessons: Sequence[Lesson], tokens: TokenTable) -> BriefWeights:
    """All the linear models but the titles' grade, which needs the networks first."""
    weights = BriefWeights(*[np.empty(0)] * len(BriefWeights._fields))
    rows, labels = [], []
    rooms = sorted({each.stretch.room for each in lessons})
    # The ranking must see wording scores as they are in a new room, so they are cross-fitted.
    for held in (rooms[fold::FOLDS] for fold in range(FOLDS)):
        others = [each for each in lessons if each.stretch.room not in held]
        model = BriefModel(tokens, weights._replace(**_fit_wording(others, tokens)), {}, {})
        for lesson in (each for each in lessons if each.stretch.room in held):
            threads, label = lesson.threads(), lesson.labels()
            rows.append(thread_features(threads, model))
            labels += [median_high(label[m.id].weight for m in each) for each in threads]
    features, weight = np.vstack(rows), np.array(labels)
    return weights._replace(
        notable=_fit(features, weight == NOTABLE, strength=0.3),
        small_talk=_fit(features, weight == 0, strength=0.3),
        **_fit_wording(lessons, tokens),
    )


def _fit_wording(lessons: Sequence[Lesson], tokens: TokenTable) -> dict[str, Array]:
    made_up = [line for line in NEWS.read_text().splitlines() if not line.startswith("#")]
    news = [(lead(line), True, MADE_UP_WEIGHT) for line in made_up]
    chatter = [(lead(line), False, 1.0) for line in made_up]
    for label, messages in (pair for each in lessons for pair in each.conversations()):
        leads, notable = [lead(each.text) for each in messages], label.weight == NOTABLE
        chatter += [(text, label.weight == 0, 1.0) for text in leads[:LEADS]]
        worded = [text for text in leads if len(text) >= LEAST_LEAD]
        # Of a notable conversation, only an opening that asks nothing is an announcement.
        told = [text for text in worded[:1] if "?" not in text] if notable else worded[:LEADS]
        news += [(text, notable, 1.0) for text in told]
        if label.title:
            news.append((label.title, notable, TITLE_WEIGHT))
    fitted = {}
    for name, examples in {"news": news, "chatter": chatter}.items():
        texts, targets, shares = zip(*examples, strict=True)
        fitted[name] = _fit(fast_vectors(texts, tokens), targets, shares)
    return fitted


def train_grade(lessons: Sequence[Lesson], model: BriefModel, encoder: SentenceEncoder) -> Array:
    """A grade names its message, and counts as long as a title still comes from that one."""
    with GRADES.open(newline="") as lines:
        grades = {(row["room"], row["title"]): row for row in DictReader(lines, delimiter="\t")}
    finder = QuestionFinder(model.tokens)
    graded = [
        (entry, row)
        for lesson in lessons
        for entry in brief_of_chat(lesson.placed, model, finder)
        if (row := grades.get((lesson.stretch.room, entry.item.title.message.id)))
    ]
    entries = [entry for entry, _ in graded]
    titles = grading_features(entries, encoder.encode([e.item.title.in_full() for e in entries]))
    clear = np.array([int(row["title_grade"]) / 2 for _, row in graded])
    # A middle grade counts as half a yes and half a no.
    both = np.repeat([True, False], len(clear))
    return _fit(np.vstack([titles, titles]), both, [*clear, *(1 - clear)])


def _fit(
    features: Array,
    targets: Sequence[bool] | Array,
    shares: Sequence[float] | None = None,
    strength: float = 1.0,
) -> Array:
    """`strength` is scikit-learn's C: the lower, the more the weights are held down."""
    fitted = LogisticRegression(C=strength, solver="newton-cholesky")
    fitted.fit(features.astype(np.float64), targets, shares)
    return np.append(fitted.coef_[0], fitted.intercept_).astype(np.float32)
