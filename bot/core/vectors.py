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


class MessageVectors(Component):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.backlog = Backlog(core.models.encoder.encode)

    async def of(
        self, room: Room, wanted: Sequence[Stored], urgency: Urgency, questions: bool = False
    ) -> Vectors | None:
        """A unit row for each message, or None if the backlog is full: then use the fast vectors.

        It commits to the cache, so it must not be called inside a write transaction.
        """
        if not wanted:
            return unpack([])
        allow_model_work()
        async with self.core.database.read() as session:
            packed = await vectors.load(session, room, [each.number for each in wanted])
        missing = [each for each in wanted if each.number not in packed]
        encoded = await self.backlog.encode([gist(each.message.text) for each in missing], urgency)
        if encoded is None:
            return None
        packed.update(zip((each.number for each in missing), pack(encoded), strict=True))
        if new := {each.number: each.message.text for each in (wanted if questions else missing)}:
            async with self.core.database.write(room.id) as session:
                # A message may have been erased or edited while it waited.
                now = await messages.numbered(session, room, new)
                same = [each.number for each in now if each.message.text == new[each.number]]
                await vectors.keep(session, room, {n: packed[n] for n in same}, questions)
        return unpack([packed[each.number] for each in wanted])
