"""Reads a chat file for a command, with a progress bar when it is long."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path

import typer

from adapters.exports.files import read_chat
from engine.messages import Message

# These are read before any model loads, so that a mistake in a small file shows at once.
FIRST_MESSAGES = 5000


@contextmanager
def open_chat(path: Path) -> Iterator[Iterator[Message]]:
    """The file's messages. Its oddities are told on standard error once all went well."""
    notes: list[str] = []
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size

    messages = read_chat(path, notes.append, advance)
    first = list(islice(messages, FIRST_MESSAGES))
    with ExitStack() as stack:
        if len(first) == FIRST_MESSAGES and sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live
            from rich.progress import Progress

            bar = Progress()
            task = bar.add_task("Linking", total=path.stat().st_size or None)

            def draw() -> Progress:
                bar.update(task, completed=done)
                return bar

            console = Console(stderr=True)
            stack.enter_context(
                Live(get_renderable=draw, console=console, transient=True, redirect_stdout=False)
            )
        yield chain(first, messages)
    for note in notes:
        typer.echo(f"unbraid: {note}", err=True)
