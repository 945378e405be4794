from datetime import UTC, datetime, timedelta
from math import log, pi, sqrt

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

from engine.acts.act import Act
from engine.answers.questions import Answer, Question
from engine.errors import UserError
from engine.links.threads import place
from engine.messages import Kind, Link, Message, Source
from engine.participation import marks
from engine.participation.centrality import centralities
from engine.participation.feedback import give_feedback
from engine.participation.pairs import Pair, find_pairs
from engine.participation.scoring import fit_weights, score_members
from engine.participation.surface import surface_measures, syllables_in
from engine.participation.talk import Talk
from engine.participation.voices import chain_words
from engine.participation.weights import DEFAULT_WEIGHTS, read_weights, write_weights

Q, S = Act.QUESTION, Act.STATEMENT
DEBATE = [
    ("ann", "Why does the printer jam with this filament?", None, Q),
    ("bob", "Wet filament swells, and printers jam at the nozzle", 0, S),
    ("ann", "Thanks, I will dry the filament", 1, Act.THANKS),
    ("cy", "lol", None, Act.OTHER),
    ("dee", "A photo of the nozzle would help, one picture is enough", 1, S),
    ("ann", "Here is the picture, and a second photo of the printer", 4, S),
]


def placed_and_acts(lines):
    linked = []
    for n, (author, text, parent, _) in enumerate(lines):
        time = datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=n)
        kind = Kind.BOT if author == "bot" else Kind.MESSAGE
        link = Link.given(str(n), None if parent is None else str(parent), Source.NATIVE)
        linked.append((Message(str(n), time, author, author, text, kind=kind), link))
    return list(place(linked, 0.5)), [line[3] for line in lines]


def talk_of(lines, table):
    return Talk.of(*placed_and_acts(lines), table)


@pytest.fixture
def judge(table, encoder):
    def run(lines, relations=True):
        placed, acts = placed_and_acts(lines)
        answers = tuple(Answer(each.message, 0.9) for each in placed[1:2])
        asked = [Question(placed[0].message, 0.9, False, answers)] if answers else []
        return give_feedback(placed, acts, asked, table, encoder.encode, relations=relations)

    return run


def test_a_debate(judge):
    feedback = judge([*DEBATE, ("bot", "filament filament", 0, S)])
    assert [member.author for member in feedback.talk.members] == ["ann", "bob", "cy", "dee"]
    voices = {voice.word: (voice.rows.tolist(), voice.members) for voice in feedback.voices}
    assert voices["printer"] == ([0, 1, 5], 2) and "the" not in voices and "swells" not in voices
    assert {"photo", "picture"} in [{v.word for v in chain.voices} for chain in feedback.chains]
    assert feedback.pairs == [None, Pair.ANSWER, Pair.THANKS, None, None, None]
    assert feedback.measures["questions"].tolist() == [1, 0, 0, 0]
    assert feedback.measures["answers"].tolist() == [0, 1, 0, 0]
    scores = feedback.measures["score"]
    assert scores.sum() == pytest.approx(100) and scores.argmin() == 2
    assert feedback.measures["coverage"][2] == 0 < feedback.measures["coverage"][3]
    assert feedback.key_messages[0][0] == 0 and feedback.key_messages[2] == []
    assert (feedback.overall.exchange, feedback.overall.answered) == (5 / 6, 1)


def test_without_relations_no_graph_is_measured(judge):
    names = set(judge(DEBATE).measures) - set(judge(DEBATE, relations=False).measures)
    assert len(names) == 12 and all(name.endswith(("_by_count", "_by_mark")) for name in names)


@pytest.mark.parametrize("text", ["", "👍", "hello"])
def test_one_bare_message(judge, text):
    feedback = judge([("ann", text, None, S)])
    assert feedback.measures["score"].tolist() == [100] and feedback.overall.score == 0


def test_marks_follow_the_equations(table, monkeypatch):
    lines = [("a", "nozzle nozzle", None, Q), ("b", "nozzle", 0, S), ("c", "nozzle", 0, Act.THANKS)]
    talk = talk_of(lines, table)
    keywords = talk.texts.vocabulary.vectors(np.array([1]))
    found = marks.mark_messages(talk, find_pairs(talk), keywords)
    first = (13 / 10 + 0.9 * 6 * (1 + log(2))) * (1 + log(3))
    reply = (6 / 10 + 0.9 * 6) * (1 + log(2))
    own = np.array([first, reply, reply]) * (1 + np.exp(-np.array([0, 1, 4]) / 2) / sqrt(2 * pi))
    assert found.own == pytest.approx(own, rel=0.01)
    assert found.carried == pytest.approx(own[0] + own * [0, 1.2, 0.3], rel=0.01)


def test_a_word_joins_a_chain_only_if_near_most_of_it():
    angles = np.radians([0, 40, 80, 20])
    assert chain_words(np.column_stack([np.cos(angles), np.sin(angles)])) == [[0, 1, 3], [2]]


def test_centralities_agree_with_networkx():
    weights = np.random.default_rng(0).integers(0, 5, (9, 9)) * (np.arange(81) % 4 == 1).reshape(
        9, 9
    )
    np.fill_diagonal(weights, 0)
    found = centralities(sparse.csr_array(weights.astype(float)))
    directed = nx.from_numpy_array(weights, create_using=nx.DiGraph)
    ties = nx.from_numpy_array(weights + weights.T)
    for name, expected in {
        "in_degree": dict(directed.in_degree(weight="weight")),
        "pagerank": nx.pagerank(directed, max_iter=500, tol=1e-10),
        "eigenvector": nx.eigenvector_centrality(ties, 5000, 1e-10, weight="weight"),
        "closeness": nx.closeness_centrality(ties, distance=lambda a, b, tie: 1 / tie["weight"]),
    }.items():
        assert found[name] == pytest.approx([expected[n] for n in range(9)], abs=1e-4), name


def test_readability_is_for_english_only(table):
    english = "The cat sat on the mat. " * 4 + "The dog sat on the mta."
    talk = talk_of(
        [("ann", english, None, S), ("оля", "Кошка сидит на коврике. " * 8, 0, S)], table
    )
    found = surface_measures(talk)
    assert found["reading_ease"][0] == pytest.approx(206.835 - 1.015 * 6 - 84.6)
    assert found["spelling"][0] == pytest.approx(100 * 29 / 30)
    assert np.isnan([found[n][1] for n in ("spelling", "reading_ease", "fog", "grade_level")]).all()
    assert found["words"].tolist() == [30, 32] and found["surface"].sum() == pytest.approx(100)
    words = ["the", "make", "table", "jumped", "wanted", "boxes", "conversation"]
    assert list(map(syllables_in, words)) == [1, 1, 2, 1, 2, 2, 4]


def test_a_passage_is_where_members_take_up_each_others_words(judge):
    alone = [("cy", "walking my spaniel downtown", None, S)] * 30
    close = [("ab"[n % 2], "the nozzle, filament and extruder", 29 + n, S) for n in range(12)]
    [passage] = judge(alone + close + alone).passages
    assert set(range(32, 40)) <= set(passage.rows) <= set(range(26, 46))
    assert judge(alone).passages == []


def test_fitting_finds_what_a_tutor_values():
    chance = np.random.default_rng(0)
    measures = {name: chance.random(40) for name in DEFAULT_WEIGHTS}
    grades = dict(enumerate(measures["coverage"] + measures["in_degree_by_count"]))
    fitted = fit_weights(measures, grades)
    assert min(fitted.weights["coverage"], fitted.weights["in_degree_by_count"]) > 30
    assert all(2 <= each <= 40 for each in fitted.weights.values())
    assert sum(fitted.weights.values()) == pytest.approx(100, abs=0.5)
    assert fitted.before < 0.6 and fitted.held_out > 0.95
    scores = score_members(measures, read_weights(write_weights(fitted.weights)))
    assert np.corrcoef(scores, list(grades.values()))[0, 1] == pytest.approx(fitted.after, abs=0.01)
    noise = fit_weights(measures, dict(enumerate(chance.random(12))))
    assert noise.held_out < noise.after - 0.2
    with pytest.raises(UserError, match="grades that differ"):
        fit_weights(measures, dict.fromkeys(range(9), 7))


@pytest.mark.parametrize("text", ["", "charm=3", "marks", "marks=-1", "marks=nan"])
def test_bad_weights_are_refused(text):
    with pytest.raises(ValueError):
        read_weights(text)
