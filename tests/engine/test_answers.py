from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from engine.acts.tagger import ActTagger
from engine.answers.askings import stands_alone
from engine.answers.index import QuestionIndex, pack
from engine.answers.matching import only_sound_alike
from engine.answers.missed_links import is_missed
from engine.messages import Kind, Link, Message, Source

START = datetime(2026, 3, 3, tzinfo=UTC)


@pytest.fixture(scope="module")
def tagger(model):
    return ActTagger(model.tokens)


def said(at, author, text, minutes=0, **fields):
    return Message(str(at), START + timedelta(minutes=minutes), author, author, text, **fields)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("How do I export my notes as PDF?", True),
        ("I need to export my notes as PDF", True),
        ("Exporting notes to PDF", True),
        ("Как выгрузить заметки в PDF", True),
        ("Good morning everyone, how are you?", False),
        ("any ideas?", False),
        ("Works great with the latest version", False),
        ("Can anyone help me with this problem please?", False),
        ("Does it even need FCC approval?", False),
        ("and the second printer port?", False),
        ("Is the build server down?", False),
        ("Who is bringing the projector tomorrow?", False),
        ("i made another omelette with mushrooms", False),
    ],
)
def test_which_messages_stand_alone(tagger, text, expected):
    opening = Link("0", None, Source.NONE, 0.9)
    assert stands_alone(said(0, "ann", text), opening, None, tagger.tag([text])[0]) is expected


def test_one_changed_detail_makes_another_question():
    assert only_sound_alike("What causes error 404?", "Why do I see error 500?", 0.95)
    assert only_sound_alike("Install the app on Linux", "Install the app on Windows", 0.85)
    assert not only_sound_alike("Install the app on Linux", "How is the Linux app set up", 0.85)
    assert not only_sound_alike("Change the password", "Как сменить пароль", 0.85)


def test_the_index_agrees_with_exact_cosines():
    rows = np.random.default_rng(0).normal(size=(1500, 384)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    index = QuestionIndex()
    for start in range(0, 1500, 100):
        index.add(list(range(start, start + 100)), pack(rows[start : start + 100]))
    numbers, cosines = index.nearest(rows[1200], -1, before=1400)
    assert numbers[0] == 1200
    assert sorted(numbers) == list(range(1400))
    assert cosines == pytest.approx(rows[numbers] @ rows[1200], abs=0.004)


def test_a_link_is_missed_only_after_other_talk_or_a_pause():
    question = said(0, "ann", "Which port does the server use?")
    talk = [said(at, f"other{at}", "nice weather") for at in (1, 2, 3)]
    link = Link("9", "0", Source.INFERRED, 0.9)

    def missed(earlier, author="bob", text="It uses port 8080", link=link, **fields):
        return is_missed(said(9, author, text, **fields), link, earlier)

    assert missed([question, *talk])
    assert missed([question], minutes=45)
    assert not missed([question, *talk[:2]])
    assert not missed([question, *talk], author="ann")
    assert not missed([question, *talk], text="ok thanks")
    assert not missed([question, *talk], kind=Kind.BOT)
    assert not missed([question, *talk], link=Link.given("9", "0", Source.NATIVE))
    assert not missed(talk)
