"""`/me scores`: one member's feedback in plain words. It names nobody else, and gives no rank."""

import math
from collections.abc import Iterator
from datetime import datetime

import numpy as np

from bot.core.views.text import bold, heading, italic, line, message_count, quote_of, reference
from engine.i18n import N_, _, decimal, moment, ngettext, nstyled
from engine.participation.feedback import Feedback
from engine.participation.pairs import Pair
from engine.views import Paragraph, Span, View

QUOTED_CHARACTERS = 140
LISTED = 5
# Flesch's bands, by their lowest scores.
_EASE = {
    # Translators: this and the next three are about a member's messages.
    80: N_("They are easy to read."),
    60: N_("They are fairly easy to read."),
    50: N_("They are fairly hard to read."),
    -math.inf: N_("They are hard to read."),
}


def own_feedback(
    feedback: Feedback, author: str, now: datetime, stated_topics: bool
) -> tuple[View, set[str]]:
    """The view, and the ids of the messages whose words it shows."""
    teller = _Teller(feedback, author)
    talk = feedback.talk
    since = _("since {time}", time=moment(talk.messages[0].time, now))
    lines = [
        heading(_("Your scores"), message_count(len(talk.messages)), since),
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
        messages, asked, answers = (int(values[n]) for n in ("messages", "questions", "answers"))
        threads = len(set(talk.threads[self._own].tolist()))
        told = (
            ngettext("You wrote {count} message.", "You wrote {count} messages.", messages),
            ngettext("You were in {count} thread.", "You were in {count} threads.", threads),
            ngettext("You asked {count} question.", "You asked {count} questions.", asked),
            ngettext("You gave {count} answer.", "You gave {count} answers.", answers),
        )
        yield line(" ".join(told))
        if "in_degree_by_count" in values:
            to_them = talk.exchanges & self._own[talk.parents]
            people = len(set(talk.authors[to_them].tolist()))
            thanks = sum(self._feedback.pairs[n] is Pair.THANKS for n in np.flatnonzero(to_them))
            times = int(values["out_degree_by_count"])
            replied = ngettext(
                "You replied to others {count} time.", "You replied to others {count} times.", times
            )
            heard = ngettext(
                "{count} member replied to you.", "{count} members replied to you.", people
            )
            thanked = ngettext(
                "You were thanked {count} time.", "You were thanked {count} times.", thanks
            )
            heard = heard if people else _("Nobody replied yet.")
            yield line(f"{replied} {heard}", f" {thanked}" if thanks else "")

    def subjects(self, stated: bool) -> Iterator[Paragraph]:
        feedback = self._feedback
        if stated and (own := [s.name for s in feedback.subjects if self._own[s.rows].any()]):
            yield line(_("Topics that you spoke on: {topics}.", topics=", ".join(own)))
        started = [v for v in feedback.voices if v.members > 1 and self._own[v.rows[0]]][:LISTED]
        if started:
            self.sources += [voice.rows[0] for voice in started]
            words = ", ".join(voice.word for voice in started)
            yield line(_("Words that you brought up and others took up: {words}.", words=words))

    def writing(self) -> Iterator[Paragraph]:
        values = self._values
        told = ngettext(
            "Your messages have {count} word on average.",
            "Your messages have {count} words on average.",
            round(values["message_words"]),
        )
        if not math.isnan(ease := values["reading_ease"]):
            told += " " + _(next(text for low, text in _EASE.items() if ease >= low))
        yield line(told)

    def passages(self, now: datetime) -> Iterator[Paragraph]:
        if joined := [p for p in self._feedback.passages if self._own[p.rows].sum() > 1]:
            first = self._talk.messages[joined[0].rows[0]]
            yield line(
                nstyled(
                    "You were in {count} spell of close teamwork, from {time}.",
                    "You were in {count} spells of close teamwork, above all from {time}.",
                    len(joined),
                    time=Span(moment(first.time, now), link=reference(first)),
                )
            )

    def key_messages(self) -> Iterator[Paragraph]:
        if rows := self._feedback.key_messages[self._member]:
            yield heading(_("Your key messages"), _("by what they said and what they started"))
        for message in (self._talk.messages[row] for row in rows):
            quoted = quote_of(message, QUOTED_CHARACTERS, reference(message))
            yield Paragraph(tuple(quoted), quote=True)

    def scores(self) -> Iterator[Paragraph]:
        members = len(self._talk.members)
        if members > 1:
            own = nstyled(
                # Translators: {score} is "Your score: 12.5".
                "{score} of 100 points shared among {count} member.",
                "{score} of 100 points shared among {count} members.",
                members,
                score=bold(_("Your score: {points}", points=decimal(self._values["score"]))),
            )
            whole = _(
                "The conversation as a whole scores {points} out of 100 for working together.",
                points=round(self._feedback.overall.score),
            )
            yield line(own, f" {whole}")
