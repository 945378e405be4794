from random import Random

import pytest

pytest.importorskip("torch", reason="needs torch, which `make test-all` installs")

from engine.answers.questions import QuestionFinder
from engine.links.stretches import Conversation, Stretch
from engine.training.made_up_questions import read_lines
from engine.training.question_variants import modernised
from engine.training.questions import train_questions
from tests.engine.test_questions import ANSWER, ASKED, chat


@pytest.mark.parametrize("seed", range(8))
def test_a_variant_keeps_its_labels_true(seed):
    lines = ("ann", "hi"), ASKED, ("bob", "@ann well"), ANSWER, ("bob", "lunch, anyone")
    conversations = [Conversation(tuple("0123"), "", 1), Conversation(("4",), "", 0)]
    parents = {"0": None, "1": "0", "2": "1", "3": "2", "4": None}
    stretch = Stretch("shed", chat(*lines), conversations, {"1": ("3",)}, parents)
    variant = modernised(stretch, Random(seed))
    texts = {message.id: message.text for message in variant.messages}
    [(question, (answer,))] = variant.questions.items()
    assert "change the port" in texts[question] and ANSWER[1] in texts[answer]
    assert texts["4"] == "lunch, anyone" and set(variant.conversation_of()) == set(texts)
    assert all(message.reply_to in (None, *texts) for message in variant.messages)


def test_training_gives_weights_that_find_questions(model, monkeypatch):
    monkeypatch.setattr("engine.training.question_network.BATCH", 16)
    monkeypatch.setattr("engine.training.question_wording.BATCH", 128)
    lines, random, stretches = read_lines(), Random(0), []
    for room in "abc":
        headings = ["question opener", "answer", "", ""] * 15
        messages = chat(
            *((f"member{n % 7}", random.choice(lines[h])) for n, h in enumerate(headings))
        )
        pairs = [(str(n), str(n + 1)) for n in range(0, len(messages), 2)]
        questions = {question: (answer,) for question, answer in pairs[::2]}
        conversations = [Conversation(pair, "", 1) for pair in pairs]
        stretches.append(Stretch(room, messages, conversations, questions, {}))
    trained = train_questions(model, stretches, 0, cross_validate=True, report=print)
    assert trained.held_out.question_f1 > 60
    finder = QuestionFinder(model.tokens, trained.weights)
    asked, told = finder.wording_chances([ASKED[1], "I spent the day outside"])
    assert asked > 2 * told
