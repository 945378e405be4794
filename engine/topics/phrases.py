"""The words, and pairs of words, that may name a topic."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise

from engine.answers.phrases import subject_words
from engine.messages import Message
from engine.summaries.passages import own_sentences
from engine.text.filler import NO_NAME
from engine.text.languages import STEMMED, languages_of, stemmer, stop_words
from engine.topics import russian
from engine.topics.terms import name_words, stem

Thread = Sequence[Message]
Phrase = tuple[str, ...]  # one or two roots, or three of a name

READ_CHARACTERS = 300
NAME_CHARACTERS = 24
ROOT_LETTERS = 7  # with fewer, "internet" and "interview" would be one word

# Anything with a dot or slash inside is an address, a path or a version, and is taken whole.
_TOKEN = re.compile(r"@\S+|[\w-]+[./\\:=_]+\w\S*|[^\W_]+(?:['’-][^\W_]+)*|[^\w\s]")
_WORDLIKE = re.compile(r"(?!\d\d|\d[GMKk])(?=(?:.*[^\W\d]){2})[^\W_]+(?:-[^\W_]+)?")
_UNSPACED = re.compile("[\u3040-\u9fff]")
# In Chinese and Japanese, the nouns are runs of katakana and pairs of ideographs.
_UNSPACED_WORD = re.compile(r"[\u30a1-\u30fc]{2,}|[\u4e00-\u9fff]{2}|[a-zA-Z]{3,}")
_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_CASE_ENDING = re.compile(r"(?<=[a-z]{4})(?:[aiouy]|o[mvuw]|ami|ach)$")  # Slavic, with no stemmer
_OBLIQUE = re.compile(r"(?:[uyęąуюі]|o[mvu]|ów|ami|ach|owi|rze|iem|ом|ів|[ая](?:х|ми?)|ого|ої)$")
_ELISION = re.compile(r"\b(?:[dl]|qu)['’](?=\w{3})", re.I)  # French, as in "l'imprimante"
_MARKED = re.compile("[A-ZА-ЯІЇЄ0-9]")
_CYRILLIC = re.compile("[а-яё]", re.I)


class PhraseReader:
    """Finds the phrases in a room's texts, and remembers how the room spells them."""

    def __init__(self, room: Thread) -> None:
        self._names = set(map(stem, name_words(room)))
        sample = room[:: max(1, len(room) // 400)]
        languages = languages_of(Counter(w.lower() for m in sample for w in _words(m.text)))
        self._russian = next((each for each in languages if each in ("ru", "uk")), "") == "ru"
        self._stop_words = stop_words(languages)
        self._stemmer = stemmer(next(each for each in languages if each in STEMMED))
        self._stems: dict[str, str | None] = {}
        self._spellings: defaultdict[Phrase, Counter[str]] = defaultdict(Counter)
        self._marked: Counter[Phrase] = Counter()

    def phrases(self, text: str) -> list[Phrase]:
        """Each once, in the order written."""
        return list(dict.fromkeys(self._phrases(text)))

    def is_proper(self, phrase: Phrase) -> bool:
        """Whether the room often spells it with a digit, or a capital inside a sentence."""
        return self._marked[phrase] >= max(2, self._spellings[phrase].total() / 4)

    def heading(self, phrase: Phrase) -> str | None:
        """The commonest spelling, as a heading would have it; None if it cannot be one."""
        forms = self._spellings[phrase]
        form = max(forms, key=lambda form: forms[form] * _plainness(form, forms))
        if self._russian and _CYRILLIC.search(form):
            return russian.as_heading(form.split())
        return form

    def _phrases(self, text: str) -> Iterator[Phrase]:
        words = [(word, self.stem_of(word)) for word in _words(text)]
        inside = False  # a sentence
        for word, root in words:
            if root:
                self._spellings[root,][word] += 1
                self._marked[root,] += bool(_MARKED.search(word, 0 if inside else 1))
                yield (root,)
            inside = word.isalpha()
        for (word, root), (next_word, next_root) in pairwise(words):
            if root and next_root and root != next_root:
                space = "" if _UNSPACED.match(word) else " "
                self._spellings[root, next_root][f"{word}{space}{next_word}"] += 1
                yield root, next_root
        for run in zip(words, words[1:], words[2:], strict=False):
            if all(word.istitle() for word, _ in run) and run[1][1] and run[2][1]:
                name = tuple(root or word.lower() for word, root in run)
                self._spellings[name][" ".join(word for word, _ in run)] += 1
                yield name

    def stem_of(self, word: str) -> str | None:
        if word not in self._stems:
            plain = word.lower()
            usable = (
                len(word) <= NAME_CHARACTERS
                and _WORDLIKE.fullmatch(word)
                and plain.replace("ё", "е") not in self._stop_words
                and subject_words(plain)
                and not NO_NAME.fullmatch(plain)
                and self._names.isdisjoint(map(stem, plain.split("-")))
            )
            self._stems[word] = _root(self._stemmer(plain)) if usable else None
        return self._stems[word]


def _plainness(form: str, forms: Container[str]) -> float:
    """A capital may only mark a sentence's start, and an ending a case."""
    oblique = _OBLIQUE.search(form) or (form[-1] in "aа" and form[:-1] in forms)
    return (0.3 if form[1:].islower() and form[0].isupper() else 1) * (0.2 if oblique else 1)


def _root(word_stem: str) -> str:
    """Without accents, which people in a hurry leave out."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", word_stem))
    return _CASE_ENDING.sub("", unicodedata.normalize("NFC", bare))[:ROOT_LETTERS]


def _words(text: str) -> Iterator[str]:
    own = " . ".join(own_sentences(text[:READ_CHARACTERS]))
    for token in _TOKEN.findall(_ELISION.sub(", ", own)):
        yield from _UNSPACED_WORD.findall(token) if _UNSPACED.search(token) else [token]
