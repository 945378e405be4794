"""How a thread ended. A quotation must belong to the title, or there is none."""

import math
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from engine.acts.cues import QUESTION_MARK, THANKS
from engine.answers.questions import Question, QuestionFinder
from engine.i18n import _
from engine.links.threads import Placed
from engine.messages import Kind, Message
from engine.spoilers import labelled
from engine.summaries.brief import Item, make_brief
from engine.summaries.cues import FAILED, SHRUG, is_news, settles, worked
from engine.summaries.keywords import Keywords, keywords, stems
from engine.summaries.model import BriefModel
from engine.summaries.passages import (
    ADDRESS,
    DANGLING,
    MACHINERY,
    QUOTE_CHARACTERS,
    Extract,
    Passage,
    bare_address,
    completed,
    opening_of,
    own_sentences,
    passages,
)
from engine.topics.terms import name_words

FULL_QUOTE = 210  # characters, for a quotation with the words around it
READ_REPLIES = 60  # below a title: the first half of these, and the last half
TURN = 3  # messages; a question may be put a few lines from the title, by the same member
TURN_PAUSE = timedelta(minutes=5)
# Chances. A report of a problem has no question mark to vouch for it, so it needs a higher one.
SURE_QUESTION, SURE_PROBLEM, LIKELY_ANSWER, POSSIBLE_ANSWER = 0.45, 0.7, 0.4, 0.25
NEAR_ANSWER, FAR_ANSWER = 5, 15  # changes of speaker from the question; far needs a confirmation
SHORT_TALK = 8  # messages
SURE_ANSWER = 0.6
CHANCE_WEIGHT = 5.0  # of an answer, against how well its passage reads
KEY = 0.08  # the least chance of a word that ties a quotation to its title
SHARED_PER_STEP = 0.1
LEAST_WORDS = 4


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


class Entry(NamedTuple):
    item: Item
    outcome: Outcome | None

    def quotes(self) -> list[str]:
        """The ids of the messages that its title and its outcome come from."""
        quote = self.outcome and self.outcome.quote
        return list(dict.fromkeys(each.message.id for each in (self.item.title, quote) if each))


class _Verdict(Enum):
    WORKED = auto()
    THANKED = auto()
    FAILED = auto()


class _Quote(NamedTuple):
    message: Message
    passage: Passage
    shared: float  # the chances of the key words that it shares with the title, added up
    merit: float

    @property
    def extract(self) -> Extract:
        whole = completed(self.message.text, self.passage.text, FULL_QUOTE)
        return Extract(self.message, self.passage.text if QUESTION_MARK.search(whole) else whole)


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
    turn = _own_turn(item)
    asked = _question_shown(item, turn, questions)
    if asked and is_clearly_open(asked, item):
        return Outcome(Ending.OPEN)
    depths = _depths(item.placed, turn)
    new = {each.id for each in item.new}
    below = [each for each in item.placed if depths.get(each.message.id) and each.message.id in new]
    if len(below) > READ_REPLIES:
        below = below[: READ_REPLIES // 2] + below[-READ_REPLIES // 2 :]
    reader = _Reader(item, [*turn, *(each.message for each in below)])
    replies = {each.message.id: reader.quotes(each.message) for each in below}
    news = is_news(item.title.text)
    # Further down, only the member who raised the matter can say that it is this one that ended.
    author = item.title.message.author
    speaking = {m.id: replies[m.id] for m, _, _ in below if m.author == author or depths[m.id] == 1}
    if not news and (settled := _settling(speaking, depths)):
        return Outcome(Ending.SETTLED, settled)
    if asked and (answer := _answer(asked, below, reader, depths)):
        return answer
    if news and item.title.message.id in new:
        return Outcome(Ending.ANNOUNCED, detail) if (detail := _detail(item)) else None
    reply = None if asked else _key_reply(item, below, replies)
    return Outcome(Ending.DISCUSSED, reply) if reply else None


def is_clearly_open(question: Question, item: Item) -> bool:
    """To call a question open when members did reply is worse than to say nothing."""
    depths, asker = _depths(item.placed, [question.message]), question.message.author
    replies = [m for m, _, _ in item.placed if m.id in depths and m.author != asker]
    doubtful = any(each.chance >= POSSIBLE_ANSWER for each in question.answers)
    return question.open and question.chance >= SURE_QUESTION and len(replies) < 2 and not doubtful


def _question_shown(
    item: Item, turn: Sequence[Message], questions: Mapping[str, Question]
) -> Question | None:
    """Only under a title that reads as a question or a problem does an answer make sense."""
    asked = next((questions[each.id] for each in turn if each.id in questions), None)
    if asked is None or asked.chance < SURE_QUESTION:
        return None
    if QUESTION_MARK.search(item.title.in_full()):
        return asked
    own = asked.message.id == item.title.message.id
    return asked if own and asked.chance >= SURE_PROBLEM and not is_news(item.title.text) else None


def _own_turn(item: Item) -> list[Message]:
    """The title's message, then those that its author sent right around it."""
    messages, title = [each.message for each in item.placed], item.title.message
    at, turn = messages.index(title), [title]
    for side in (messages[at + 1 : at + 1 + TURN], messages[max(0, at - TURN) : at][::-1]):
        for message in side:
            if message.author != title.author or abs(message.time - title.time) > TURN_PAUSE:
                break
            turn.append(message)
    return turn


class _Reader:
    """Weighs passages against one title."""

    def __init__(self, item: Item, messages: Sequence[Message]) -> None:
        self._key: Keywords = keywords(messages, item.model)
        self._names = name_words(each.message for each in item.placed)
        self._title = stems(item.title.in_full())

    def quotes(self, message: Message, least_words: int = LEAST_WORDS) -> list[_Quote]:
        """The passages of a member's message that state something, and can stand alone."""
        found = []
        for passage in passages(message.text, QUOTE_CHARACTERS, self._names):
            text, own = passage.text, stems(passage.text)
            if (
                len(own - self._title) < least_words
                or QUESTION_MARK.search(text)
                or MACHINERY.search(text)
            ):
                continue
            if _thanks(own_sentences(text)[0]) or SHRUG.search(text.lower()):
                continue
            chances = {stem: self._key.get(stem, 0.0) for stem in own}
            shared = sum(chances[stem] for stem in own & self._title if chances[stem] >= KEY)
            merit = (
                math.log1p(min(len(own), 12)) + min(shared, 1) + min(sum(chances.values()), 2) / 2
            )
            merit -= math.log1p(passage.sentence) + 0.4 * passage.cut_short * passage.sentences
            merit -= 0.8 * passage.starts_inside + 0.4 * bool(DANGLING.match(text))
            found.append(_Quote(message, passage, shared, merit))
        return found if message.kind is Kind.MESSAGE else []


def _thanks(text: str) -> bool:
    return THANKS.search(text[:200].lower()) is not None


def _settling(replies: Mapping[str, Sequence[_Quote]], depths: Mapping[str, int]) -> Extract | None:
    """The last report of a fix or a decision. The further down, the more words it must share."""
    for name, quotes in list(replies.items())[::-1]:
        least = SHARED_PER_STEP * (1 + depths[name])
        if found := [
            each for each in quotes if each.shared >= least and settles(each.passage.text)
        ]:
            return max(found, key=lambda each: each.merit).extract
    return None


def _depths(placed: Sequence[Placed], turn: Sequence[Message]) -> dict[str, int]:
    """For the turn and all below it, how often the speaker changes on the way, plus one below."""
    depths = dict.fromkeys((each.id for each in turn), 0)
    authors = {each.message.id: each.message.author for each in placed}
    for message, link, _parent in placed:
        if link.parent in depths and message.id not in depths:
            changes = message.author != authors[link.parent]
            depths[message.id] = max(1, depths[link.parent] + changes)
    return depths


def _detail(item: Item) -> Extract | None:
    """What an announcement says after its title."""
    message, shown = item.title.message, item.title.text.removesuffix("…")
    rest = [each for each in passages(message.text, QUOTE_CHARACTERS) if not each.starts_inside]
    last = max((each.sentence for each in rest if each.text[:20] in shown), default=0)
    later = [each for each in rest if each.sentence > last and len(stems(each.text)) >= LEAST_WORDS]
    first = [each for each in later if each.sentence == later[0].sentence and not each.cut_short]
    return Extract(message, (first[-1] if first else later[0]).text) if later else None


def _answer(
    asked: Question, below: Sequence[Placed], reader: _Reader, depths: Mapping[str, int]
) -> Outcome | None:
    """The reply that the asker confirmed, or else a likely one that they did not turn down."""
    verdicts = _verdicts(asked.message.author, below)
    new, scored = {each.message.id: each.message for each in below}, []
    chances = {each.message.id: each.chance for each in asked.answers}
    for name, message in new.items():
        chance, verdict = chances.get(name, 0.0), verdicts.get(name)
        likely = chance >= LIKELY_ANSWER and depths[name] <= NEAR_ANSWER
        proven = chance == 1 or (verdict is _Verdict.WORKED and depths[name] <= FAR_ANSWER)
        if not proven and (not likely or verdict is _Verdict.FAILED):
            continue
        # After a long talk, the first answer was seldom the last word.
        accepted = verdict is _Verdict.THANKED or (
            len(below) <= SHORT_TALK and chance >= SURE_ANSWER
        )
        ending = Ending.ANSWERED if proven or accepted else Ending.REPLIED
        standing = CHANCE_WEIGHT * (chance + proven + (chance == 1)) + (verdict is _Verdict.THANKED)
        quotes = reader.quotes(message, least_words=1 if likely else LEAST_WORDS)
        scored += [(standing + quote.merit, Outcome(ending, quote.extract)) for quote in quotes]
        if not quotes and chance >= SURE_ANSWER and (whole := _bare_answer(message)):
            scored.append((standing, Outcome(ending, whole)))
    return max(scored, key=lambda each: each[0])[1] if scored else None


def _bare_answer(message: Message) -> Extract | None:
    """An answer that is only a link, or a word of the question, such as "seconds"."""
    if address := ADDRESS.search(message.text):
        return Extract(message, bare_address(labelled(address[0]), QUOTE_CHARACTERS))
    opening = opening_of(message)
    return opening if opening and len(opening.text.split()) < LEAST_WORDS else None


def _verdicts(asker: str, below: Sequence[Placed]) -> dict[str, _Verdict]:
    """What the asker said of other members' replies, in the two messages that follow each."""
    found: dict[str, _Verdict] = {}
    judged, said = None, 0
    authors = {each.message.id: each.message.author for each in below}
    for message, link, _parent in below:
        if message.author != asker:
            continue
        if authors.get(link.parent or "", asker) != asker:
            judged, said = link.parent, 0
        text, said = message.text[:300].lower(), said + 1
        if judged is None or said > 2:
            continue
        if FAILED.search(text):
            found[judged] = _Verdict.FAILED
        elif worked(text):
            found[judged] = _Verdict.WORKED
        elif _thanks(text):
            found.setdefault(judged, _Verdict.THANKED)
    return found


def _key_reply(
    item: Item, below: Sequence[Placed], replies: Mapping[str, Sequence[_Quote]]
) -> Extract | None:
    """What another member sent as a reply to the title's message, in the title's key words."""
    title = item.title.message
    quotes = [
        quote
        for message, link, _ in below
        if link.parent == title.id and message.author != title.author
        for quote in replies[message.id]
        if quote.shared >= SHARED_PER_STEP * (2 if message.reply_to else 3)
    ]
    return max(quotes, key=lambda each: each.merit).extract if quotes else None
