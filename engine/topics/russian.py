"""Puts a Russian phrase into the form that a heading has."""

from collections.abc import Sequence
from functools import cache
from typing import Any

_PERSONAL = {"Name", "Surn", "Patr"}
_OBLIQUE = ("ами", "ями", "ах", "ях", "ов", "ом", "ой")  # endings that betray even an unknown noun


def as_heading(words: Sequence[str]) -> str | None:
    """One or two words in the nominative, or None when they are no noun phrase."""
    readings = [_reading(word) for word in words]
    if any(each and each.tag.grammemes & _PERSONAL for each in readings):
        return None
    kinds = [each.tag.POS if each else "NOUN" for each in readings]
    first, last = readings[0], readings[-1]
    if kinds == ["NOUN"]:
        return _inflected(first, words[0], {"nomn"})
    if kinds == ["NOUN", "NOUN"] and (not last or (first and _can_be_genitive(words[1]))):
        return f"{_inflected(first, words[0], {'nomn'})} {words[1].lower() if last else words[1]}"
    if kinds == ["ADJF", "NOUN"] and last and last.tag.gender:
        noun = _inflected(last, words[1], {"nomn", "sing"})
        return f"{_inflected(first, words[0], {'nomn', 'sing', last.tag.gender})} {noun}"
    return None


def _reading(word: str) -> Any:
    """The likeliest reading. Latin words and unknown nouns are jargon, which is left as it is."""
    best = _analyser().parse(word)[0]
    jargon = best.tag.POS is None or (
        not best.is_known and best.tag.POS == "NOUN" and not word.endswith(_OBLIQUE)
    )
    return None if jargon else best


def _can_be_genitive(word: str) -> bool:
    return any(reading.tag.case == "gent" for reading in _analyser().parse(word))


def _inflected(reading: Any, word: str, form: set[str]) -> str:
    changed = reading and reading.inflect(form)
    return str(changed.word) if changed else word


@cache
def _analyser() -> Any:
    from pymorphy3 import MorphAnalyzer

    return MorphAnalyzer()
