"""The single-use code with which a group's admin can admit the group."""

import secrets

from engine.events import Command
from engine.i18n import N_
from engine.spoilers import uncover
from storage import values
from storage.session import Session

WHERE = N_("Whoever runs the bot finds the current code in its log, or with: unbraid rooms")

_NAME = "admission-code"
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that look alike
_LENGTH = 12


async def unused_code(session: Session) -> str | None:
    """None from a code's use until the next is made."""
    return await values.recall(session, _NAME)


async def current_code(session: Session) -> str:
    await session.take_turn(_NAME)
    code = await unused_code(session)
    if code is None:
        code = "".join(secrets.choice(_LETTERS) for _ in range(_LENGTH))
        await values.keep(session, _NAME, code)
    return code


async def is_offered_in(session: Session, command: Command) -> bool:
    offered = "".join(uncover(command.argument, command.spoilers)).strip().upper()
    code = await current_code(session)
    return secrets.compare_digest(offered.encode(errors="replace"), code.encode())


async def redeem(session: Session, command: Command) -> bool:
    if not await is_offered_in(session, command):
        return False
    await values.keep(session, _NAME, None)
    return True


def instruction(code: str) -> str:
    return f"To admit a group, one of its admins sends this there, once: /start {code}"
