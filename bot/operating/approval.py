"""`unbraid rooms`: the operator's view of the rooms, and their approval."""

from bot.core import codes
from bot.core.views.text import counted, one_line
from bot.operating.databases import open_configured
from bot.settings.operator import OperatorSettings
from engine.errors import UserError
from storage import listing, rooms


async def list_rooms(settings: OperatorSettings) -> list[str]:
    lines = []
    async with open_configured(settings) as database:
        async with database.read() as session:
            found = await rooms.every(session)
            width = max((len(room.id) for room in found), default=0)
            for room in found:
                state = "moved" if room.moved else "admitted" if room.admitted else "waiting"
                size = counted((await listing.totals(session, room)).messages, "message")
                lines.append(f"{room.id:{width}}  {state:8}  {size:>16}  {one_line(room.title)}")
        async with database.write() as session:
            code = await codes.current_code(session)
    return [*(lines or ["No rooms yet: add the bot to a group."]), codes.instruction(code)]


async def approve(settings: OperatorSettings, scope: str) -> str:
    async with open_configured(settings) as database, database.write() as session:
        found = await rooms.within(session, scope)
        if not found:
            raise UserError(f"there is no room {scope!r}; `unbraid rooms` lists their ids")
        await rooms.admit(session, found[0].group)
    return f"Admitted {found[0].group}."
