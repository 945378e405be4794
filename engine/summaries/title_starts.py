"""Where a title may start. One that starts inside a clause seldom makes sense alone."""

import re
from bisect import bisect_left, bisect_right

import numpy as np

from engine.compiled import Array
from engine.summaries.cues import DOUBT, is_news
from engine.summaries.lead_ins import matter_start
from engine.summaries.passages import trimmed
from engine.summaries.spans import text_of
from engine.summaries.thread_words import ThreadWords

NEWS_MESSAGES, NEWS_SENTENCES = 3, 2  # an announcement comes first, or it is an aside

_ENDS_CLAUSE = re.compile(r"@.*|-|.*[,;:–—，、]")
_CONJUNCTION = re.compile(r"but|so|because|что|но|що|але|ale|že|ze|że|mas|pero|mais|aber|dass")
# "Does anyone know how to…" says the same from its question word on.
_QUESTION_WORD = re.compile(r"how|why|where|почему|чому|pre[cč]o|dlaczego|pourquoi|warum")
_STATING = re.compile(r"\w+['’]s|thats|is|was|вот", re.I)  # "that's why" asks nothing


def clause_starts(words: ThreadWords) -> Array:
    """The words that start a sentence or a clause, except after a "not" or "if" that they need."""
    columns = words.columns
    joins = ~columns.opens & [_CONJUNCTION.fullmatch(each) is not None for each in columns.text]
    marks = [_ENDS_CLAUSE.fullmatch(each) is not None for each in columns.text]
    doubts = [DOUBT.search(each.lower()) is not None for each in columns.text]
    fresh = columns.opens | np.roll(marks, 1)
    doubted = latest(np.roll(doubts, 1)) > latest(fresh)
    asking = np.array([_QUESTION_WORD.fullmatch(each) is not None for each in columns.text])
    asking &= ~np.roll([_STATING.fullmatch(each) is not None for each in columns.text], 1)
    return _past_lead_ins(words, (fresh | np.roll(joins, 1) | asking) & ~joins & ~doubted)


def _past_lead_ins(words: ThreadWords, starts: Array) -> Array:
    """Moves each start past any "hi, quick question:", which would use up a title's room."""
    columns, moved = words.columns, np.zeros_like(starts)
    paragraphs, offsets = columns.paragraph.tolist(), columns.start.tolist()
    for at in np.flatnonzero(starts).tolist():
        own = paragraphs[at]
        matter = matter_start(words.paragraphs[own], offsets[at])
        place = bisect_left(offsets, matter, at, end := bisect_right(paragraphs, own))
        if place < end:
            moved[place] = True
    return moved


def latest(marked: Array) -> Array:
    """For each place, the last marked one up to it, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))


def news_starts(words: ThreadWords, starts: Array, limit: int) -> Array:
    """Those of `starts` that open an announcement, with its news within `limit` characters."""
    columns = words.columns
    early = (words.inputs.places < NEWS_MESSAGES) & (columns.sentence < NEWS_SENTENCES)
    found, sentences = np.zeros(len(early), bool), latest(columns.opens)
    for at in np.flatnonzero(starts & early).tolist():
        last = at + int(columns.closes[at:].argmax())
        whole = trimmed(text_of(words, sentences[at], last))
        found[at] = is_news(whole) and is_news(text_of(words, at, last)[:limit])
    return found
