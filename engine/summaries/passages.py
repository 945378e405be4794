"""A message's own words: its paragraphs and sentences, and passages trimmed for quoting."""

import re
from collections.abc import Collection, Iterator
from itertools import takewhile
from typing import NamedTuple

from engine.acts.cues import QUESTION_MARK
from engine.answers.phrases import subject_words
from engine.messages import Message
from engine.summaries.lead_ins import EDGE, matter_start
from engine.text.clipping import clip

READ_CHARACTERS = 1500
READ_SENTENCES = 8
QUOTE_CHARACTERS = 130
QUESTION_WORDS = 3  # on its subject, or it is only an "any ideas?"

ADDRESS = re.compile(r"https?://(?:www\.)?([^/\s'\")>\]]+)[^\s'\")>\]]*")
# Logs, stack traces and code make poor quotations.
MACHINERY = re.compile(
    r"\S{32,}|[{}<>=\\|]|\w:\w+:\D|\]\[|\(\)|\w\.\w+\.\w+\(|\d:\d\d:\d\d|\[ ?\d+\]|#!/"
)
# A sentence that leans on the one before it.
DANGLING = re.compile(
    r"(?:\(|(?:it|its|this|that|thats|those|they|he|she|then|also|and|but|or|not|so|because|which"
    r"|there(?! (?:is|are|was|were))|mostly|like|the other|explanation|aha\w*"
    r"|yes|yeah?|yep|no|nope|ok|okay|oh|ah|well|lol|haha|true|right|same"
    r"|и|или|но|а|он[аио]?|это|там|тут(?! есть| кто)|вот|да|ну|нет"
    r"|не|ага|то|тогда|потому|просто|тоже"
    r"|ale|alebo|lebo|ano|áno|nie|tak|to|bo|mas|sim|isso|então|mais|oui|aber|ja|pero)\b)",
    re.I,
)

_NOT_THEIR_OWN = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.S | re.M)  # code, and quoted lines
_SENTENCE_BREAK = re.compile(
    r"(?<=[.!?؟])(?<!\b\w\.)(?<!\b(?:Mt|St|Mr|Dr|vs|np|ex|eg|ie)\.)\s+|(?<=[。！？])|\n"
)
_PICTURE = re.compile(r"\[?!\[[^\]\n]*\]\([^)\s]*\)(?:\]\([^)\s]*\))?|<a?:\w+:\d+>")
_LABELLED_LINK = re.compile(r"\[([^\]\n]+)\]\(https?://[^)\s]*\)")
_EMPHASIS = re.compile(r"\*\*|^#+ ?(?=[^\W\d])", re.M)
_NEW_MATTER = re.compile(
    r"(?:also|btw|by the way|another|second|кстати|(?:и )?ещ[её]|inak)\b", re.I
)
_FIRST_WORD = re.compile(r"(\w+)\s?[,:!]\s+")


class Extract(NamedTuple):
    message: Message
    text: str


def own_sentences(text: str) -> list[str]:
    parts = _SENTENCE_BREAK.split(_NOT_THEIR_OWN.sub("\n", text[:READ_CHARACTERS]))
    return [" ".join(part.split()) for part in parts if part.strip()]


def own_paragraphs(text: str) -> list[str]:
    """Without code, quoted lines and markup, with single spaces and short web addresses."""
    own = _NOT_THEIR_OWN.sub("\n\n", readable(text))
    parts = re.split(r"\n\s*\n", ADDRESS.sub(_short_address, own))
    return [re.sub(r"\s+", _one_space, part.strip()) for part in parts if part.strip()]


def _one_space(gap: re.Match[str]) -> str:
    return "\n" if "\n" in gap[0] else " "


def split_sentences(paragraph: str) -> Iterator[tuple[int, int]]:
    """Where each sentence starts and ends."""
    start = 0
    for gap in _SENTENCE_BREAK.finditer(paragraph):
        yield start, gap.start()
        start = gap.end()
    yield start, len(paragraph)


def readable(text: str) -> str:
    """Without the markup of pictures, links and headings."""
    text = _PICTURE.sub(" ", text[:READ_CHARACTERS])
    return _EMPHASIS.sub("", _LABELLED_LINK.sub(r"\1", text))


def opening_of(message: Message) -> Extract | None:
    """As much of a message's start as a quotation holds."""
    text = trimmed(" ".join(own_sentences(readable(message.text))))
    return Extract(message, clip(text, QUOTE_CHARACTERS)) if text else None


def completed(text: str, passage: str, limit: int) -> str:
    """The passage in its setting, as far as that fits the limit.

    First comes the rest of its sentence, then a question after it, then the sentences before it,
    and last those that follow.
    """
    lines = "\n".join(each.replace("\n", " ") for each in own_paragraphs(text))
    before, found, after = lines.partition(passage.removesuffix("…") or passage)
    if not found:
        return passage
    before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    if _FIRST_WORD.fullmatch(before):
        before = ""  # the name of whoever is addressed
    if machinery := MACHINERY.search(after):
        after = after[: max(0, after.rfind(" ", 0, machinery.start()))] + "…"
    ends = [*(each.start() for each in _SENTENCE_BREAK.finditer(after)), len(after)]
    fitting = [each for each in ends if len(found) + each <= limit]
    end = ends[0] if passage.endswith("…") else 0
    if not QUESTION_MARK.search(found):
        end = next((each for each in fitting if QUESTION_MARK.search(after[:each])), end)
    for start in (0, *(each.end() for each in _SENTENCE_BREAK.finditer(before))):
        longer = trimmed(before[start:] + found)
        if len(longer) + end <= limit and found in longer and not MACHINERY.search(before[start:]):
            found = longer
            break
    end = max([end, *(each for each in ends if len(found) + each <= limit)])
    return clip(found + _without_ending(after[:end]), limit)


def with_question(text: str, passage: str, limit: int) -> str:
    """As `completed`, but past the background to what the message asks, if that comes later."""
    full = completed(text, passage, limit)
    if QUESTION_MARK.search(full):
        return full
    own = "\n".join(own_paragraphs(text))
    flat = own.replace("\n", " ")
    before, found, _ = flat.partition(passage.removesuffix("…") or passage)
    # The rest of a sentence that was cut short is no question of its own.
    later = own_sentences(own[len(before + found) :])[1 if passage.endswith("…") else 0 :]
    for question in map(trimmed, takewhile(lambda each: not _NEW_MATTER.match(each), later)):
        room = limit - len(question) - len(" … ")
        telling = len(subject_words(question)) >= QUESTION_WORDS and not MACHINERY.search(question)
        if telling and QUESTION_MARK.search(question) and room >= len(passage):
            start = completed(text, passage, room)
            follows = start.endswith("…") or f"{start} {question}" in flat
            return f"{start}{' ' if follows else ' … '}{question}"
    return full


def _short_address(address: re.Match[str]) -> str:
    return f"[{address[1]}]"


def trimmed(sentence: str, names: Collection[str] = ()) -> str:
    """From where its matter starts, after any "hi all," and "@name", and without web addresses."""
    rest, longer = sentence, None
    while rest != longer:
        longer, rest = rest, rest[matter_start(rest) :]
        if (word := _FIRST_WORD.match(rest)) and word[1].lower() in names:
            rest = rest[word.end() :]
    return ADDRESS.sub(_short_address, _without_ending(rest))


def _without_ending(text: str) -> str:
    words = text.split(" ")
    while words and EDGE.fullmatch(words[-1]):
        words.pop()
    return " ".join(words).rstrip(",;: ")


def bare_address(address: str, limit: int) -> str:
    """A web address without its scheme and query, which tell a reader nothing."""
    return clip(re.sub(r"^https?://(?:www\.)?|[?#](?!v=).*|&.*", "", address).rstrip("/.,"), limit)
