"""`/me scores`: one member's feedback in plain words. It names nobody else, and gives no rank."""

import math
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from bot.core.views.text import bold, counted, italic, line, quote_of, reference
from engine.i18n import _, moment
from engine.participation.feedback import Feedback
from engine.participation.pairs import Pair
from engine.views import Paragraph, Span, View

QUOTED_CHARACTERS = 140
LISTED = 5
# Flesch's bands, by their lowest scores.
_EASE = {80: "easy", 60: "fairly easy", 50: "fairly hard", -math.inf: "hard"}


def own_feedback(
    feedback: Feedback, author: str, now: datetime, stated_topics: bool
) -> tuple[View, set[str]]:
    """The view, and the ids of the messages whose words it shows."""
    teller = _Teller(feedback, author)
    talk = feedback.talk
    since = moment(talk.messages[0].time, now)
    lines = [
        line(bold(_("Your scores")), f" in {counted(len(talk.messages), 'message')} since {since}"),
        *teller.activity(),
        *teller.subjects(stated_topics),
        *teller.writing(),
        *teller.passages(now),
        *teller.key_messages(),
        *teller.scores(),
        line(italic(_("These are a model's estimates of taking part, not of being right."))),
    ]
    view = View(tuple(lines))
    shown = {talk.messages[row].id for row in teller.sources}
    return view, shown | {each.id for each in view.references()}


class _Teller:
    def __init__(self, feedback: Feedback, author: str) -> None:
        self._feedback, self._talk = feedback, feedback.talk
        self._member = [each.author for each in self._talk.members].index(author)
        self._own = self._talk.authors == self._member
        self._values = {name: each[self._member] for name, each in feedback.measures.items()}
        self.sources: list[int] = []

    def activity(self) -> Iterator[Paragraph]:
        talk, values = self._talk, self._values
        threads = counted(len(set(talk.threads[self._own].tolist())), "thread")
        yield line(
            f"You wrote {counted(int(values['messages']), 'message')} in {threads}, asked "
            f"{counted(int(values['questions']), 'question')} and gave "
            f"{counted(int(values['answers']), 'answer')}."
        )
        if "in_degree_by_count" in values:
            to_them = talk.exchanges & self._own[talk.parents]
            people = len(set(talk.authors[to_them].tolist()))
            thanks = sum(self._feedback.pairs[n] is Pair.THANKS for n in np.flatnonzero(to_them))
            heard = (
                f"{counted(people, 'member')} replied to you" if people else "nobody replied yet"
            )
            thanked = f", and you were thanked {counted(thanks, 'time')}" if thanks else ""
            replied = counted(int(values["out_degree_by_count"]), "time")
            yield line(f"You replied to others {replied}; {heard}{thanked}.")

    def subjects(self, stated: bool) -> Iterator[Paragraph]:
        feedback = self._feedback
        if stated and (own := [s.name for s in feedback.subjects if self._own[s.rows].any()]):
            yield line(f"Topics that you spoke on: {', '.join(own)}.")
        started = [v for v in feedback.voices if v.members > 1 and self._own[v.rows[0]]][:LISTED]
        if started:
            self.sources += [voice.rows[0] for voice in started]
            words = ", ".join(voice.word for voice in started)
            yield line(f"Words that you brought up and others took up: {words}.")

    def writing(self) -> Iterator[Paragraph]:
        values = self._values
        told = f"Your messages have {counted(round(values['message_words']), 'word')} on average"
        if not math.isnan(ease := values["reading_ease"]):
            told += f", and are {next(word for low, word in _EASE.items() if ease >= low)} to read"
        yield line(f"{told}.")

    def passages(self, now: datetime) -> Iterator[Paragraph]:
        if joined := [p for p in self._feedback.passages if self._own[p.rows].sum() > 1]:
            first = self._talk.messages[joined[0].rows[0]]
            yield line(
                f"You were in {counted(len(joined), 'spell')} of close teamwork",
                ", above all from " if len(joined) > 1 else ", from ",
                Span(moment(first.time, now), link=reference(first)),
                ".",
            )

    def key_messages(self) -> Iterator[Paragraph]:
        if rows := self._feedback.key_messages[self._member]:
            yield line(bold(_("Your key messages")), ", by what they said and what they started")
        for message in (self._talk.messages[row] for row in rows):
            quoted = quote_of(message, QUOTED_CHARACTERS, reference(message))
            yield Paragraph(tuple(quoted), quote=True)

    def scores(self) -> Iterator[Paragraph]:
        members = len(self._talk.members)
        if members > 1:
            yield line(
                bold(f"Your score: {self._values['score']:.1f}"),
                f" of 100 points shared among {members:,} members. The conversation as a whole"
                f" scores {self._feedback.overall.score:.0f} out of 100 for working together.",
            )
