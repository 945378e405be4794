import numpy as np
import pytest

from engine.errors import UserError
from engine.topics.assignment import assign_topics
from engine.topics.background import SUBJECTS
from engine.topics.meanings import Meanings
from engine.topics.topic import Topic
from tests.engine.topics.talk import talk

PRINTERS = Topic.parse("printers: printing, paper jams, toner")
COOKING = Topic.parse("cooking: recipes and food")
CHAT = [
    ("hello everyone", None),
    ("My printer jams whenever I print double-sided", "printers"),
    (("is it the HP in the hall?", 1), "printers"),
    (("yes, that one", 2), "printers"),
    (("good morning!", 1), None),
    ("What should I put in a lasagne?", "cooking"),
    (("yes, that one", 5), "cooking"),
    ("yes, that one", None),
    ("Принтер не печатает, закончился тонер", "printers"),
    ("打印机卡纸了", "printers"),
    (("lol", 1), None),
    ("how do I renew my passport?", None),
    (("by the way, did anyone watch the football match last night? amazing goal", 1), None),
    ("", None),
]


@pytest.mark.parametrize("description", [PRINTERS.description, "печать, картриджи"])
def test_topics_come_from_words_and_threads_in_any_language(meanings, description):
    topics = [Topic("printers", description), COOKING]
    found = assign_topics(talk(*(line for line, _ in CHAT)), topics, meanings)
    assert [each.topic for each in found] == [topic for _, topic in CHAT]
    assert all((each.score >= 0.5) == bool(each.topic) for each in found)


def test_the_threshold_decides_but_never_admits_a_greeting(meanings):
    chat = talk("hi all", "how do I renew my passport?", "the printer jams")
    assert [a.topic for a in assign_topics(chat, [PRINTERS], meanings, 0)] == [
        None,
        "printers",
        "printers",
    ]
    assert not any(a.topic for a in assign_topics(chat[:2], [PRINTERS], meanings, 1))


def test_in_a_long_chat_the_networks_find_a_topic_and_leave_the_rest(meanings):
    on = [f"the antenna on mast {n} gives a weak signal" for n in range(10)]
    off = [line for line in SUBJECTS[:45] for line in (line, f"my neighbour told me: {line}")]
    chat = talk(*on, *off)
    found = assign_topics(chat, [Topic.parse("antennas: masts, signal")], meanings)
    assert [bool(each.topic) for each in found] == [True] * len(on) + [False] * len(off)
    assert not any(each.topic for each in assign_topics(chat, [PRINTERS], meanings))


def test_a_topic_is_told_from_other_talk_in_its_field(meanings):
    on = [f"the antenna on mast {n} gives a weak signal" for n in range(10)]
    things = ("The solar panel", "My new enclosure", "The battery pack", "Our web dashboard")
    troubles = (
        "arrived from the supplier with a cracked corner",
        "costs twice the price that the shop listed last year",
        "needs cleaning after the winter storms and heavy snow",
        "was painted green by the landlord during the holidays",
    )
    off = [f"{thing} {trouble}" for thing in things for trouble in troubles] * 5
    found = assign_topics(talk(*on, *off), [Topic.parse("antennas: masts, signal")], meanings)
    assert [bool(each.topic) for each in found] == [True] * len(on) + [False] * len(off)


def test_without_clear_cases_the_networks_cannot_put_a_room_on_a_topic(meanings, monkeypatch):
    def eager(layers, stage, features):
        return np.full(features.shape[:2], 2.0, np.float32)

    monkeypatch.setattr("engine.topics.assignment.log_odds", eager)
    bees = [f"hive {n} behind the orchard gave twelve jars of dark honey" for n in range(100)]
    assert not any(each.topic for each in assign_topics(talk(*bees), [PRINTERS], meanings))
    assert all(each.topic for each in assign_topics(talk(*bees), [Topic("honey", "")], meanings))


def test_a_chat_longer_than_a_window_is_judged_whole(meanings, monkeypatch):
    monkeypatch.setattr("engine.topics.assignment.WINDOW", 2)
    chat = talk("the printer jams", "my bicycle chain snapped", "", ("yes, that one", 0), "hi")
    found = assign_topics(chat, [PRINTERS], meanings)
    assert [each.topic for each in found] == ["printers", None, None, "printers", None]


def test_past_the_encoders_limit_shared_words_decide(encoder):
    asked = []

    def encode(messages):
        asked.extend(messages)
        return encoder.encode([message.text for message in messages])

    chat = talk(
        "the Kyocera printer has another paper jam in the second tray",
        "my bicycle chain snapped on the steep hill near the harbour",
        "Kyocera tray again",
        "bicycle fixed",
    )
    found = assign_topics(chat, [PRINTERS], Meanings(encoder, 2, encode_messages=encode))
    assert [message.id for message in asked] == ["0", "1"]
    assert [each.topic for each in found] == ["printers", None, "printers", None]


@pytest.mark.parametrize("lines", [[], [""], ["ok"]])
def test_a_chat_with_nothing_to_read(meanings, lines):
    assert [a.topic for a in assign_topics(talk(*lines), [PRINTERS], meanings)] == [None] * len(
        lines
    )


@pytest.mark.parametrize("text", ["", ": toner", "x" * 41, "a: " + "b" * 501])
def test_a_bad_topic_is_refused(text):
    with pytest.raises(UserError):
        Topic.parse(text)


@pytest.mark.parametrize(
    ("topic", "said"),
    [("CI", "our CI is red again"), ("Gatling", "в гатлинге опять падает сценарий")],
)
def test_an_acronym_or_a_name_in_another_alphabet_is_recognised(meanings, topic, said):
    found = assign_topics(talk(*SUBJECTS[:30], said), [Topic(topic, "")], meanings)
    assert [each.topic for each in found] == [None] * 30 + [topic]
