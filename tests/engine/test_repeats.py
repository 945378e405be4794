from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from engine.answers.index import QuestionIndex, pack
from engine.answers.late_answers import find_late_answer
from engine.answers.matching import differ
from engine.answers.questions import Answer, Marks, QuestionFinder
from engine.answers.reuse import is_about_now, is_worth_repeating, whole_answer
from engine.answers.terms import terms_of
from engine.errors import UserError
from engine.messages import Candidate, Link, Message, Source
from engine.patterns.query import read_query
from engine.text.sentences import SentenceEncoder

START = datetime(2026, 3, 3, tzinfo=UTC)


@pytest.fixture(scope="module")
def encode():
    return SentenceEncoder().encode


def said(at, author, text, minutes=0):
    return Message(str(at), START + timedelta(minutes=minutes), author, author, text)


def test_one_changed_detail_makes_another_question():
    assert differ("What causes error 404?", "Why do I see error 500?", 0.95)
    assert differ("Install the app on Linux", "Install the app on Windows", 0.85)
    assert differ("Thoughts on https://a.example/mine?", "Thoughts on https://a.example/her?", 1)
    assert not differ("Is https://a.example/tool good?", "Who uses https://a.example/tool/?", 0.8)
    assert not differ("Install the app on Linux", "How is the Linux app set up", 0.85)
    assert not differ("Change the password", "Как сменить пароль", 0.85)


@pytest.mark.parametrize(
    ("text", "passing"),
    [
        ("Who is bringing the projector tomorrow?", True),
        ("Kto dnes prinesie projektor?", True),
        ("Is the build server down?", True),
        ("How do I get the nightly build?", False),
    ],
)
def test_questions_about_the_moment(encode, text, passing):
    assert is_about_now(text, encode) is passing


@pytest.mark.parametrize(
    ("text", "chance", "worth"),
    [
        ("Edit the port in the config file", 0.8, True),
        ("https://docs.example/ports", 0.8, True),
        ("Edit the port in the config file", 0.3, False),
        ("Did you edit the port in the config file?", 0.8, False),
        ("no worries, still waiting", 0.8, False),
        ("v3.4", 0.8, False),
        ("v3.4", 1, True),
    ],
)
def test_which_answers_are_worth_repeating(text, chance, worth):
    answers = [Answer(said(1, "bob", text), chance)]
    assert is_worth_repeating(0.9, answers) is worth
    assert is_worth_repeating(0.4, answers) is (chance == 1)


def test_only_its_authors_nearby_lines_complete_an_answer():
    lines = [
        said(1, "bob", "a"),
        said(2, "cy", "b"),
        said(3, "bob", "c", 2),
        said(4, "bob", "d", 90),
    ]
    answers = [*(Answer(line, 0.6) for line in lines), Answer(said(5, "bob", "e"), 0.1)]
    assert whole_answer(answers) == [lines[0], lines[2]]


def test_the_index_ranks_by_exact_cosines_and_by_rare_words():
    rows = np.random.default_rng(0).normal(size=(1500, 384)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    texts = ["printers jam" if n == 700 else "lunch" for n in range(1500)]
    index = QuestionIndex()
    for start in range(0, 1500, 100):
        index.add(range(start, start + 100), pack(rows[start : start + 100]))
        if start % 200 == 0:
            index.read([texts[number] for number in index.unread], index.unread)
    assert index.cosines(rows[0]).values == pytest.approx(rows @ rows[0], abs=0.004)
    near = dict(index.nearest(rows[1200], terms_of("the printer"), 100, 1400, 2000))
    assert [*near][:2] == [1200, 700]
    assert sorted(near) == list(range(100, 1400))
    assert [*near.values()] == pytest.approx(rows[[*near]] @ rows[1200], abs=0.004)


def test_an_answer_is_late_only_when_its_asker_has_probably_missed_it(model, encode):
    finder = QuestionFinder(model.tokens)
    question = said(0, "ann", "How do I change the port that the print server listens on?")
    talk = [said(n, f"other{n}", "nice weather for a walk", 20) for n in (1, 2, 3)]
    answer = "You can change the port in cupsd.conf, then restart the print server"

    def late(between, text=answer, author="bob", minutes=90, source=Source.INFERRED, marks=None):
        earlier = [(m, Link(m.id, None, Source.NONE, 0.9)) for m in (question, *between)]
        link = Link("9", "0", source, 0.8, (Candidate("0", 0.8),))
        linked = [*earlier, (said(9, author, text, minutes), link)]
        found = find_late_answer(linked, finder, encode, marks)
        return found and found.question is question

    assert late(talk)
    assert not late([])
    assert not late(talk, minutes=25)
    assert not late([*talk, said(4, "ann", "good evening", 85)])
    assert not late(talk, author="ann")
    assert not late(talk, source=Source.NATIVE)
    assert not late(talk, marks=Marks({"0": None}))
    for text in (f"@ann {answer}", "good morning all", "Which port does your print server use?"):
        assert not late(talk, text)


def test_filters_are_taken_out_of_a_query():
    day = 24 * 3600
    query = read_query('from:"Mira K" wifi since:2026-03-01 until:2026-03-01 code', START)
    assert (query.words.split(), query.authors) == (["wifi", "code"], ("Mira K",))
    assert (query.since, query.until) == (START.timestamp() - 2 * day, START.timestamp() - day)
    for opening, closing in ("“”", "„“", "„”", "«»"):
        quoted = read_query(f"from:{opening}Mira K{closing} {opening}the code{closing}", START)
        assert quoted == read_query('from:"Mira K" "the code"', START)
    assert read_query("wifi 7d", START).since == START.timestamp() - 7 * day
    for words in ("3d printer", "3d", "cable 5m", '"a from:b c"'):
        assert read_query(words, START).words == words
    for wrong in ("wifi from:", "wifi since:soon", "wifi until:9999-12-31", "?"):
        with pytest.raises(UserError):
            read_query(wrong, START)
