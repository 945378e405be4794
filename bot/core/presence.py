"""Records who comes and goes, from which `views.reader` decides who may read what."""

from bot.core.views.reader import restricts_history
from bot.settings.policy import Policy
from engine.events import HistoryGranted, JoinsMissed, MemberJoined, MemberLeft
from storage import members, outbox
from storage.rooms import Room
from storage.session import Session

Change = MemberJoined | MemberLeft | HistoryGranted | JoinsMissed


async def apply(session: Session, policy: Policy, room: Room, event: Change) -> bool:
    """Record the change even if the history looks open. Return whether the courier has work."""
    match event:
        case MemberLeft():
            await members.leave(session, room, session.cipher.hash(event.member))
            return True  # posts that waited for them as a subscriber are withdrawn
        case HistoryGranted():
            await members.grant_history(session, room, session.cipher.hash(event.member))
            return False
        case JoinsMissed():
            await members.lose_track(session, room)
        case MemberJoined():
            if not await _join(session, room, event):
                return False
    # A post that still waits in the outbox would show the newcomer messages from before the join.
    return restricts_history(room, policy) and await outbox.withdraw_unsent_quotes(session, room.id)


async def _join(session: Session, room: Room, event: MemberJoined) -> bool:
    """Return False if this join is already known."""
    member = session.cipher.hash(event.member)
    known = await members.find_join(session, room, member)
    if known and not known.departed and known.time >= event.time:
        return False
    # The order of arrival outranks the date: Telegram's has whole seconds, and on Matrix the
    # newcomer's own server sets it.
    heard = await members.after_last_heard(session, room)
    await members.join(session, room, member, max(event.time, heard or event.time))
    return True
