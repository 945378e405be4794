from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from engine.answers.measures import score_questions
from engine.answers.questions import Answer, Marks, Question, QuestionFinder
from engine.links.chat import link_chat
from engine.links.stretches import Conversation, Stretch
from engine.messages import Kind, Link, Message, Source
from tests.engine.chats import TEXTS

START = datetime(2026, 3, 3, tzinfo=UTC)
ASKED = ("ann", "How do I change the port of the server?")
ANSWER = ("bob", "You can set it in the config file, and then restart the server")
TALK = [("dee", "nice weather today"), ("eve", "lovely, yes"), ("dee", "off for a walk")]


def chat(*lines):
    """Each line is an author, a text and perhaps the place that it replies to."""
    return [
        Message(str(n), START + timedelta(minutes=n), who, who, text, *map(str, parent))
        for n, (who, text, *parent) in enumerate(lines)
    ]


@pytest.fixture(scope="module")
def finder(model):
    return QuestionFinder(model.tokens)


@pytest.fixture
def questions(model, finder):
    def find(*lines, **options):
        return summary(finder.find(list(link_chat(model, chat(*lines))), **options))

    return find


def summary(found):
    return [(each.message.id, each.answer and each.answer.id, each.open) for each in found]


@pytest.mark.parametrize(
    "text",
    [
        "does anyone know how i can move my photos to a new phone",
        "I keep getting an error when I try to print and cannot work out why",
        "Подскажите как перенести фотографии на новый телефон",
        "Weiß jemand, wie ich meine Fotos auf ein neues Handy bekomme",
        "Quelqu'un sait comment transférer des photos vers un nouveau téléphone ?",
        "Czy ktoś wie jak przenieść zdjęcia na nowy telefon",
    ],
)
def test_a_question_needs_neither_english_nor_a_mark(questions, text):
    assert questions(("ann", text)) == [("0", None, True)]


@pytest.mark.parametrize(
    "text",
    [
        "anyone around?",
        "Good morning everyone, how are you?",
        "Tired of your job? Earn thousands from home, message me now!",
        "I made another omelette with mushrooms",
        "Всем привет, как дела?",
        "",
        "@bob",
        "\u200b",
    ],
)
def test_what_is_no_question(questions, text):
    assert questions(("ann", text)) == []


@pytest.mark.parametrize(
    "reply",
    [
        ("ann", "anyone?"),
        ("bob", "same problem here"),
        ("bob", "no idea, sorry"),
        ("bob", "Which version do you run?"),
        ("bob", "hello"),
    ],
)
def test_some_replies_leave_a_question_open(questions, reply):
    assert questions(ASKED, (*reply, 0)) == [("0", None, True)]


def test_an_answer_counts_from_another_thread(finder):
    alone = [(m, Link(m.id, None, Source.NONE, 0.6)) for m in chat(ASKED, ANSWER)]
    assert summary(finder.find(alone)) == [("0", "1", False)]


def test_an_answer_that_a_member_unlinked_does_not(finder):
    question, answer = chat(ASKED, ANSWER)
    linked = [
        (question, Link.unguessed(question)),
        (answer, Link.given("1", None, Source.CORRECTED)),
    ]
    assert summary(finder.find(linked)) == [("0", None, True)]


def test_a_native_reply_answers_however_late(questions):
    assert questions(ASKED, *TALK * 30, (*ANSWER, 0)) == [("0", "91", False)]


def test_other_lanes_and_bots_do_not_answer_unasked(model, finder):
    question, answer = chat(ASKED, ANSWER)
    for other in replace(answer, lane="garden"), replace(answer, kind=Kind.BOT, reply_to="0"):
        assert summary(finder.find(list(link_chat(model, [question, other])))) == [
            ("0", None, True)
        ]


def test_the_asker_picks_among_proposals(questions):
    lines = [ASKED, ("bob", "Try the --port option", 0), ("cy", "Try the config file", 0)]
    for pick in "12":
        chosen = [("0", pick, False)]
        assert questions(*lines, ("ann", "thanks, that worked!", pick)) == chosen
        assert questions(*lines, marks=Marks(reactions={pick: [("ann", "👍🏽")]})) == chosen
        liked = {other: [("ann", "👍")] for other in "12" if other != pick}
        assert questions(*lines, marks=Marks({"0": pick}, liked)) == chosen


def test_marks_overrule_the_models(questions):
    assert questions(ASKED, marks=Marks({"0": None})) == [("0", None, False)]
    assert questions(TALK[0], ASKED, marks=Marks({"0": "1"})) == [("0", "1", False)]
    assert [found[0] for found in questions(TALK[0], asked={"0"})] == ["0"]


def test_a_proposal_that_failed_leaves_a_question_open(questions):
    lines = ASKED, ("bob", "Reinstall the package", 0)
    assert questions(*lines) == [("0", "1", False)]
    assert questions(*lines, ("ann", "that didn't help, same error", 1)) == [("0", None, True)]


def test_the_asker_can_settle_a_question_alone(questions):
    assert questions(ASKED, ("ann", "never mind, I figured it out", 0)) == [("0", "1", False)]


def test_a_question_in_several_messages_is_one(questions):
    parts = "Can anyone help me with my printer?", "it prints only blank pages", "any idea why?"
    assert len(questions(*(("ann", part) for part in parts))) == 1


def test_the_chance_on_arrival_ignores_what_follows(model, finder):
    linked = list(link_chat(model, chat(*TALK, ASKED, ANSWER)))
    last = [message for message, _ in linked[-2:]]
    asked, answer = finder.asking_chances(linked, last)
    assert asked > 0.5 > answer
    assert finder.asking_chances(linked[:-1], last[:1]) == pytest.approx([asked], abs=1e-4)
    assert finder.find([]) == finder.asking_chances([], []) == finder.wording_chances([]) == []


def test_rooms_that_are_judged_together_get_the_chances_that_they_get_alone(model, finder):
    talks = {"one": [*TALK, ASKED], "other": [ANSWER, ASKED, *TALK, ("cy", "@ann which one?")]}
    rooms = [
        list(link_chat(model, [replace(each, room=room) for each in chat(*lines)]))
        for room, lines in talks.items()
    ]
    asked = [linked[-1][0] for linked in rooms]
    alone = [finder.asking_chances(linked, [m for m, _ in linked])[-1] for linked in rooms]
    assert finder.asking_chances([*rooms[0], *rooms[1]], asked) == pytest.approx(alone, abs=1e-4)


def test_the_measures():
    messages = chat(*[(who, "") for who in "aabcadddde"])
    conversations = [Conversation(tuple("01234"), "", 1), Conversation(tuple("5678"), "", 1)]
    stretch = Stretch("shed", messages, conversations, {"0": ("2",), "3": (), "8": ()}, {})
    found = [
        Question(messages[1], 1, False, (Answer(messages[2], 1),)),
        Question(messages[2], 1, True),  # by another author than its neighbours
        Question(messages[6], 1, True),  # the nearer one takes the label
        Question(messages[7], 1, True),
        Question(messages[9], 1, True),  # outside the stretch
    ]
    expected = (400 / 7, 50, 200 / 3, 100 / 3, 50, 100)
    assert score_questions([(stretch, found)]) == pytest.approx(expected)


def test_reading_a_chat_in_parts_changes_nothing(model, monkeypatch):
    def read():
        return QuestionFinder(model.tokens).wording.read(TEXTS)

    whole = read()
    monkeypatch.setattr("engine.answers.wording._PART", 2)
    parts = read()
    assert (parts.bags != whole.bags).nnz == 0
    assert parts.roles == pytest.approx(whole.roles, abs=1e-4)
    assert parts.meaning == pytest.approx(whole.meaning, abs=1e-4)
