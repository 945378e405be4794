import pytest

from engine.topics.spelling import spelt_alike


@pytest.mark.parametrize(
    ("word", "keyword"),
    [
        ("antennas", "antenna"),
        ("anténu", "antény"),
        ("гатлинге", "gatling"),
        ("дженкинс", "jenkins"),
        ("打印", "打印"),
        ("ci", "ci"),
    ],
)
def test_one_word_in_two_spellings(word, keyword):
    assert spelt_alike([word], [keyword])[0, 0] > 0.8


@pytest.mark.parametrize(
    ("word", "keyword"), [("jars", "jams"), ("transmit", "translation"), ("ь", "r"), ("cd", "ci")]
)
def test_words_that_only_begin_alike(word, keyword):
    assert spelt_alike([word], [keyword])[0, 0] < 0.2
