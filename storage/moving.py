"""A room's change of id."""

from datetime import datetime

from engine.events import RoomSeen
from storage import members, rooms, subscriptions
from storage.rooms import Room
from storage.session import Session


async def move(session: Session, old: Room, new_id: str, now: datetime) -> bool:
    """Carry over approval, settings, consents and subscriptions. False if that was done before."""
    if old.moved or old.id == new_id:
        return False
    if await rooms.find(session, new_id) is None:
        hides = old.hidden_until == rooms.FOREVER
        await rooms.see(session, RoomSeen(new_id, new_id, old.title, hides), now)
    [new] = await rooms.named(session, [new_id])
    await rooms.within(session, old.group)  # claims the rooms that move along
    await members.copy_consents(session, old.group, new.group)
    await members.lose_track(session, old)  # later joins are the new room's
    await rooms.hand_over(session, old, new)
    await subscriptions.hand_over(session, old.key, new.key)
    return True
