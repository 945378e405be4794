"""Tunes the linker and the thresholds to a room, from its native replies and its feedback."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from bot.core.compute import compute
from bot.core.core import Core
from bot.core.feature import Component
from bot.core.linking.tuning import SOON, Thresholds, Tuning, Tunings
from engine.answers.settings import ANSWER_THRESHOLD, SUGGEST_THRESHOLD
from engine.learning.reranker import LEAST_TRIALS, adapt
from engine.learning.thresholds import Outcome, fit_threshold, suggestion_outcomes
from engine.learning.trials import try_replies
from engine.views import PostKind
from storage import messages, suggestions
from storage.rooms import Room

MESSAGES = 4000
_LIFE = timedelta(days=7)


class Learner(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self._active: dict[int, Room] = {}

    def refit(self, active: Iterable[Room]) -> None:
        """Only rooms where someone speaks are fitted, and only when their last fit is old."""
        settings = self.core.policy.settings
        self._active |= {room.key: room for room in active if settings(room).learning == "on"}
        if self._active and not self.tasks:
            self.tasks.start(self._work())

    async def _work(self) -> None:
        while self._active:
            await _refit_if_due(self.core, self._active.popitem()[1])


async def _refit_if_due(core: Core, room: Room) -> None:
    now, old = core.clock(), core.get(Tunings).of(room)
    if old and now < old.made + old.life:
        return
    waiting = replace(old, made=now, life=SOON) if old else Tuning(now, SOON)
    core.get(Tunings).keep(room, waiting)
    async with core.database.read() as session:
        chat = await messages.latest(session, room, MESSAGES)
        links = await suggestions.feedback(session, room, PostKind.LINK_SUGGESTION)
        answers = await suggestions.feedback(session, room, PostKind.ANSWER_SUGGESTION)

    def fit() -> Tuning:
        trials = try_replies(core.models.linker, [each.message for each in chat])
        if reranker := adapt(trials):
            trials = reranker.retry(trials)
        tried = suggestion_outcomes(trials, core.models.finder, core.models.encoder.encode)
        outcomes = [*tried, *map(Outcome._make, links)]
        thresholds = Thresholds(
            fit_threshold(outcomes, SUGGEST_THRESHOLD),
            fit_threshold([*map(Outcome._make, answers)], ANSWER_THRESHOLD),
        )
        return Tuning(
            now, _LIFE if len(trials) >= LEAST_TRIALS else _LIFE / 7, reranker, thresholds
        )

    fitted = await compute(fit)
    if core.get(Tunings).of(room) is waiting:  # or else something was erased meanwhile
        core.get(Tunings).keep(room, fitted)
