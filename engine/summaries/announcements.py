"""What an announcement says after its title."""

import re
from collections.abc import Sequence

from engine.summaries.cues import CHANGES
from engine.summaries.passages import Extract, own_paragraphs, own_sentences, trimmed
from engine.summaries.quotes import QUOTE_CHARACTERS
from engine.summaries.thread_words import stems
from engine.summaries.titles import Title
from engine.text.clipping import clip

LEAST_WORDS = 4  # of a sentence that tells something; a line in a list of changes may have fewer
_ENDED = re.compile(r"[.!?:;。！？]$")


def detail_of(title: Title) -> Extract | None:
    """The start of its list of changes or, without one, its next telling sentence."""
    message, shown = title.message, title.in_full().removesuffix("…")
    own = [trimmed(each) for part in own_paragraphs(message.text) for each in own_sentences(part)]
    last = max((at for at, each in enumerate(own) if each and each[:20] in shown), default=0)
    later = own[last + 1 :]
    text = _changes(later) or next((each for each in later if len(stems(each)) >= LEAST_WORDS), "")
    return Extract(message, clip(text, QUOTE_CHARACTERS)) if text else None


def _changes(lines: Sequence[str]) -> str:
    """The whole lines that fit, from below the heading. Empty if there is no such heading."""
    for at, line in enumerate(lines):
        if heading := CHANGES.match(line):
            text = ""
            for change in filter(None, (line[heading.end() :], *lines[at + 1 :])):
                longer = f"{text}{' ' if _ENDED.search(text) else '; '}{change}" if text else change
                if text and len(longer) > QUOTE_CHARACTERS:
                    break
                text = longer
            return text
    return ""
