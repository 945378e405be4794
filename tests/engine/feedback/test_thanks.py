import pytest

from engine.answers.questions import Answer, Question
from engine.participation.thanks import thanked_answers
from tests.engine.topics.talk import talk

ASKED = ("How do I level the bed?", None, "mira")
FIRST, SECOND = ("Turn the knobs", 0, "ines"), ("Use the probe", 0, "omar")


def thanked(lines, chance=0.6, approved=()):
    placed = talk(ASKED, FIRST, SECOND, *lines)
    answers = tuple(Answer(each.message, chance) for each in placed[1:3])
    questions = [Question(placed[0].message, 0.9, False, answers)]
    return [who for who in ("ines", "omar") if thanked_answers(who, placed, questions, approved)]


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (("thanks!", 1, "mira"), ["ines"]),
        (("спасибо", 0, "mira"), ["omar"]),
        (("thanks!", 1, "zoe"), []),
        (("no thanks", 1, "mira"), []),
        (("thanks for the cake", None, "mira"), []),
    ],
)
def test_thanks_count_from_the_asker_to_the_member_they_are_meant_for(last, expected):
    assert thanked([last]) == expected


def test_a_reaction_or_a_mark_counts_but_thanks_for_no_answer_do_not():
    assert thanked([], approved={("1", "mira"), ("2", "zoe")}) == ["ines"]
    assert thanked([], chance=1.0) == ["ines", "omar"]
    assert thanked([("thanks!", 1, "mira")], chance=0.1) == []
