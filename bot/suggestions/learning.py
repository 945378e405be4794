"""Fits the linker and the thresholds to a room, from its native replies and its feedback."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace
from datetime import timedelta

from bot.service.context import Context
from bot.service.fits import SOON, Fit, Thresholds
from engine.answers.settings import ANSWER_THRESHOLD, SUGGEST_THRESHOLD
from engine.learning.reranker import LEAST_TRIALS, adapt
from engine.learning.thresholds import Verdict, fit_threshold, suggestion_verdicts
from engine.learning.trials import try_replies
from engine.views import PostKind
from storage import messages, suggestions
from storage.rooms import Room

MESSAGES = 4000
_LIFE = timedelta(days=7)


class Learner:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._active: dict[int, Room] = {}

    def note(self, active: Iterable[Room]) -> None:
        """Only rooms where someone speaks are fitted."""
        settings = self._context.policy.settings
        self._active |= {room.key: room for room in active if settings(room).learning == "on"}

    async def refit(self) -> None:
        while self._active:
            await _refit_if_due(self._context, self._active.popitem()[1])


async def _refit_if_due(context: Context, room: Room) -> None:
    now, old = context.clock(), context.fits.of(context.policy, room)
    if old and now < old.made + old.life:
        return
    waiting = replace(old, made=now, life=SOON) if old else Fit(now, SOON)
    context.fits.keep(room, waiting)
    async with context.database.read() as session:
        chat = await messages.latest(session, room, MESSAGES)
        links = await suggestions.feedback(session, room, PostKind.LINK_SUGGESTION)
        answers = await suggestions.feedback(session, room, PostKind.ANSWER_SUGGESTION)

    def fit() -> Fit:
        trials = try_replies(context.model, [each.message for each in chat])
        if reranker := adapt(trials):
            trials = reranker.retry(trials)
        verdicts = [*suggestion_verdicts(trials), *map(Verdict._make, links)]
        thresholds = Thresholds(
            fit_threshold(verdicts, SUGGEST_THRESHOLD),
            fit_threshold([*map(Verdict._make, answers)], ANSWER_THRESHOLD),
        )
        return Fit(now, _LIFE if len(trials) >= LEAST_TRIALS else _LIFE / 7, reranker, thresholds)

    fitted = await asyncio.to_thread(fit)
    if context.fits.of(context.policy, room) is waiting:  # or else something was erased meanwhile
        context.fits.keep(room, fitted)
