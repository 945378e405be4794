"""What of an event may be written to the inbox.

Nothing that members of an unapproved group say is written there, and no text of a member who is
not read. The event itself stays whole in memory, and is judged again when its turn comes.
"""

from collections.abc import Sequence
from dataclasses import replace

from bot.core import codes
from bot.core.commands.call import Effect
from bot.core.commands.dispatch import spec_of
from bot.core.consent import may_read
from bot.core.core import Core
from engine.events import (
    ButtonPressed,
    Command,
    Edited,
    Event,
    RoomMoved,
    RoomRemoved,
    RoomSeen,
)
from engine.messages import Message
from storage import members, rooms
from storage.rooms import Room
from storage.session import Session


def changes_anything(core: Core, event: Event) -> bool:
    """A call that only shows is not worth a commit: after a crash, its caller repeats it."""
    spec = spec_of(core, event)
    return (
        spec.effect is not Effect.SHOWS if spec else not isinstance(event, Command | ButtonPressed)
    )


async def admitted_room(session: Session, room_id: str, backlog: Sequence[Event]) -> Room | None:
    """The room, or any of that server's, if it is admitted and is not about to be removed."""
    found = await rooms.within(session, room_id)
    removed = any(isinstance(event, RoomRemoved) for event in backlog)
    return next((room for room in found if room.admitted and not removed), None)


async def may_admit(core: Core, session: Session, backlog: Sequence[Event]) -> bool:
    """Whether a room that is not admitted may be so once its backlog is handled."""
    for event in backlog:
        spec = spec_of(core, event)
        if isinstance(event, RoomMoved | RoomRemoved):
            return True
        if isinstance(event, RoomSeen) and await rooms.find(session, event.room) is None:
            return True
        if (
            spec
            and spec.admits
            and isinstance(event, Command)
            and await codes.is_offered_in(session, event)
        ):
            return True
    return False


async def without_unread_text(
    core: Core, session: Session, room: Room, backlog: Sequence[Event], new: int
) -> list[Event]:
    """The last `new` events of the backlog, whose `/optin` and `/optout` count already."""
    authored = (Message, Edited, Command)
    authors = {event.author for event in backlog[-new:] if isinstance(event, authored)}
    keys = {author: (room.group, session.cipher.hash(author)) for author in authors}
    choices = await members.find_consents(session, list(keys.values()))
    settings = core.policy.settings(room)
    read = {author: may_read(settings, choices.get(key)) for author, key in keys.items()}
    storable = []
    for event in backlog:
        spec = spec_of(core, event)
        if isinstance(event, Command) and spec and spec.consent is not None:
            read[event.author] = spec.consent
        elif isinstance(event, Message) and not read.get(event.author):
            event = replace(event, name="", text="", mentions=(), spoilers=(), media=None)
        elif isinstance(event, Edited) and not read.get(event.author):
            event = replace(event, text="", mentions=(), spoilers=())
        storable.append(event)
    return storable[-new:]
