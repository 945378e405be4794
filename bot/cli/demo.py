"""`unbraid demo`."""

from pathlib import Path

import typer

from bot.cli.threads import threads

SAMPLE_CHAT = Path(__file__).parents[1] / "sample_chat.jsonl"


def demo() -> None:
    """Show the threads of a bundled, made-up chat."""
    typer.echo("A made-up chat from a makerspace; the people in it do not exist.\n")
    threads(SAMPLE_CHAT)
