"""`unbraid replay`."""

from typing import Annotated

import typer

from bot.cli.options import ChatFile, Encoder, Format, OutputFormat, Weights
from bot.cli.reading import open_chat, reads_chat
from engine.errors import UserError
from engine.links.settings import SHIPPED_WEIGHTS
from engine.text.settings import DEFAULT_ENCODER

Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a room setting.")
]


@reads_chat
def replay(
    file: ChatFile,
    output: OutputFormat = Format.TEXT,
    assignments: Assignments = None,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Play a chat file through the bot, and print what it posts."""
    settings = dict(map(_assignment, assignments or ()))
    with open_chat(file) as chat:
        import asyncio
        import logging

        from bot.operating.logs import start_logging
        from bot.replay import player, printing
        from engine.links.model import load_model

        start_logging(level=logging.WARNING)
        # Nothing is printed until the whole file is read, so a bad line leaves no half result.
        posts = asyncio.run(player.replay(chat, load_model(encoder, weights), settings))
    for posted in posts:
        typer.echo(printing.as_json(posted) if output is Format.JSONL else printing.as_text(posted))


def _assignment(text: str) -> tuple[str, str]:
    from bot.settings.room import validate

    key, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"--set {text} has no value; write --set KEY=VALUE")
    return key.strip().lower(), validate(key.strip().lower(), value)
