"""Tells helpers of the questions that have waited: each question once, and few posts a day."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.core.core import Core
from bot.core.linking.review import Reviews
from bot.core.publish import Draft, publish
from bot.core.schedule import NEVER
from bot.core.views.reader import history_start, open_reader
from bot.features.answers.questions import StoredQuestion, questions_among
from bot.features.digests.scheduled import RETRY
from bot.features.subscriptions.alert_view import alert_view
from bot.features.subscriptions.posts import addressed
from engine.acts.cues import QUESTION_MARK
from engine.i18n import speaking, supported
from engine.views import Post, PostKind
from storage import digests, subscriptions
from storage.messages import Stored
from storage.rooms import Room
from storage.session import Session
from storage.subscriptions import Subscription

ALERTS_PER_DAY = 6
QUESTIONS_PER_ALERT = 5
# An alert interrupts someone, so it asks for a clearer question than `/unanswered` does.
LEAST_CHANCE, LEAST_IF_UNMARKED = 0.5, 0.75
_DAY = timedelta(days=1)
_APART = timedelta(hours=1)  # from one alert to the next, unless the helper's period is shorter
_LONGEST_GRACE = timedelta(minutes=15)
_OVERDUE = _DAY  # a question that could not be sent for so long is left to `/unanswered`
_MOST_READ = 10_000  # of the room's latest messages
_LIFE = timedelta(hours=4)  # in the outbox, while the question may get its answer


def with_grace(asked: datetime, wait: timedelta) -> datetime:
    """When to tell of a question: a little late, so that those asked soon after share the post."""
    return asked + wait + min(wait / 16, _LONGEST_GRACE)


async def send_alerts(core: Core, room: Room, helpers: Sequence[Subscription]) -> datetime:
    """Send the alerts that are due, and return when to look again."""
    await core.get(Reviews).catch_up(room.id)
    now = core.clock()
    async with core.database.read() as session:
        untold = await _untold_questions(core, session, room, helpers, now)
    again = NEVER
    for helper, questions in untold.items():
        with speaking(supported(helper.language) or core.policy.language(room)):
            again = min(again, await _alert(core, room, helper, questions, now))
    return again


async def _alert(
    core: Core, room: Room, helper: Subscription, questions: Sequence[Stored], now: datetime
) -> datetime:
    """Send one helper's alert if it is due, and return when their next one is."""
    if (due := _next_alert(helper, questions, now)) > now:
        return due
    ripe = [each for each in questions if each.message.time + helper.wait <= now]
    if (alerted := await _send(core, room, helper, ripe, now)) is None:
        return now + RETRY
    rest = questions[min(len(ripe), QUESTIONS_PER_ALERT) :]
    return _next_alert(alerted, rest, now) if rest else NEVER


async def _untold_questions(
    core: Core, session: Session, room: Room, helpers: Sequence[Subscription], now: datetime
) -> dict[Subscription, list[Stored]]:
    """The open questions that each helper is yet to hear of, oldest first, however young."""
    starts = {}
    for helper in helpers:
        # What had already waited that long when they subscribed is not news.
        start = max(min(helper.since, now), now - _OVERDUE) - helper.wait
        readable = await history_start(session, room, core.policy, helper.reader)
        starts[helper] = max(start, readable or start, core.policy.cutoff(room, now))
    # A platform's clock may run a little ahead of ours.
    chat = await digests.latest_between(session, room, min(starts.values()), now + _DAY, _MOST_READ)
    found = await questions_among(session, room, core.models.finder, chat)
    waiting = [each.question for each in found if each.open and _is_clear(each)]
    if not waiting:
        return {}
    waiting.sort(key=lambda each: each.message.time)
    told = await subscriptions.told(session, room.key, [each.number for each in waiting])
    dismissed = await subscriptions.dismissed_threads(session, room.key)
    untold = {
        helper: [
            each
            for each in waiting
            if each.message.time >= start
            and each.message.author != helper.reader
            and (helper.member, each.number) not in told
            and (helper.member, each.thread) not in dismissed
        ]
        for helper, start in starts.items()
    }
    return {helper: questions for helper, questions in untold.items() if questions}


def _is_clear(found: StoredQuestion) -> bool:
    marked = QUESTION_MARK.search(found.question.message.text)
    return found.chance >= (LEAST_CHANCE if marked else LEAST_IF_UNMARKED)


def _todays(helper: Subscription, now: datetime) -> list[datetime]:
    return [time for time in helper.alerted if now - _DAY < time <= now]


def _next_alert(helper: Subscription, questions: Sequence[Stored], now: datetime) -> datetime:
    times = [with_grace(questions[0].message.time, helper.wait)]
    if sent := _todays(helper, now):
        times.append(sent[-1] + min(helper.wait, _APART))
    if len(sent) >= ALERTS_PER_DAY:
        times.append(sent[0] + _DAY)
    return max(times)


async def _send(
    core: Core, room: Room, helper: Subscription, ripe: Sequence[Stored], now: datetime
) -> Subscription | None:
    """Return the subscription as it is afterwards, or None if something changed meanwhile."""
    numbers = [each.number for each in ripe[:QUESTIONS_PER_ALERT]]
    after = replace(helper, alerted=(*_todays(helper, now), now))
    sent = False

    async def build(session: Session) -> Draft | None:
        reader = await open_reader(session, room, core.policy, now, helper.reader)
        shown = await reader.numbered(numbers)
        if len(shown) < len(numbers):
            return None
        more, last = len(ripe) - len(numbers), len(after.alerted) >= ALERTS_PER_DAY
        prefix = core.platforms[room.id].prefix
        view = alert_view(room, [shown[n] for n in numbers], more, last, reader.now, prefix)
        # An earlier subscription's alert may have begun with the same question.
        key = f"alert {room.id} {helper.since.isoformat()} {numbers[0]}"
        post = Post(key, room.id, view, kind=PostKind.NOTICE)
        return addressed(Draft(post, _LIFE, [reader]), helper)

    async def claim(session: Session, draft: Draft) -> bool:
        nonlocal sent
        sent = await subscriptions.claim_alert(session, helper, after, numbers)
        return sent

    await publish(core, build, claim)
    return after if sent else None
