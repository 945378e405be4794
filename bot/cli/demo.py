"""`unbraid demo`."""

from pathlib import Path

import typer

from bot.cli.options import Encoder
from bot.cli.replay import replay
from engine.text.settings import DEFAULT_ENCODER

SAMPLE_CHAT = Path(__file__).parents[1] / "sample_chat.jsonl"


def demo(encoder: Encoder = DEFAULT_ENCODER) -> None:
    """Replay a bundled, made-up chat, and show what the bot would post."""
    typer.echo("A makerspace's chat, with several conversations at once. Its people are made up.")
    typer.echo(f"The chat is in {SAMPLE_CHAT}; these are the bot's posts.\n")
    replay(SAMPLE_CHAT, encoder=encoder)
