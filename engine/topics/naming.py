"""Names groups of threads by the phrases that set each apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice, pairwise
from math import log

import stopwordsiso

from engine.answers.phrases import subject_words
from engine.messages import Kind, Message
from engine.summaries.passages import own_sentences
from engine.topics import russian
from engine.topics.meanings import Meanings, Vectors
from engine.topics.terms import name_words, stem

Thread = Sequence[Message]
Phrase = tuple[str, ...]  # one or two stems

READ_CHARACTERS = 300
CANDIDATES = 12
PHRASES_IN_NAME = 3
NAME_CHARACTERS = 32

# Anything with a dot or slash inside is an address, a path or a version, and is taken whole.
_TOKEN = re.compile(r"@\S+|[\w-]+[./\\:=_]+\w\S*|[^\W_]+(?:['’-][^\W_]+)*|[^\w\s]")
_WORDLIKE = re.compile(r"(?=(?:.*[^\W\d]){2})[^\W_]+(?:-[^\W_]+)?")
_UNSPACED = re.compile("[\u3040-\u9fff]")
# In Chinese and Japanese, the nouns are runs of katakana and pairs of ideographs.
_UNSPACED_WORD = re.compile(r"[\u30a1-\u30fc]{2,}|[\u4e00-\u9fff]{2}|[a-zA-Z]{3,}")
_CYRILLIC = re.compile("[а-яё]", re.I)
# Words that a list of stop words lacks, yet which name nothing.
_EMPTY_WORD = re.compile(
    r"[a-z]{2,}[^ep]ly|[a-z]{2,}[^e]ed|cool|nice|awesome|amazing|pretty|stuff|bit|lot|times?|ya"
    r"|yeah|yep|nope|haha+|kinda|gonna|wait|guess|hope|love|bad|fine|easy|happy|curious|true|weird"
    r"|\w*days?|yummy|shit\w*|fuck\w*|crap\w*|damn|кажд\w+|хуй\w*|пизд\w+|говн\w+|бля\w*|хрен\w*|фигн\w+"
    r"|врем(?:я|ени)|д(?:ень|ня|ней)|случа\w+|вариант\w*|люд\w+|человек\w*|штук\w|норм|ок|вроде"
    r"|задач\w*|момент\w*|смысл\w*|принцип\w*|цело?м?|итог\w*|дел[оеа]|сторон\w+|тип\w?"
)


def name_groups(
    groups: Sequence[Sequence[Thread]], centres: Vectors, room: Thread, meanings: Meanings
) -> list[str]:
    """A different name for each group, or an empty one where its words give none."""
    reader = PhraseReader(room)
    uses = [[reader.count(thread) for thread in group] for group in groups]
    weights = [_weigh(group) for group in uses]
    overall: Counter[Phrase] = sum(weights, Counter())
    names = []
    taken: set[str] = set()
    for weight, centre in zip(weights, centres, strict=True):
        # A pair says more than a word, and is always the rarer.
        scores = {p: len(p) * own * own / overall[p] for p, own in weight.items()}
        ranked = ((p, reader.heading(p)) for p in sorted(scores, key=lambda p: -scores[p]))
        best = list(islice(((p, heading) for p, heading in ranked if heading), CANDIDATES))
        aptness = meanings.of_phrases([heading for _, heading in best]) @ centre
        for (phrase, heading), apt in zip(best, aptness.clip(0.1, 1).tolist(), strict=True):
            scores[phrase] *= apt * (0.4 if heading.endswith("ing") else 1)  # most often a verb
        names.append(_join([(scores[p], p, heading) for p, heading in best], taken))
    return names


def _weigh(threads: Sequence[Counter[Phrase]]) -> Counter[Phrase]:
    """Use in many threads counts for more than repetition in one. A pair must recur to count."""
    weight: defaultdict[Phrase, float] = defaultdict(float)
    total: Counter[Phrase] = Counter()
    for counts in threads:
        total.update(counts)
        for phrase, count in counts.items():
            weight[phrase] += 1 + log(count)
    return Counter({p: w for p, w in weight.items() if len(p) == 1 or total[p] > 1})


def _join(candidates: list[tuple[float, Phrase, str]], taken: set[str]) -> str:
    parts: list[str] = []
    least = 0.0
    for score, phrase, heading in sorted(candidates, reverse=True):
        longer = [*parts, heading]
        fits = len(longer) <= PHRASES_IN_NAME and len(", ".join(longer)) <= NAME_CHARACTERS
        if fits and score >= least and taken.isdisjoint(phrase):
            parts, least = longer, max(least, score / 3)
            taken.update(phrase)
    return ", ".join(parts)


class PhraseReader:
    """Finds the phrases that may stand in a name, and remembers how the room spells them."""

    def __init__(self, room: Thread) -> None:
        self._names = set(map(stem, name_words(room)))
        self._languages = _languages_of(room[:: max(1, len(room) // 400)])
        self._stop_words = set(chain(*(_stop_lists()[each] for each in self._languages)))
        self._stems: dict[str, str | None] = {}
        self._spellings: defaultdict[Phrase, Counter[str]] = defaultdict(Counter)

    def count(self, thread: Thread) -> Counter[Phrase]:
        """In how many of the thread's messages each phrase stands."""
        spoken = [message for message in thread if message.kind is Kind.MESSAGE]
        return Counter(chain(*(dict.fromkeys(self._phrases(message.text)) for message in spoken)))

    def heading(self, phrase: Phrase) -> str | None:
        """The commonest spelling, as a heading would have it; None if it cannot be one."""
        forms = self._spellings[phrase]
        # A capital may only mark a sentence's start.
        form = max(
            forms,
            key=lambda form: forms[form] * (0.3 if form[1:].islower() and form[0].isupper() else 1),
        )
        if "ru" in self._languages and _CYRILLIC.search(form):
            return russian.as_heading(form.split())
        return form

    def _phrases(self, text: str) -> Iterator[Phrase]:
        words = [(word, self.stem_of(word)) for word in _words(text)]
        for word, root in words:
            if root:
                self._spellings[root,][word] += 1
                yield (root,)
        for (word, root), (next_word, next_root) in pairwise(words):
            if root and next_root and root != next_root:
                space = "" if _UNSPACED.match(word) else " "
                self._spellings[root, next_root][f"{word}{space}{next_word}"] += 1
                yield root, next_root

    def stem_of(self, word: str) -> str | None:
        if word not in self._stems:
            plain = word.lower()
            usable = (
                len(word) <= NAME_CHARACTERS
                and _WORDLIKE.fullmatch(word)
                and plain.replace("ё", "е") not in self._stop_words
                and subject_words(plain)
                and not _EMPTY_WORD.fullmatch(plain)
                and self._names.isdisjoint(map(stem, plain.split("-")))
            )
            self._stems[word] = stem(plain) if usable else None
        return self._stems[word]


def _words(text: str) -> Iterator[str]:
    for token in _TOKEN.findall(" . ".join(own_sentences(text[:READ_CHARACTERS]))):
        yield from _UNSPACED_WORD.findall(token) if _UNSPACED.search(token) else [token]


def _languages_of(sample: Thread) -> list[str]:
    """Only their stop words apply, since one language's stop word is another's subject."""
    used = Counter(word.lower() for message in sample for word in _words(message.text))
    lists = _stop_lists()
    languages, chosen = ["en"], lists["en"]
    while True:
        gains = {
            language: sum(used[word] for word in (words & used.keys()) - chosen)
            for language, words in lists.items()
        }
        best = max(gains, key=lambda language: gains[language])
        if gains[best] <= 0.02 * used.total():
            return languages
        languages.append(best)
        chosen |= lists[best]


@cache
def _stop_lists() -> dict[str, frozenset[str]]:
    languages = sorted(stopwordsiso.langs())
    return {
        name: frozenset(filter(str.isalpha, stopwordsiso.stopwords(name))) for name in languages
    }
