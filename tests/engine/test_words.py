import numpy as np
import pytest

from engine.text.words import FULLY, FULLY_FIRST, PARTLY_FIRST, UNNAMED, naming, plain_words


@pytest.mark.parametrize(
    ("text", "name", "level"),
    [
        ("Mira: which port?", "mira", FULLY_FIRST),
        ("thanks @Mira!", "Mira", FULLY),
        ("xabbu, yes", "xabbu|", FULLY_FIRST),
        ("ogra: right", "ogra_ac", PARTLY_FIRST),
        ("Иван, а логи?", "Иван Петров", PARTLY_FIRST),
        ("谢谢小明的帮助", "小明", FULLY),
        ("an admirable idea", "Mira", UNNAMED),
        ("also this", "Al", UNNAMED),
        ("anything", "🙂", UNNAMED),
    ],
)
def test_names_are_found_as_people_type_them(text, name, level):
    text, name = (np.array([*map(ord, plain_words(s))], np.uint32) for s in (text, name))
    assert naming(text, name) == level
