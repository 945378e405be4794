"""Says where in a stretch of messages an expression matches."""

import fnmatch
import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.patterns import spans
from engine.patterns.spans import Spans
from engine.patterns.speech_parts import usual_tags
from engine.patterns.tree import (
    Expression,
    Gap,
    Glob,
    Joined,
    Operator,
    PartOfSpeech,
    Repeat,
    Word,
    leaves,
)
from engine.text.numbered import NumberedTexts
from engine.text.synonyms import Synonyms
from engine.text.vocabulary import LONGEST_WORD, Flags

_COMPARED = 64  # words of a message, and four times as many before it, for `<S ref>`


class Matcher:
    def __init__(self, synonyms: Synonyms, check_time: Callable[[], None]) -> None:
        """`check_time` is called before each bounded piece of work, and may raise."""
        self._synonyms, self._vocabulary = synonyms, synonyms.vocabulary
        self._check_time = check_time
        self._known: dict[Word | Glob | PartOfSpeech, Flags] = {}

    def in_messages(self, expression: Expression, texts: NumberedTexts) -> Spans:
        """Here `a & b` may ask only that a message holds both."""
        if not isinstance(expression, Joined) or not _is_about_messages(expression):
            return spans.without_empty(self._spans(expression, texts))
        left = self.in_messages(expression.left, texts)
        right = self.in_messages(expression.right, texts)
        if expression.operator is Operator.OR:
            return left | right
        starts = texts.bounds[:-1]
        both = np.logical_or.reduceat(left, starts) & np.logical_or.reduceat(right, starts)
        return np.asarray((left | right) * both[texts.owners])

    def _spans(self, expression: Expression, texts: NumberedTexts) -> Spans:
        self._check_time()
        match expression:
            case Gap():
                return spans.anything(texts)
            case Repeat():
                return spans.single(self._repeated(expression, texts))
            case Joined(operator, left, right):
                own, other = self._spans(left, texts), self._spans(right, texts)
                self._check_time()
                if operator is Operator.THEN:
                    return spans.followed(own, other)
                return own & other if operator is Operator.AND else own | other
        if expression not in self._known:
            self._known[expression] = self._words(expression)
        return spans.single(self._known[expression][texts.tokens])

    def _words(self, leaf: Word | Glob | PartOfSpeech) -> Flags:
        vocabulary = self._vocabulary
        if isinstance(leaf, PartOfSpeech):
            return np.asarray(self._tags == leaf.tag)
        if isinstance(leaf, Glob):
            fits = re.compile(fnmatch.translate(leaf.text)).match  # which never backtracks
            return np.array([len(w) <= LONGEST_WORD and bool(fits(w)) for w in vocabulary.ids])
        found = np.zeros(len(vocabulary.ids), bool)
        if leaf.text in vocabulary.ids:
            found[vocabulary.ids[leaf.text]] = True
        if leaf.synonyms:
            found |= self._synonyms.of(leaf.text)
        if leaf.stem:
            found |= vocabulary.same_stem(leaf.text)
            found |= np.isin(vocabulary.stems, vocabulary.stems[found])
        return found

    @cached_property
    def _tags(self) -> NDArray[np.str_]:
        return np.array(usual_tags(self._synonyms.words))

    @cached_property
    def _stem_numbers(self) -> NDArray[np.intp]:
        return np.unique(self._vocabulary.stems, return_inverse=True)[1]

    def _repeated(self, leaf: Repeat, texts: NumberedTexts) -> Flags:
        kinds = self._stem_numbers[texts.tokens] if leaf.stem else texts.tokens.astype(np.int64)
        # The uses of one word sort by message, and lie out of reach of any other word's.
        uses, places = np.unique(
            kinds * (len(texts) + leaf.reach) + texts.owners, return_inverse=True
        )
        found: Flags = np.append(False, np.diff(uses) <= leaf.reach)[places]
        found &= self._vocabulary.is_word[texts.tokens]
        for row in range(1, len(texts)) if leaf.synonyms else ():
            self._check_time()
            first, start, end = texts.bounds[[max(0, row - leaf.reach), row, row + 1]]
            own = slice(start, min(end, start + _COMPARED))
            before = np.unique(texts.tokens[max(first, start - 4 * _COMPARED) : start])
            found[own] |= self._synonyms.between(texts.tokens[own], before)
        return found


def _is_about_messages(joined: Joined) -> bool:
    """In the paper both sides of `&` match one text, which two different words never can."""
    if joined.operator is not Operator.AND:
        return joined.operator is Operator.OR
    left, right = ({type(leaf) for leaf in leaves(side)} for side in (joined.left, joined.right))
    return Gap not in left & right and not (left | right) & {Repeat, PartOfSpeech}
