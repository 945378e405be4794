"""The commands that run the live service. Each imports what it needs when it is called."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.demo import demo
from bot.cli.doctor import doctor
from bot.cli.importing import import_history
from bot.cli.prepare import prepare_once
from bot.cli.replay import replay
from bot.settings.role import Role
from engine.errors import UserError

app = typer.Typer()
app.command()(demo)
app.command()(replay)
app.command()(doctor)
app.command("import")(import_history)

rooms_app = typer.Typer(rich_markup_mode=None)
app.add_typer(rooms_app, name="rooms")


@app.command()
def run(
    role: Annotated[
        Role | None, typer.Option(help="Run one part of a bot that spans several machines.")
    ] = None,
) -> None:
    """Run the bot on every platform whose credentials are set."""
    import asyncio

    from bot.core.memory import tune_allocator
    from bot.operating.logs import start_logging
    from bot.settings.operator import load_settings

    tune_allocator()
    settings = load_settings()
    settings.check_role(role)
    has_platform = any(section.configured for section in settings.platforms.values())
    if role is Role.WORKER or (role is None and has_platform):
        prepare_once(settings.encoder)  # while this process is still small
    from bot.operating.serving import serve

    start_logging(settings.secrets())
    asyncio.run(serve(settings, typer.echo, role))


@rooms_app.callback(invoke_without_command=True)
def rooms(context: typer.Context) -> None:
    """List the bot's rooms, and the code that admits a group."""
    if context.invoked_subcommand:
        return
    import asyncio

    from bot.operating.approval import list_rooms
    from bot.settings.operator import load_settings

    typer.echo("\n".join(asyncio.run(list_rooms(load_settings()))))


@rooms_app.command()
def approve(room: Annotated[str, typer.Argument(help="An id from `unbraid rooms`.")]) -> None:
    """Admit a waiting room, and on Discord its whole server."""
    import asyncio

    from bot.operating import approval
    from bot.settings.operator import load_settings

    typer.echo(asyncio.run(approval.approve(load_settings(), room)))


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The new file to write.")]) -> None:
    """Copy the database, even while the bot runs."""
    from bot.operating.databases import check_not_moved
    from bot.settings.operator import load_settings
    from storage.backup import back_up

    settings = load_settings()
    if settings.database:
        raise UserError(f"the data is in {settings.database.name}; back it up with pg_dump")
    check_not_moved(settings)
    back_up(settings.data_dir, file)
    typer.echo(f"Wrote {file}. It can be read only with {settings.key_file}; keep that elsewhere.")


@app.command("migrate-db")
def migrate_db() -> None:
    """Copy the SQLite database to the PostgreSQL of UNBRAID_DATABASE_URL, and verify the copy."""
    import asyncio

    from bot.operating.migrate_db import migrate
    from bot.settings.operator import load_settings

    typer.echo("\n".join(asyncio.run(migrate(load_settings()))))
