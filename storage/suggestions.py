"""The suggestions that were posted, and members' votes on them.

A suggestion holds only numbers. It outlives an erasure, so that erasing cannot lift the cap.
"""

from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, func, insert, select

from engine.messages import Source
from engine.views import PostKind
from storage.rooms import Room
from storage.schema import messages, suggestions, votes
from storage.session import Session


@dataclass(frozen=True, slots=True)
class Suggestion:
    number: int  # of the message that caused it
    kind: PostKind
    target: int  # the question that it answers late, the earlier answer, or the FAQ entry
    question: int | None  # the one that an earlier answer belongs to
    confidence: float
    time: datetime
    completing: tuple[int, ...] = ()  # further lines of an earlier answer

    @property
    def is_from_faq(self) -> bool:
        return self.kind is PostKind.ANSWER_SUGGESTION and self.question is None

    @property
    def messages(self) -> set[int]:
        """The numbers of all that it draws on."""
        if self.is_from_faq:
            return {self.number}
        return {self.number, self.target, self.question or self.target, *self.completing}


def _in(room: Room) -> ColumnElement[bool]:
    return suggestions.c.room == room.key


_CAUSE = (messages.c.room == suggestions.c.room) & (messages.c.number == suggestions.c.number)
_TIMES = (
    select(suggestions.c.time)
    .where(suggestions.c.room == bindparam("room"), suggestions.c.time > bindparam("since"))
    .order_by(suggestions.c.time)
)


async def add(session: Session, room: Room, suggestion: Suggestion) -> None:
    await session.run(insert(suggestions).values(room=room.key, **asdict(suggestion)))


async def find(session: Session, room: Room, number: int) -> Suggestion | None:
    for row in await session.rows(select(suggestions).filter_by(room=room.key, number=number)):
        kind, lines = PostKind(row.kind), tuple(row.completing or ())
        return Suggestion(number, kind, row.target, row.question, row.confidence, row.time, lines)
    return None


async def times(session: Session, room: Room, since: datetime) -> list[datetime]:
    return await session.column(_TIMES, room=room.key, since=since)


async def was_offered(
    session: Session, room: Room, like: Suggestion, to: str, since: datetime
) -> bool:
    """Whether its target was offered: to this member ever, or to anyone after `since`."""
    query = select(func.count()).outerjoin_from(suggestions, messages, _CAUSE)
    offers = (
        _in(room),
        suggestions.c.kind == like.kind.value,
        suggestions.c.target == like.target,
        suggestions.c.question.is_(None) if like.question is None else suggestions.c.question > 0,
    )
    repeats = (messages.c.author == session.cipher.hash(to)) | (suggestions.c.time > since)
    return bool(await session.value(query.where(*offers, repeats)))


async def vote(
    session: Session, room: Room, number: int, member: str, right: bool, decides: bool
) -> None:
    fields = {"right": right, "decides": decides}
    row = session.upsert(votes).values(room=room.key, number=number, member=member, **fields)
    await session.run(
        row.on_conflict_do_update(index_elements=["room", "number", "member"], set_=fields)
    )


async def count_votes(session: Session, room: Room, number: int) -> tuple[int, int]:
    """For, and against."""
    cast = await session.column(select(votes.c.right).filter_by(room=room.key, number=number))
    return sum(cast), len(cast) - sum(cast)


async def feedback(session: Session, room: Room, kind: PostKind) -> list[tuple[float, bool]]:
    """Each judged suggestion's confidence, and whether it was right.

    A corrected link settles it, then a deciding vote, then the majority of the others.
    """
    leads: dict[tuple[int, bool], int] = {}
    for row in await session.rows(select(votes).filter_by(room=room.key)):
        key = row.number, row.decides
        leads[key] = leads.get(key, 0) + (1 if row.right else -1)
    query = select(suggestions, messages.c.source, messages.c.parent)
    query = query.join_from(suggestions, messages, _CAUSE)
    judged = []
    for row in await session.rows(query.where(_in(room), suggestions.c.kind == kind.value)):
        if kind is PostKind.LINK_SUGGESTION and row.source == Source.CORRECTED:
            judged.append((row.confidence, row.parent == row.target))
        elif lead := leads.get((row.number, True)) or leads.get((row.number, False)):
            judged.append((row.confidence, lead > 0))
    return judged
