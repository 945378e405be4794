"""How well found questions match those labelled in stretches of a chat."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from engine.answers.questions import Question
from engine.links.stretches import Stretch

NEAR = 3  # messages; a question is often typed as several, and any of them may stand for it


class QuestionScores(NamedTuple):
    """Percentages."""

    question_f1: float
    question_precision: float
    question_recall: float
    open_precision: float
    open_recall: float
    right_answer: float  # of the matched questions that have answers; naming none is wrong


def score_questions(results: Iterable[tuple[Stretch, Sequence[Question]]]) -> QuestionScores:
    """Score stretches, each with the questions that were found in its messages."""
    found: list[Question] = []
    labelled: list[tuple[str, ...]] = []
    matched: list[tuple[Question, tuple[str, ...]]] = []
    for stretch, questions in results:
        inside = stretch.conversation_of()
        scored = {each.message.id: each for each in questions if each.message.id in inside}
        found += scored.values()
        labelled += stretch.questions.values()
        matched += [(scored[f], stretch.questions[q]) for f, q in match(stretch, scored)]
    both_open = sum(each.open and not answers for each, answers in matched)
    chosen = [e.answer is not None and e.answer.id in answers for e, answers in matched if answers]
    return QuestionScores(
        _percent(2 * len(matched), len(found) + len(labelled)),
        _percent(len(matched), len(found)),
        _percent(len(matched), len(labelled)),
        _percent(both_open, sum(each.open for each in found)),
        _percent(both_open, sum(not answers for answers in labelled)),
        _percent(sum(chosen), len(chosen)),
    )


def match(stretch: Stretch, found: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Pairs of a found and a labelled question's ids, nearest first. Each matches once."""
    places = {message.id: place for place, message in enumerate(stretch.messages)}
    conversations = stretch.conversation_of()
    pairs = sorted(
        (abs(places[ours] - places[theirs]), ours, theirs)
        for ours in found
        for theirs in stretch.questions
        if theirs in places
        and abs(places[ours] - places[theirs]) <= NEAR
        and stretch.messages[places[ours]].author == stretch.messages[places[theirs]].author
        and conversations.get(ours) == conversations.get(theirs)
    )
    used_found, used_labels = set(), set()
    for _, ours, theirs in pairs:
        if ours not in used_found and theirs not in used_labels:
            used_found.add(ours)
            used_labels.add(theirs)
            yield ours, theirs


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 0.0
