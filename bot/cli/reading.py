"""Reads a chat file for a command, with a progress bar when it is long."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import wraps
from itertools import chain, islice
from pathlib import Path
from typing import Any

import typer

from adapters.exports.chat import Choices, Origin
from adapters.exports.files import read_chat
from bot.cli.options import ChatChoice, DatesChoice, EncodingChoice
from engine.messages import Message

# These are read before any model loads, so that a mistake in a small file shows at once.
FIRST_MESSAGES = 5000

_CHOICE_OPTIONS = {"chat": ChatChoice, "dates": DatesChoice, "encoding": EncodingChoice}
_choices = ContextVar("choices", default=Choices())  # noqa: B039  (frozen)


def reads_chat(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command `--chat`, `--dates` and `--encoding`, which `open_chat` then obeys."""

    @wraps(command)
    def with_choices(*arguments: Any, **options: Any) -> None:
        given = {name: value for name in _CHOICE_OPTIONS if (value := options.pop(name, None))}
        outer = _choices.set(Choices(**given))
        try:
            command(*arguments, **options)
        finally:
            _choices.reset(outer)

    signature = inspect.signature(command)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _CHOICE_OPTIONS.items()
    ]
    signature = signature.replace(parameters=[*signature.parameters.values(), *added])
    with_choices.__signature__ = signature  # type: ignore[attr-defined]
    with_choices.__annotations__ = command.__annotations__ | _CHOICE_OPTIONS
    return with_choices


@contextmanager
def open_chat(
    path: Path, origin: Origin | None = None, quiet: bool = False
) -> Iterator[Iterator[Message]]:
    """The file's messages. Its oddities are told on standard error once all went well."""
    notes: list[str] = []
    done = 0

    def advance(size: int) -> None:
        nonlocal done
        done += size

    messages = read_chat(path, notes.append, advance, _choices.get(), origin)
    first = list(islice(messages, FIRST_MESSAGES))
    with ExitStack() as stack:
        if len(first) == FIRST_MESSAGES and sys.stderr.isatty():
            from rich.console import Console
            from rich.live import Live
            from rich.progress import Progress

            bar = Progress()
            task = bar.add_task("Reading", total=path.stat().st_size if path.is_file() else None)

            def draw() -> Progress:
                bar.update(task, completed=done)
                return bar

            console = Console(stderr=True)
            stack.enter_context(
                Live(get_renderable=draw, console=console, transient=True, redirect_stdout=False)
            )
        yield chain(first, messages)
    for note in () if quiet else notes:
        typer.echo(f"unbraid: {note}", err=True)
