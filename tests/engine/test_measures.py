import math

import pytest

from engine.links.measures import score, threads

# Two threads, a-b-c-d and e-f.
LABELS = {"a": ["a"], "b": ["a"], "c": ["b"], "d": ["c"], "e": ["e"], "f": ["e"]}
PERFECT = {"a": None, "b": "a", "c": "b", "d": "c", "e": None, "f": "e"}


def test_a_perfect_answer_scores_100():
    assert score([(LABELS, PERFECT)]) == (100, 100, 100, 100)


def test_a_wrong_parent_in_the_right_thread_costs_only_link_f1():
    assert score([(LABELS, PERFECT | {"d": "a"})]) == pytest.approx((500 / 6, 100, 100, 100))


def test_a_thread_cut_in_half():
    scores = score([(LABELS, PERFECT | {"c": None})])
    assert scores.scaled_vi == pytest.approx(100 * (1 - (4 / 6) / math.log2(6)))  # 1 bit for 4 of 6
    assert scores.one_to_one == pytest.approx(400 / 6)
    assert scores.exact_f1 == pytest.approx(40)  # precision 1/3, recall 1/2


def test_one_message_threads_do_not_count_as_exact():
    labels = {"a": ["a"], "b": ["b"], "c": ["b"]}
    assert score([(labels, dict.fromkeys(labels))]).exact_f1 == 0


def test_a_second_labelled_parent_lowers_recall():
    labels = LABELS | {"d": ["b", "c"]}
    assert score([(labels, PERFECT)]).link_f1 == pytest.approx(200 * 6 / 13)


def test_matching_is_optimal_rather_than_greedy():
    def chains(*groups):
        return {m: group[0] for group in groups for m in group}

    labels = {message: [first] for message, first in chains("abcde", "fg").items()}
    assert score([(labels, chains("abcfg", "de"))]).one_to_one == pytest.approx(400 / 7)


def test_logs_are_pooled_and_their_ids_kept_apart():
    alone = dict.fromkeys(LABELS)
    scores = score([(LABELS, PERFECT), (LABELS, alone)])
    assert scores.link_f1 == pytest.approx(800 / 12)
    assert scores.one_to_one == pytest.approx(800 / 12)


def test_unlabelled_messages_join_threads_but_are_not_in_them():
    assert threads({"x": ["old"], "y": ["old"], "z": ["z"]}) == [{"x", "y"}, {"z"}]
