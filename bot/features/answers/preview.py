"""What each threshold would have done with a room's own recent messages, for `/config`."""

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
from engine.answers.late_answers import find_late_answers
from engine.answers.reuse import SURELY_ASKS
from engine.learning.thresholds import Outcome, suggestion_outcomes
from engine.learning.trials import try_replies
from engine.links.published.catalog import load_method
from engine.text.backlog import Urgency
from storage import messages
from storage.messages import Stored

MESSAGES = 1500
QUESTIONS = 40
LEAST_PREVIEWED = 0.2  # a fainter match in the FAQ would hide a good one in the history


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
        finder, encode = self._core.models.finder, self._core.models.encoder.encode
        linked = [(each.message, each.link) for each in self._chat]
        found = await compute(lambda: list(find_late_answers(linked, finder, encode)))
        return _chances([(reply.time, late.chance) for reply, late in found], self._chat)

    async def answers(self) -> Chances | None:
        """None while the encoder is too busy."""
        core, reader, chat = self._core, self._reader, self._chat
        [questions] = (await indexing.new_questions(core, [(reader.room, chat)])).values()
        asked = [each for each, chance in questions if chance >= SURELY_ASKS]
        if len(asked) > QUESTIONS:
            asked = asked[-QUESTIONS:]
            chat = [each for each in chat if each.number >= asked[0].number]
        rows = await core.get(MessageVectors).of(reader.room, asked, Urgency.COMMAND)
        if rows is None:
            return None
        moments = []
        for each, row in zip(asked, rows, strict=True):
            if found := await recall(core, reader, each, row, LEAST_PREVIEWED):
                moments.append((each.message.time, found.chance))
        return _chances(moments, chat)

    async def outcomes(self) -> list[Outcome]:
        """On those of the room's native replies that would pass for late answers if unmarked."""
        fit = self._core.get(Tunings).of(self._reader.room)
        models = self._core.models
        method = load_method(self._core.policy.settings(self._reader.room).linker)

        def work() -> list[Outcome]:
            chat = [each.message for each in self._chat]
            trials = try_replies(models.linker, chat, method=method)
            if fit and fit.reranker and method is None:
                trials = fit.reranker.retry(trials)
            return suggestion_outcomes(trials, models.finder, models.encoder.encode)

        return await compute(work)


async def open_preview(core: Core, reader: Reader) -> Preview | None:
    """None for a room without messages. It yields counts alone, and so quotes nothing."""
    latest = await messages.latest(reader.session, reader.room, MESSAGES)
    chat = [each for each in latest if each.message.time >= reader.since]
    return Preview(core, reader, chat) if chat else None


def _chances(moments: Sequence[tuple[datetime, float]], chat: Sequence[Stored]) -> Chances:
    days = (chat[-1].message.time - chat[0].message.time) / DAY
    return Chances(moments, len(chat), max(1.0, days))
