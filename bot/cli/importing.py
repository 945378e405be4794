"""`unbraid import`: loads a chat's history into a live room."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.exports.chat import Origin, counted
from bot.cli.options import ChatFile
from bot.cli.reading import open_chat, reads_chat
from engine.errors import UserError

if TYPE_CHECKING:
    from bot.importing.loading import Outcome


@reads_chat
def import_history(
    file: ChatFile,
    room: Annotated[str, typer.Option(help="An id from `unbraid rooms`.")],
    force: Annotated[
        bool, typer.Option("--force", help="Accept another chat's export, or one without ids.")
    ] = False,
) -> None:
    """Load a chat's history into a live room. Safe to repeat, and while the bot runs."""
    import asyncio

    if file.exists() and not (file.is_file() or file.is_dir()):
        raise UserError(f"{file} is read more than once, so it cannot be a pipe; give the file")
    typer.echo("\n".join(asyncio.run(_import(file, room, force))))


async def _import(file: Path, room_id: str, force: bool) -> list[str]:
    from adapters.clock import machine_time
    from bot.core.views.reader import restricts_history
    from bot.importing.loading import Loader
    from bot.importing.plan import plan_import
    from bot.operating.stored_room import open_room
    from bot.settings.operator import load_settings
    from engine.links.linker import warm_up
    from engine.links.model import load_model

    settings, origin = load_settings(), Origin(file.stem)
    async with open_room(settings, room_id) as (database, room):
        with open_chat(file, origin) as chat:
            plan = plan_import(chat, origin, room.id, force)
        model = load_model(settings.encoder, settings.weights)
        warm_up(model)  # rather than compile while the room is locked
        loader = Loader(settings, model, room, plan, machine_time())
        with open_chat(file, quiet=True) as chat:
            await loader.note_presence(database, chat, origin)
        with open_chat(file, quiet=True) as chat:
            await loader.load(database, chat)
    lines = list(_account(loader.outcomes, room.id, settings.policy.settings(room).retention_days))
    if restricts_history(room, settings.policy):
        lines.append(
            "This room hides its history from newcomers, so each member is shown only"
            " what the file proves them present for."
            " `/config history shared` shows all of it to everyone."
        )
    return lines


def _account(outcomes: "Mapping[Outcome, int]", room: str, retention_days: int) -> Iterator[str]:
    from bot.importing.loading import Outcome

    kept = counted(retention_days, "day")
    reasons = {
        Outcome.KNOWN: "already there",
        Outcome.OPTED_OUT: "by members who opted out",
        Outcome.NOT_OPTED_IN: "by members who had not opted in",
        Outcome.ERASED: "erased before",
        Outcome.EXPIRED: f"older than the retention of {kept} (/config retention_days raises it)",
        Outcome.FUTURE: "dated in the future",
        Outcome.NO_TALK: "that are notices, commands or posts of bots",
    }
    yield f"Imported {counted(outcomes[Outcome.STORED], 'message')} into {room}."
    for outcome, reason in reasons.items():
        if outcomes[outcome]:
            yield f"Left out {outcomes[outcome]:,} {reason}."
