"""Stores a file's messages a batch at a time, each in a transaction of its own. Posts nothing."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from enum import Enum, auto
from itertools import groupby, islice

from adapters.catalog import platform_name, traits_of
from adapters.commands import as_command
from adapters.exports.chat import Origin
from bot.core import ingest
from bot.core.consent import may_read
from bot.core.linking.lanes import History, LaneBatch, Lanes
from bot.core.linking.review import review_room
from bot.features.search.segmenting import store_segments
from bot.importing.matching import Matcher
from bot.importing.plan import ImportPlan
from bot.importing.presence import Presence
from bot.settings.operator import OperatorSettings
from engine.errors import UserError
from engine.links.model import LinkModel
from engine.links.settings import WINDOW
from engine.messages import Kind, Message
from storage import history, members, messages, rooms, tombstones
from storage.database import Database
from storage.messages import address
from storage.rooms import Room
from storage.session import Session

BATCH = 1024
# A waiting writer tries the lock ten times a second, so this lets a running bot in.
PAUSE_SECONDS = 0.1
_CLOCK_ERROR = timedelta(days=1)


class Outcome(Enum):
    STORED = auto()
    KNOWN = auto()
    OPTED_OUT = auto()
    NOT_OPTED_IN = auto()
    ERASED = auto()
    EXPIRED = auto()
    FUTURE = auto()
    NO_TALK = auto()


# These leave a gap, as they do live. The others may be let in later, by a change of settings.
_TAKES_A_PLACE = (Outcome.STORED, Outcome.OPTED_OUT, Outcome.ERASED)


class _ImportLanes(Lanes):
    """Links a message to what was said before it, whenever that came to be stored."""

    async def history(self, session: Session, batch: LaneBatch) -> History:
        time = batch.messages[0].time
        window = await history.before(session, batch.room, batch.lane, time, WINDOW)
        return [(stored.message, stored.link) for stored in window]


class Loader:
    def __init__(
        self,
        settings: OperatorSettings,
        model: LinkModel,
        room: Room,
        plan: ImportPlan,
        now: datetime,
    ) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self._policy, self._room, self._plan, self._now = settings.policy, room, plan, now
        # No linker is kept between transactions, in which members may erase what it holds.
        self._lanes = _ImportLanes(model, capacity=0)
        self._model = model
        self._matcher = Matcher(plan.known_authors)
        self._itself = traits_of(room.id).own_id(settings.platforms.get(platform_name(room.id)))

    async def note_presence(
        self, database: Database, chat: Iterable[Message], origin: Origin
    ) -> None:
        """Call first, so that no message is stored before it is settled who may read it."""
        latest = self._now + _CLOCK_ERROR
        talk = (m for m in chat if m.room == self._plan.source_room and m.kind is Kind.MESSAGE)
        presence = Presence(origin, (message for message in talk if message.time <= latest))
        async with database.write(self._room.id) as session:
            if room := await rooms.find(session, self._room.id):
                await presence.store(session, room)

    async def load(self, database: Database, chat: Iterable[Message]) -> None:
        wanted = self._talk_in(chat)
        while batch := list(islice(wanted, BATCH)):
            async with database.write(self._room.id) as session:
                await self._take(session, batch)
            await review_room(database, self._model, self._policy, self._room.id)
            await asyncio.sleep(PAUSE_SECONDS)
        await store_segments(database, self._model.tokens, self._room.id)

    def _talk_in(self, chat: Iterable[Message]) -> Iterator[Message]:
        cutoff = self._policy.cutoff(self._room, self._now)
        prefixes = traits_of(self._room.id).prefixes
        for message in chat:
            if message.room != self._plan.source_room:
                continue
            # The bot's own posts quote members, and would keep their words past an erasure.
            by_member = message.kind is Kind.MESSAGE and message.author != self._itself
            if not by_member or as_command(message, prefixes) is not message:
                self.outcomes[Outcome.NO_TALK] += 1
            elif message.time < cutoff:
                self.outcomes[Outcome.EXPIRED] += 1
            elif message.time > self._now + _CLOCK_ERROR:
                self.outcomes[Outcome.FUTURE] += 1  # it would outlast retention and erasures
            else:
                yield replace(message, room=self._room.id)

    async def _take(self, session: Session, batch: Sequence[Message]) -> None:
        room = await rooms.find(session, self._room.id)
        if room is None:
            raise UserError(f"the bot was removed from {self._room.id}; add it again first")
        if not self._plan.known_authors and await tombstones.names_a_member(session, room):
            raise UserError(
                f"a member of {room.id} has opted out or been erased, and without ids the file"
                " cannot show which messages are theirs; export the chat as JSON"
            )
        if not self._plan.shared_ids:
            batch = await self._matcher.renamed(session, room, batch)
        outcomes = await self._outcomes_of(session, room, batch)
        self.outcomes.update(outcomes)
        lanes = self._lanes
        # Each run of new messages is linked to the stored ones just before it.
        for known, run in groupby(
            zip(batch, outcomes, strict=True), lambda p: p[1] is Outcome.KNOWN
        ):
            if not known:
                new = [message for message, outcome in run if outcome in _TAKES_A_PLACE]
                incoming = await ingest.admitted(session, self._policy, self._now, new)
                await ingest.store(session, lanes.link, lanes.version, incoming, live=False)

    async def _outcomes_of(
        self, session: Session, room: Room, batch: Sequence[Message]
    ) -> list[Outcome]:
        settings = self._policy.settings(room)
        authors = [(room.group, session.cipher.hash(message.author)) for message in batch]
        choices = await members.find_consents(session, authors)
        refused = await tombstones.refuse(session, [(room, message) for message in batch])
        known = await messages.places(session, [address(room, message.id) for message in batch])
        posts = await history.posts_among(session, room, [message.id for message in batch])
        outcomes = []
        for message, author, erased in zip(batch, authors, refused, strict=True):
            choice = choices.get(author)
            if message.id in posts:
                outcomes.append(Outcome.NO_TALK)
            elif choice and not choice.agreed:
                outcomes.append(Outcome.OPTED_OUT)
            elif erased:
                outcomes.append(Outcome.ERASED)
            elif not may_read(settings, choice, message.time):
                outcomes.append(Outcome.NOT_OPTED_IN)
            else:
                outcomes.append(
                    Outcome.KNOWN if address(room, message.id) in known else Outcome.STORED
                )
        return outcomes
