"""How a thread ended. A quotation must belong to the title, or there is none."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from engine.acts.cues import QUESTION_MARK
from engine.answers.questions import Question, QuestionFinder
from engine.i18n import _
from engine.links.threads import Placed
from engine.messages import Kind, Message
from engine.summaries.announcements import detail_of
from engine.summaries.brief import Item, make_brief
from engine.summaries.cues import WITHDRAWN, is_news, settles
from engine.summaries.model import BriefModel
from engine.summaries.passages import QUOTE_CHARACTERS, READ_CHARACTERS, Extract
from engine.summaries.quotes import Quote, quotes_of
from engine.summaries.replies import Replies, Verdict, depths_below, replies_to
from engine.summaries.thread_words import stems
from engine.summaries.titles import NO_TEXT
from engine.text.clipping import clip

# Chances. A report of a problem has no question mark to vouch for it, so it needs a higher one.
SURE_QUESTION, SURE_PROBLEM, POSSIBLE_ANSWER, SURE_ANSWER = 0.45, 0.7, 0.25, 0.6
# The least chance that a quotation informs: if it is confirmed, under a question, or otherwise.
CONFIRMED_TELLING, ANSWER_TELLING, TELLING = 0.25, 0.55, 0.65
CONFIRMED_BONUS = 3.0  # in log odds, for a reply that worked or that reports the fix
SHORT_TALK = 8  # messages


class Ending(StrEnum):
    ANSWERED = "answered"
    SETTLED = "settled"  # a decision, a fix, or the asker's own solution
    REPLIED = "replied"  # a possible answer, which nothing confirms
    OPEN = "open"
    DISCUSSED = "discussed"  # the reply that says most about the title
    ANNOUNCED = "announced"  # more of the title's own message

    def introduce(self, name: str) -> str:
        """The words that come before a member's quotation, or that stand in its place."""
        forms = {
            # Translators: this and the next two come before a member's quoted words. The name
            # cannot be inflected.
            Ending.ANSWERED: _("Answer from {name}", name=name),
            Ending.SETTLED: _("Outcome from {name}", name=name),
            Ending.REPLIED: _("Reply from {name}", name=name),
            # Translators: under one question that nobody has answered.
            Ending.OPEN: _("Still open"),
        }
        return forms.get(self, name)


class Outcome(NamedTuple):
    ending: Ending
    quote: Extract | None = None
    chance: float = 1.0  # that the quotation tells a reader something about the title


class Entry(NamedTuple):
    item: Item
    outcome: Outcome | None

    def quotes(self) -> list[str]:
        """The ids of the messages that its title and its outcome come from."""
        quote = self.outcome and self.outcome.quote
        return list(dict.fromkeys(each.message.id for each in (self.item.title, quote) if each))


def brief_of_chat(
    chat: Sequence[Placed], model: BriefModel, finder: QuestionFinder, start: datetime | None = None
) -> list[Entry]:
    """For a room that is held in memory: every thread that moved from `start` on."""
    earlier = [each for each in chat if start and each.message.time < start]
    period = [each for each in chat if not start or each.message.time >= start]
    questions = {q.message.id: q for q in finder.find([(m, link) for m, link, _ in chat])}
    return [
        Entry(item, None if item.score.small_talk else outcome_of(item, questions))
        for item in make_brief(period, model, earlier)
    ]


def outcome_of(item: Item, questions: Mapping[str, Question]) -> Outcome | None:
    """`questions` holds at least those of this thread, by their messages' ids."""
    replies = replies_to(item.title, item.placed, len(item.new), questions)
    asked = _question_shown(replies)
    if asked and is_clearly_open(asked, item):
        return Outcome(Ending.OPEN)
    if is_news(item.title.text) and not asked:
        detail = detail_of(item.title) if item.title.message in item.new else None
        return Outcome(Ending.ANNOUNCED, detail) if detail else None
    least = ANSWER_TELLING if asked else TELLING
    quotes = list(quotes_of(replies, item.model))
    for message, _link, _thread in replies.placed:
        if replies.answers.get(message.id) == 1:
            return Outcome(Ending.ANSWERED, _solution(message, quotes))
    quotes = [each for each in quotes if _may_be_shown(each, replies, least)]
    for quote in sorted(quotes, key=lambda each: -_standing(each, replies)):
        if (extract := quote.extract()).text:
            return Outcome(_ending(extract, replies, asked is not None), extract, quote.chance)
    return None


def is_clearly_open(question: Question, item: Item) -> bool:
    """To call a question open when members did reply is worse than to say nothing."""
    depths, asker = depths_below(item.placed, [question.message]), question.message.author
    replies = [m for m, _, _ in item.placed if m.id in depths and m.author != asker]
    doubtful = any(each.chance >= POSSIBLE_ANSWER for each in question.answers)
    own = (m.text for m, _, _ in item.placed if m.id in depths and m.author == asker)
    doubtful = doubtful or any(WITHDRAWN.search(text.lower()) for text in own)
    return question.open and question.chance >= SURE_QUESTION and len(replies) < 2 and not doubtful


def _question_shown(replies: Replies) -> Question | None:
    """Only under a title that reads as a question or a problem does an answer make sense."""
    title, asked = replies.title, replies.question
    if asked is None or asked.chance < SURE_QUESTION:
        return None
    if QUESTION_MARK.search(title.in_full()):
        return asked
    own = asked.message.id == title.message.id
    return asked if own and asked.chance >= SURE_PROBLEM and not is_news(title.text) else None


def _solution(message: Message, quotes: Sequence[Quote]) -> Extract:
    """What the asker marked is shown even if it is only a command, a question or a picture."""
    passage = next((each.extract().text for each in quotes if each.message.id == message.id), "")
    whole = " ".join(message.text[:READ_CHARACTERS].replace("```", " ").split())
    return Extract(message, passage or clip(whole, QUOTE_CHARACTERS) or _(NO_TEXT))


def _may_be_shown(quote: Quote, replies: Replies, least: float) -> bool:
    message = quote.message
    if message.kind is not Kind.MESSAGE or replies.verdicts.get(message.id) is Verdict.FAILED:
        return False
    return quote.chance >= (CONFIRMED_TELLING if _confirmed(quote, replies) else least)


def _standing(quote: Quote, replies: Replies) -> float:
    return quote.merit + CONFIRMED_BONUS * _confirmed(quote, replies)


def _confirmed(quote: Quote, replies: Replies) -> bool:
    """The asker said that it worked, or it reports a fix or a decision."""
    worked = replies.verdicts.get(quote.message.id) is Verdict.WORKED
    return worked or (settles(quote.message.text[:600]) and _settles(quote.extract(), replies))


def _settles(quote: Extract, replies: Replies) -> bool:
    """Further down, only the member who raised the matter can say that this one has ended."""
    own = quote.message.author == replies.title.message.author
    shared = stems(quote.text) & stems(replies.title.in_full())
    speaks = own or replies.depths.get(quote.message.id) == 1
    return speaks and bool(shared) and settles(quote.text)


def _ending(quote: Extract, replies: Replies, asked: bool) -> Ending:
    name = quote.message.id
    chance, verdict = replies.answers.get(name, 0.0), replies.verdicts.get(name)
    if _settles(quote, replies):
        return Ending.SETTLED
    if not asked or quote.message.author == replies.title.message.author:
        return Ending.DISCUSSED
    # After a long talk, the first answer was seldom the last word.
    final = len(replies.placed) <= SHORT_TALK and chance >= SURE_ANSWER
    return Ending.ANSWERED if final or verdict is not None else Ending.REPLIED
