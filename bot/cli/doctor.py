"""`unbraid doctor`."""

import typer

from bot.cli.transcript import printable
from engine.errors import UserError


def doctor() -> None:
    """Check the key, the storage, the model and each platform, and say what to mend."""
    import asyncio
    import logging

    from bot.operating.doctor import examine
    from bot.operating.logs import start_logging
    from bot.settings.operator import load_settings

    settings = load_settings()
    start_logging(settings.secrets(), logging.WARNING)

    async def show() -> int:
        problems = 0
        async for subject, finding in examine(settings):
            problems += not finding.ok
            # A finding may quote a room's title, which its members chose.
            typer.echo(f"{'ok  ' if finding.ok else 'FAIL'} {subject}: {printable(finding.text)}")
            if finding.fix:
                typer.echo(f"     fix: {printable(finding.fix)}")
        return problems

    if problems := asyncio.run(show()):
        raise UserError(f"{problems} of the checks failed; apply the fixes shown, and try again")
