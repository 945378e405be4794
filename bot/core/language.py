"""Keeps each room's stored language in line with its messages, for `language = auto`."""

from collections import defaultdict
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
    due: defaultdict[int, list[Arrival]] = defaultdict(list)
    for arrival in arrivals:
        if _is_due(arrival.room, arrival.place.number):
            due[arrival.room.key].append(arrival)
    for its in due.values():
        room = its[0].room
        language = room.language or ""
        for arrival in its:
            sample = await messages.latest(session, room, SAMPLE, before=arrival.place.number + 1)
            said = (each.message.text for each in sample if each.message.kind is Kind.MESSAGE)
            language = language_of(said, language)
        if language != room.language:
            await rooms.save_language(session, room, language)


def _is_due(room: Room, number: int) -> bool:
    never_judged = room.language is None and number == room.last_number + 1
    return never_judged or number in EARLY or number % EVERY == 0
