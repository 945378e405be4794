"""Sends a room's digest to its subscribers. It is built once for all who get the same one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import NamedTuple

from bot.core.core import STALE_AFTER, Core
from bot.core.linking.review import Reviews
from bot.core.publish import Copy, Draft, publish_copies
from bot.core.views.reader import open_reader
from bot.core.views.text import code, line
from bot.features.digests.composing import compose
from bot.features.digests.scheduled import LEAST_MESSAGES, RETRY, DigestScheduler
from bot.features.subscriptions.posts import addressed, room_line
from bot.settings.calendar import Calendar
from bot.settings.room import RoomSettings
from engine.i18n import speaking, styled, supported
from engine.views import Post, PostKind
from storage import subscriptions
from storage.rooms import Room
from storage.session import Session
from storage.subscriptions import Subscription

_CLOCK_ERROR = timedelta(days=1)  # a subscription further ahead was dated by a wrong clock


class _Edition(NamedTuple):
    start: datetime
    end: datetime
    since: datetime  # nothing older is shown
    language: str


def calendar_of(settings: RoomSettings) -> Calendar:
    """The room's own schedule or, while its public digest is off, the default one."""
    return Calendar.parse(RoomSettings().digest if settings.digest == "off" else settings.digest)


async def send_digests(core: Core, room: Room, subscribed: Sequence[Subscription]) -> datetime:
    """Send the latest digest to those who lack it, and return when to look again."""
    settings, now = core.policy.settings(room), core.clock()
    calendar = calendar_of(settings)
    following = calendar.next_after(now, settings.zone)
    end = calendar.previous(following, settings.zone)
    waiting = [each for each in subscribed if not end <= each.since <= now + _CLOCK_ERROR]
    if not waiting:
        return following
    await core.get(Reviews).catch_up(room.id)
    editions = await _editions(core, room, waiting, calendar.previous(end, settings.zone), end)
    done = [await _send(core, room, edition, group) for edition, group in editions.items()]
    return following if all(done) else now + RETRY


async def _editions(
    core: Core, room: Room, waiting: Sequence[Subscription], start: datetime, end: datetime
) -> dict[_Edition, list[Subscription]]:
    editions = defaultdict(list)
    async with core.database.read() as session:
        usual, now = core.policy.language(room), core.clock()
        for each in waiting:
            reader = await open_reader(session, room, core.policy, now, each.reader)
            # Where history is hidden, each member's begins at another time. Rounding that up to
            # one of a few times shows nobody more, and spares a build for each of them.
            shared = (reader.cutoff, start - (end - start), start)
            since = next((time for time in shared if time >= reader.since), reader.since)
            editions[_Edition(start, end, since, supported(each.language) or usual)].append(each)
    return editions


async def _send(core: Core, room: Room, edition: _Edition, group: Sequence[Subscription]) -> bool:
    """False if some of them are still to get it."""
    start, end = edition.start, edition.end
    quiet = False

    async def build(session: Session) -> Draft | None:
        nonlocal quiet
        reader = await open_reader(session, room, core.policy, core.clock(), group[0].reader)
        # It is for all of them, so it names none.
        reader = replace(reader, member=None, since=max(reader.since, edition.since))
        with speaking(edition.language):
            view = await compose(core, reader, start, end, LEAST_MESSAGES)
            if view is None:
                quiet = True
                return None
            stop = code(f"{core.platforms[room.id].prefix}unsubscribe digest")
            footer = line(styled("{command} stops these.", command=stop))
        view = replace(view, paragraphs=(room_line(room), *view.paragraphs, footer))
        post = Post(f"digest {room.id} {end.isoformat()}", room.id, view, kind=PostKind.DIGEST)
        return Draft(post, end - start, [reader])

    async def claim(session: Session, draft: Draft, each: Subscription) -> bool:
        return await subscriptions.claim_digest(session, each, end)

    copies = [Copy(partial(addressed, to=each), partial(claim, each=each)) for each in group]
    done = await publish_copies(core, build, copies)
    if quiet:
        if core.get(DigestScheduler).is_fresh_backlog(end, STALE_AFTER):
            return False  # the period's messages may still be on their way
        async with core.database.write(room.id) as session:
            await subscriptions.skip_digest(session, room.key, [each.member for each in group], end)
    return done
