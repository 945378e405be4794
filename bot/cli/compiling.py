"""Compiles the linker into the cache folder, in two parts, and shows the progress."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import typer
from numba.core import event

from engine.links.linker import Linker, warm_up
from engine.links.model import load_model
from engine.messages import Message


def compile_linker(encoder: str) -> None:
    with _dots("Compiling the linker, part 1 of 2"):
        Linker(load_model(encoder)).link([Message("1", datetime.now(UTC), "a", "a", "hello")])


def compile_review(encoder: str) -> None:
    with _dots("Compiling the linker, part 2 of 2"):
        warm_up(load_model(encoder))


class _Dots(event.Listener):
    def __init__(self, heading: str) -> None:
        self._heading, self.printed = heading, False

    def on_start(self, _: event.Event) -> None:
        typer.echo("." if self.printed else f"{self._heading} ", err=True, nl=False)
        self.printed = True

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def _dots(heading: str) -> Iterator[None]:
    """A dot for each function that is compiled. Prints nothing if all are in the cache."""
    dots = _Dots(heading)
    with event.install_listener("numba:compile", dots):
        yield
    if dots.printed:
        typer.echo(err=True)
