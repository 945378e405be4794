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
from bot.cli.options import ChatChoice, DatesChoice, EncodingChoice, FurtherFiles
from bot.cli.transcript import printable
from engine.messages import Message

# These are read before any model loads, so that a mistake in a small file shows at once.
FIRST_MESSAGES = 5000

_CHOICE_OPTIONS = {"chat": ChatChoice, "dates": DatesChoice, "encoding": EncodingChoice}
_choices = ContextVar("choices", default=Choices())  # noqa: B039  (frozen)


def reads_chat(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command `--chat`, `--dates`, `--encoding` and further files, for `open_chat`."""

    @wraps(command)
    def with_choices(*arguments: Any, **options: Any) -> None:
        given = {name: value for name in _CHOICE_OPTIONS if (value := options.pop(name, None))}
        further = tuple(options.pop("further", None) or ())
        outer = _choices.set(Choices(**given, further_files=further))
        try:
            command(*arguments, **options)
        finally:
            _choices.reset(outer)

    signature = inspect.signature(command)
    extras: dict[str, Any] = {"further": FurtherFiles} if "file" in signature.parameters else {}
    extras |= _CHOICE_OPTIONS
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in extras.items()
    ]
    signature = signature.replace(parameters=[*signature.parameters.values(), *added])
    with_choices.__signature__ = signature  # type: ignore[attr-defined]
    with_choices.__annotations__ = command.__annotations__ | extras
    return with_choices


def further_files() -> tuple[Path, ...]:
    """Those that the running command was given after its FILE."""
    return _choices.get().further_files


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
            is_one_file = path.is_file() and not further_files()
            task = bar.add_task("Reading", total=path.stat().st_size if is_one_file else None)

            def draw() -> Progress:
                bar.update(task, completed=done)
                return bar

            console = Console(stderr=True)
            stack.enter_context(
                Live(get_renderable=draw, console=console, transient=True, redirect_stdout=False)
            )
        yield chain(first, messages)
    for note in () if quiet else notes:
        typer.echo(f"unbraid: {printable(note)}", err=True)
