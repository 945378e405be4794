"""Scores the replies under a title by what each would tell someone who reads only the two."""

import math
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from engine.acts.cues import QUESTION_MARK
from engine.messages import Message
from engine.spoilers import labelled
from engine.summaries.cues import FAILED, SHRUG, settles, worked
from engine.summaries.model import BriefModel, fast_vectors
from engine.summaries.network import Inputs, Layers, Numbers, word_scores
from engine.summaries.passages import ADDRESS, MACHINERY, Extract, bare_address, completed, trimmed
from engine.summaries.replies import Replies, Verdict, thanks
from engine.summaries.spans import Spans, spans_of, text_of
from engine.summaries.thread_words import ThreadWords, read_words, stems
from engine.text.encoder import TokenTable
from engine.topics.terms import name_words

QUOTE_CHARACTERS = 210
READ_CHARACTERS = 300  # of a reply, for its cues
BEST_WEIGHT = 0.5  # of being the best reply, beside being a telling one
LATER_SENTENCE = 1.0  # in log odds; it often leans on those before it
WORD_SCORES = 5
TELLING, BEST, START, END, INSIDE = range(WORD_SCORES)


class Quote(NamedTuple):
    message: Message
    chance: float  # that it tells a reader something about the title
    merit: float  # in log odds, among the thread's replies
    words: ThreadWords
    first: int
    last: int
    names: Collection[str]  # the words of members' names, which a reply may start with

    def extract(self) -> Extract:
        """Its passage, with as much of the message around it as fits."""
        text = trimmed(text_of(self.words, self.first, self.last), self.names)
        if not any(self.words.stems[self.first : self.last + 1]) and (
            address := ADDRESS.search(self.message.text)
        ):
            return Extract(self.message, bare_address(labelled(address[0]), QUOTE_CHARACTERS))
        whole = completed(self.message.text, text, QUOTE_CHARACTERS) if text else text
        return Extract(self.message, text if QUESTION_MARK.search(whole) else whole)


def quotes_of(replies: Replies, model: BriefModel) -> Iterator[Quote]:
    """The best passage of each reply that states something."""
    if not replies.placed or (words := read_replies(replies, model.tokens)) is None:
        return
    spans, scores = quote_spans(words), word_scores(words.inputs, model.quotes)
    telling, merit, reading = quote_odds(scores, words.inputs, spans, model.quotes)
    columns, places = words.columns, words.inputs.places[spans.first]
    code = [MACHINERY.search(each) is not None for each in columns.text]
    states = spans.sums((columns.asks | code) * 1) == 0
    reading -= LATER_SENTENCE * np.log1p(columns.sentence[spans.first])
    names = name_words([replies.title.message, *(each.message for each in replies.placed)])
    for place in np.unique(places[states]):
        best = np.where(states & (places == place), reading, -np.inf).argmax()
        first, last = spans.first[best], spans.last[best]
        message = replies.placed[columns.message[first] - 1].message
        yield Quote(
            message, float(expit(telling[place])), float(merit[place]), words, first, last, names
        )


def quote_spans(words: ThreadWords) -> Spans:
    """From a sentence's start, after any mentions."""
    columns = words.columns
    mention = np.array([each[0] == "@" for each in columns.text])
    starts = (columns.opens | np.roll(mention & columns.opens, 1)) & ~mention
    return spans_of(words, QUOTE_CHARACTERS, starts & (columns.message > 0))


def quote_odds(
    scores: Numbers, inputs: Inputs, spans: Spans, layers: Layers, library: Any = np
) -> tuple[Numbers, Numbers, Numbers]:
    """For each message, that it is telling and that it is best; for each span, how it reads."""
    means = inputs.averaging @ scores
    reading = scores[spans.first, START] + scores[spans.last, END] + layers["length"][spans.length]
    return (
        means[:, TELLING],
        means[:, TELLING] + BEST_WEIGHT * means[:, BEST],
        reading + spans.sums(scores[:, INSIDE], library) / 3,
    )


def read_replies(replies: Replies, table: TokenTable) -> ThreadWords | None:
    """The words of the title's message and the replies, with how each stands to the title."""
    messages = [replies.title.message, *(each.message for each in replies.placed)]
    if (words := read_words(messages, table)) is None:
        return None
    title = replies.title.in_full()
    wanted = stems(title)
    vectors = fast_vectors([title, *(each.text[:READ_CHARACTERS] for each in messages)], table)
    of_messages = np.column_stack(
        [[*_reply_features(replies, title, wanted)], 3 * vectors[1:] @ vectors[0]]
    )
    shared = [each in wanted for each in words.stems]
    features = np.column_stack([words.inputs.features, of_messages[words.columns.message], shared])
    return words._replace(inputs=words.inputs._replace(features=features.astype(np.float32)))


def _reply_features(replies: Replies, title: str, wanted: set[str]) -> Iterator[tuple[float, ...]]:
    first, question = replies.title.message, replies.question
    talk = [(first, None), *((each.message, each.link.parent) for each in replies.placed)]
    authors = {message.id: message.author for message, _ in talk}
    spoken, answered = Counter(authors.values()), Counter(parent for _, parent in talk)
    likeliest, heard = max(replies.answers.values(), default=None), set()
    for message, parent in talk:
        depth, text = replies.depths.get(message.id), message.text[:READ_CHARACTERS].lower()
        chance = replies.answers.get(message.id, 0)
        yield (
            *(depth is None, depth == 0, depth == 1, math.log1p(depth or 0)),
            parent == first.id,
            authors.get(parent or "") == first.author,
            question.chance if question else 0,
            question is not None and question.open,
            QUESTION_MARK.search(title) is not None,
            *(chance, chance > 0, chance == likeliest),
            *(replies.verdicts.get(message.id) is each for each in Verdict),
            *(settles(text), worked(text), thanks(text)),
            *(cue.search(text) is not None for cue in (FAILED, SHRUG)),
            "```" in message.text,
            math.log1p(answered[message.id]),
            math.log(60 + max(0, (message.time - first.time).total_seconds())),
            spoken[message.author] / len(talk),
            message.author in heard,
            math.log1p(len(stems(text) & wanted)),
        )
        heard.add(message.author)
