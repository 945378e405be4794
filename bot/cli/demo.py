"""`unbraid demo`."""

import textwrap
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer

from adapters.exports.files import read_chat
from bot.cli.options import Encoder
from bot.cli.prepare import prepare_once
from bot.cli.replay import replay
from engine.messages import Kind, Message
from engine.text.settings import DEFAULT_ENCODER

SAMPLE_CHAT = Path(__file__).parents[1] / "sample_chat.jsonl"
TANGLED_MESSAGES = 15
_WIDTH = 100
_COLOURS = ("cyan", "yellow", "magenta", "green")


def demo(encoder: Encoder = DEFAULT_ENCODER) -> None:
    """Sort a bundled, made-up chat into threads, and show what the bot would post in it."""
    prepare_once(encoder)
    tangle = [each for each in read_chat(SAMPLE_CHAT) if each.kind is Kind.MESSAGE]
    tangle = tangle[:TANGLED_MESSAGES]
    threads = _threads(tangle, encoder)
    _heading("A few minutes in a makerspace's chat. Its people are made up.")
    _show(tangle)
    marked = sum(message.reply_to is not None for message in tangle)
    _heading(f"Only {marked} of these {len(tangle)} used the reply button. Unbraid sorts them:")
    for place, thread in enumerate(threads):
        _show(thread, _COLOURS[place % len(_COLOURS)])
    _heading("As the chat goes on, members call the bot, and it posts:")
    replay(SAMPLE_CHAT, encoder=encoder)
    typer.echo("To see the threads of your own chat export, run: unbraid threads FILE")


def _threads(messages: Sequence[Message], encoder: str) -> list[list[Message]]:
    from engine.links.chat import link_chat
    from engine.links.model import load_model
    from engine.links.settings import DEFAULT_THRESHOLD
    from engine.links.threads import place

    threads = defaultdict(list)
    for message, _, thread in place(link_chat(load_model(encoder), messages), DEFAULT_THRESHOLD):
        threads[thread].append(message)
    return list(threads.values())


def _heading(text: str) -> None:
    typer.secho(f"{text}\n", bold=True)


def _show(messages: Iterable[Message], colour: str | None = None) -> None:
    for message in messages:
        margin = f"  {message.time:%H:%M} {message.name + ':':6} "
        indent = " " * len(margin)
        lines = textwrap.fill(message.text, _WIDTH, initial_indent=margin, subsequent_indent=indent)
        typer.secho(lines, fg=colour)
    typer.echo()
