"""What a parsed pattern is made of."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    stem: bool = False
    synonyms: bool = False


@dataclass(frozen=True, slots=True)
class Glob:
    """One word, in which `*` stands for any letters."""

    text: str


@dataclass(frozen=True, slots=True)
class Repeat:
    """`<ref>`: a word that is also in one of the messages before."""

    reach: int
    stem: bool = False
    synonyms: bool = False


@dataclass(frozen=True, slots=True)
class PartOfSpeech:
    tag: str


@dataclass(frozen=True, slots=True)
class Gap:
    """`*`: any words, or none."""


class Operator(StrEnum):
    THEN = "then"
    AND = "&"
    OR = "|"


@dataclass(frozen=True, slots=True)
class Joined:
    operator: Operator
    left: "Expression"
    right: "Expression"
    size: int  # of its leaves; a variable that is used twice counts twice


Leaf = Word | Glob | Repeat | PartOfSpeech | Gap
Expression = Leaf | Joined


class Filter(StrEnum):
    MAX = "max"
    MIN = "min"
    MAX_R = "max_r"
    MIN_R = "min_r"


class Pattern(NamedTuple):
    parts: tuple[Expression, ...]  # one, or the two sides of `#`
    distances: range  # in messages, from the first part's to the second's
    filter: Filter | None


def leaves(expression: Expression) -> list[Leaf]:
    if isinstance(expression, Joined):
        return leaves(expression.left) + leaves(expression.right)
    return [expression]
