"""Keeps each room's stored language in line with its messages, for `language = auto`."""

from collections.abc import Sequence

from engine.messages import Kind
from engine.text.detection import language_of
from storage import messages, rooms
from storage.messages import Arrival
from storage.rooms import Room
from storage.session import Session

# The numbers of the messages at which the language is judged: often at first, and then seldom.
EARLY, EVERY = (3, 6, 12, 25, 50, 100), 250
SAMPLE = 150  # the latest messages, by which it is judged


async def follow_language(session: Session, arrivals: Sequence[Arrival]) -> None:
    """Call it in the transaction that stores them."""
    due = [(a.room, a.place.number) for a in arrivals if _is_due(a.room, a.place.number)]
    # A young room's sample is all that it has, and one query reads that for many rooms.
    young = [(room, 1, number) for room, number in due if number <= SAMPLE]
    beginnings = await messages.in_stretches(session, young)
    judged: dict[int, str] = {}
    for room, number in due:
        if number <= SAMPLE:
            so_far = (each for each in beginnings[room.key] if each.number <= number)
            sample = sorted(so_far, key=lambda each: each.message.time)
        else:
            sample = await messages.latest(session, room, SAMPLE, before=number + 1)
        said = (each.message.text for each in sample if each.message.kind is Kind.MESSAGE)
        judged[room.key] = language_of(said, judged.get(room.key, room.language or ""))
    changed = {room.id: judged[room.key] for room, _ in due if judged[room.key] != room.language}
    await rooms.save_languages(session, changed)


def _is_due(room: Room, number: int) -> bool:
    never_judged = room.language is None and number == room.last_number + 1
    return never_judged or number in EARLY or number % EVERY == 0
