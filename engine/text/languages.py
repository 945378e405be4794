"""Stop words and stems, for the languages that a room's own words show it to speak."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache

from Stemmer import Stemmer

STEMMED = ("en", "es", "pt", "de", "fr", "pl")  # in Latin script; Cyrillic needs no choice
LEAST_SHARE = 0.02  # of a room's words, which a further language's stop words must make up
# Snowball has no Ukrainian. With these letters changed, the Russian rules fit most of its endings.
_AS_RUSSIAN = str.maketrans("іїєґё", "ииеге")


def languages_of(uses: Counter[str]) -> list[str]:
    """From the counts of words in lower case, the most used first. English is always among them."""
    held = {language: uses.keys() & words for language, words in _stop_lists().items()}
    languages, covered = ["en"], set(held["en"])

    def count(words: Iterable[str]) -> int:
        return sum(uses[word] for word in words)

    while True:
        best = max(held, key=lambda language: count(held[language] - covered))
        if count(held[best] - covered) <= LEAST_SHARE * uses.total():
            return sorted(languages, key=lambda language: -count(held[language]))
        languages.append(best)
        covered |= held[best]


def stop_words(languages: Iterable[str]) -> set[str]:
    """Ask only for a room's own languages, since one language's stop word is another's subject."""
    return {word for language in languages for word in _stop_lists()[language]}


def stemmer(language: str = "en") -> Callable[[str], str]:
    """Snowball, for words in lower case. Each thread needs its own."""
    latin, russian = Stemmer(language, 0).stemWord, Stemmer("ru", 0).stemWord
    return lambda word: (
        russian(word.translate(_AS_RUSSIAN)) if "а" <= word[-1:] <= "ґ" else latin(word)
    )


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    import stopwordsiso  # it reads every list as it is imported

    languages = sorted(stopwordsiso.langs())
    return {
        name: frozenset(filter(str.isalpha, stopwordsiso.stopwords(name))) for name in languages
    }
