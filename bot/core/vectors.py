"""The service's way to the full encoder: a backlog, and a cache in storage."""

from collections.abc import Sequence

from bot.core.compute import allow_model_work
from bot.core.core import Core
from bot.core.feature import Component
from engine.answers.index import pack, unpack
from engine.answers.phrases import gist
from engine.text.backlog import Backlog, Urgency, Vectors
from storage import messages, vectors
from storage.messages import Stored
from storage.rooms import Room

InRooms = Sequence[tuple[Room, Stored]]


class MessageVectors(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.backlog = Backlog(core.models.encoder.encode)

    async def of(self, room: Room, wanted: Sequence[Stored], urgency: Urgency) -> Vectors | None:
        """A unit row for each message, or None if the backlog is full: then use the fast vectors.

        It commits to the cache, so it must not be called inside a write transaction.
        """
        return await self._vectors([(room, each) for each in wanted], urgency, questions=False)

    async def of_questions(self, asked: InRooms, urgency: Urgency) -> Vectors | None:
        """Like `of`, and they join their rooms' questions. All rooms share one commit."""
        return await self._vectors(asked, urgency, questions=True)

    async def _vectors(self, wanted: InRooms, urgency: Urgency, questions: bool) -> Vectors | None:
        if not wanted:
            return unpack([])
        allow_model_work()
        async with self.core.database.read() as session:
            packed = await vectors.load(session, _keys(wanted))
        missing = [(room, each) for room, each in wanted if (room.key, each.number) not in packed]
        texts = [gist(each.message.text) for _, each in missing]
        if (encoded := await self.backlog.encode(texts, urgency)) is None:
            return None
        packed.update(zip(_keys(missing), pack(encoded), strict=True))
        if new := wanted if questions else missing:
            async with self.core.database.write(*(room.id for room, _ in new)) as session:
                # A message may have been erased or edited while it waited.
                same = sorted(_keys(await messages.unchanged(session, new)))
                await vectors.keep(session, {key: packed[key] for key in same}, questions)
        return unpack([packed[key] for key in _keys(wanted)])


def _keys(wanted: InRooms) -> list[vectors.Key]:
    return [(room.key, each.number) for room, each in wanted]
