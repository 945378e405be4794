from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from engine.learning.reranker import adapt
from engine.learning.thresholds import Outcome, fit_threshold
from engine.learning.trials import Trial, try_replies
from engine.messages import Candidate, Link, Message, Source

START = datetime(2026, 3, 3, tzinfo=UTC)


def said(at, author, text, reply_to=None):
    return Message(str(at), START + timedelta(minutes=at), author, author, text, reply_to)


def outcomes(confidence, right, wrong):
    return [Outcome(confidence, True)] * right + [Outcome(confidence, False)] * wrong


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ([], 0.6),
        (outcomes(0.62, 0, 3), 0.6),
        (outcomes(0.52, 40, 1) + outcomes(0.46, 5, 30), 0.5),
        (outcomes(0.62, 5, 20) + outcomes(0.9, 20, 1), 0.65),
        (outcomes(0.99, 2, 20), 1.0),
    ],
)
def test_a_threshold_moves_only_on_evidence(known, expected):
    assert fit_threshold(known, 0.6) == expected


def test_the_adapted_linker_is_kept_only_if_it_does_better_on_later_replies():
    earlier = [said(0, "ann", "which port?"), said(1, "bob", "lunch time")]
    link = Link("2", "1", Source.INFERRED, 0.5, (Candidate("1", 0.5), Candidate("0", 0.4)))
    wrong, right = (Trial(said(2, "cy", "8080"), link, parent, earlier) for parent in "01")
    adapted = adapt([wrong] * 300).apply(wrong.message, link, earlier)
    assert adapted.parent == "0"
    assert 0.5 < adapted.confidence <= 0.9
    assert adapted.candidates == link.candidates
    assert adapt([wrong] * 200 + [right] * 100) is None
    assert adapt([right] * 300) is None
    assert adapt([wrong] * 20) is None


def test_each_reply_is_tried_once_without_its_marker(model):
    chat = [said(at, f"member{at % 3}", f"line {at}", str(at - 1)) for at in range(10)]
    trials = try_replies(model, chat)
    assert [trial.message for trial in trials] == [replace(m, reply_to=None) for m in chat[1:]]
    assert all(trial.link.source is not Source.NATIVE for trial in trials)
    assert [trial.parent for trial in trials] == [message.id for message in chat[:-1]]
