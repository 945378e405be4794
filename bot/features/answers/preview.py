"""What each threshold would have done with a room's own recent messages, for `/config`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.linking.tuning import Tunings
from bot.core.vectors import MessageVectors
from bot.core.views.reader import Reader
from bot.features.answers import indexing
from bot.features.answers.allowance import DAY, Allowance
from bot.features.answers.recall import recall
from engine.answers.missed_links import is_missed
from engine.learning.thresholds import Verdict, link_verdicts, suggestion_verdicts
from engine.learning.trials import try_replies
from engine.links.published.catalog import load_method
from engine.messages import Message
from engine.text.backlog import Urgency
from storage import messages
from storage.messages import Stored

MESSAGES = 1500
QUESTIONS = 60


@dataclass(frozen=True, slots=True)
class Chances:
    """When the bot could have spoken and how sure it was, over a stretch of the room."""

    moments: Sequence[tuple[datetime, float]]
    messages: int
    days: float

    def per_day(self, threshold: float) -> float:
        """With the spacing between suggestions, but before the daily cap."""
        allowance, count = Allowance(len(self.moments)), 0
        for time, confidence in self.moments:
            if confidence >= threshold and allowance.allows(time):
                allowance.spend(time)
                count += 1
        return count / self.days


class Preview:
    def __init__(self, core: Core, reader: Reader, chat: Sequence[Stored]) -> None:
        self._core, self._reader, self._chat = core, reader, chat

    async def links(self) -> Chances:
        def work() -> list[tuple[datetime, float]]:
            lanes: dict[str, list[Message]] = defaultdict(list)
            moments = []
            for each in self._chat:
                if is_missed(each.message, each.link, lanes[each.message.lane]):
                    moments.append((each.message.time, each.link.confidence))
                lanes[each.message.lane].append(each.message)
            return moments

        return _chances(await compute(work), self._chat)

    async def answers(self) -> Chances | None:
        """None while the encoder is too busy."""
        core, reader, chat = self._core, self._reader, self._chat
        asked = await compute(indexing.askings, core.models.tagger, indexing.with_pauses(chat))
        if len(asked) > QUESTIONS:
            asked = asked[-QUESTIONS:]
            chat = [each for each in chat if each.number >= asked[0].number]
        rows = await core.get(MessageVectors).of(reader.room, asked, Urgency.COMMAND)
        if rows is None:
            return None
        moments = []
        for each, row in zip(asked, rows, strict=True):
            if found := await recall(core, reader.session, reader.room, each, row, reader.since):
                moments.append((each.message.time, found.chance))
        return _chances(moments, chat)

    async def verdicts(self) -> tuple[list[Verdict], list[Verdict]]:
        """On the room's native replies: all inferred links, and those that could be suggested."""
        fit = self._core.get(Tunings).of(self._reader.room)
        method = load_method(self._core.policy.settings(self._reader.room).linker)

        def work() -> tuple[list[Verdict], list[Verdict]]:
            chat = [each.message for each in self._chat]
            trials = try_replies(self._core.models.linker, chat, method=method)
            if fit and fit.reranker and method is None:
                trials = fit.reranker.retry(trials)
            return link_verdicts(trials), suggestion_verdicts(trials)

        return await compute(work)


async def open_preview(core: Core, reader: Reader) -> Preview | None:
    """None for a room without messages. It yields counts alone, and so quotes nothing."""
    latest = await messages.latest(reader.session, reader.room, MESSAGES)
    chat = [each for each in latest if each.message.time >= reader.since]
    return Preview(core, reader, chat) if chat else None


def _chances(moments: Sequence[tuple[datetime, float]], chat: Sequence[Stored]) -> Chances:
    days = (chat[-1].message.time - chat[0].message.time) / DAY
    return Chances(moments, len(chat), max(1.0, days))
