"""Page's proxes and the readability formulas, for each member. NaN means "does not apply"."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from engine.acts.sentences import sentences
from engine.participation.scoring import shares
from engine.participation.talk import Talk, Values
from engine.text.word_lists import look_up

LEAST_WORDS = 20  # fewer do not show a language, nor how hard they are to read
ENGLISH_SHARE = 0.12  # of a member's words; English talk has about 0.3
JARGON_USERS = 3  # a word that so many members write is spelt right, whatever the dictionary says
_ENGLISH = re.compile(
    "the|and|you|that|it|it's|for|with|this|have|not|but|are|what|can|if|on|my|your|just|they"
    "|there|from|how|of|to|is|be|i|i'm|don't|at|or|do|would|will"
)
_SYLLABLE = re.compile(r"[aeiouy]+")
_SILENT_END = re.compile(
    r"(?<=[aeiouy])[^aeiouy]*?(?:[^aeiouyl]e|(?<=[aeiou])le|[^aeiouytd]ed|[^aeiouyscgxzhl]es)$"
)

# Table 2 of appendix 4.
_QUALITIES = {
    "fluency": (
        "characters",
        "words",
        "different_words",
        "message_characters",
        "messages",
        "sentences",
    ),
    "diction": ("word_length", "word_length_deviation"),
    "structure": ("messages", "message_words", "message_characters"),
}


def surface_measures(talk: Talk) -> dict[str, Values]:
    counts = talk.by_member @ talk.counts
    messages, words = talk.by_member.sum(axis=1), counts.sum(axis=1)
    characters = talk.by_member @ np.array([len(text.strip()) for text in talk.prose])
    said = talk.by_member @ np.array([len(sentences(text)) for text in talk.prose])

    def per_word(values: object) -> Values:
        return np.asarray(counts @ np.asarray(values, float) / np.maximum(words, 1))

    length = per_word(talk.lengths)
    measures = {
        "messages": messages,
        "sentences": said,
        "words": words,
        "different_words": counts.sign().sum(axis=1),
        "characters": characters,
        "message_words": words / messages,
        "message_characters": characters / messages,
        "word_length": length,
        "word_length_deviation": np.sqrt((per_word(talk.lengths**2) - length**2).clip(0)),
    }
    english = (words >= LEAST_WORDS) & (
        per_word([bool(_ENGLISH.fullmatch(w)) for w in talk.words]) >= ENGLISH_SHARE
    )
    read = counts[english].sum(axis=0) > 0
    syllables = np.array(
        [r and syllables_in(w) for w, r in zip(talk.words, read, strict=True)], int
    )
    right = counts.sign().sum(axis=0) >= JARGON_USERS
    right[read] |= np.array(_spelt_right([talk.words[n] for n in np.flatnonzero(read)]), bool)
    sentence, word = words / np.maximum(said, 1), per_word(syllables)
    only_english = {
        "spelling": 100 * per_word(right),
        "reading_ease": 206.835 - 1.015 * sentence - 84.6 * word,
        "fog": 0.4 * (sentence + 100 * per_word(syllables > 2)),
        "grade_level": 0.39 * sentence + 11.8 * word - 15.59,
    }
    measures |= {name: np.where(english, each, np.nan) for name, each in only_english.items()}
    return measures | _page_grades(measures)


def _page_grades(measures: Mapping[str, Values]) -> dict[str, Values]:
    """Each quality as a percentage of all members' together, and `surface` as their mean."""
    grades = {
        quality: np.mean([shares(measures[name]) for name in names], axis=0)
        for quality, names in _QUALITIES.items()
    }
    # Whoever is not checked counts as average, so that another language costs nothing.
    checked = ~np.isnan(spelling := measures["spelling"])
    spelling = np.where(checked, spelling, spelling[checked].mean() if checked.any() else 1)
    return grades | {"surface": np.mean([*grades.values(), shares(spelling)], axis=0)}


def syllables_in(word: str) -> int:
    """An estimate: its groups of vowels, less a silent ending."""
    word = word[:40]
    return max(1, len(_SYLLABLE.findall(word)) - bool(_SILENT_END.search(word)))


def _spelt_right(words: Sequence[str]) -> list[bool]:
    known = look_up("english_words", words)
    return [not word.isalpha() or not word.isascii() or word in known for word in words]
