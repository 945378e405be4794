"""`unbraid train`: rebuilds the linker's weights."""

import os
import time
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from adapters.exports.irc_labels import labelled_logs, read_labelled
from bot.cli.options import Encoder
from engine.errors import UserError
from engine.text.settings import DEFAULT_ENCODER


class Part(StrEnum):
    HAWKES = "hawkes"
    POSLAN = "poslan"
    KERNELS = "kernels"
    CONVERSATION = "conversation"
    THREADS = "threads"


def train(
    corpus: Annotated[Path, typer.Argument(help="Labelled IRC logs, or their parent of `train`.")],
    out: Annotated[Path, typer.Option("--out", "-o")] = Path("linker.safetensors"),
    epochs: Annotated[int, typer.Option(min=1)] = 20,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    without: Annotated[
        list[Part] | None, typer.Option(help="Leave a part out, to measure what it adds.")
    ] = None,
    encoder: Encoder = DEFAULT_ENCODER,
) -> None:
    """Train the linker on labelled IRC logs, on the CPU."""
    logs = labelled_logs(corpus) or labelled_logs(corpus / "train")
    if not logs:
        raise UserError(
            f"{corpus}: no labelled logs; give a folder of NAME.ascii.txt and NAME.annotation.txt"
        )
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise UserError(f"{out}: cannot be written; give a file in a folder that you can write to")
    if find_spec("torch") is None:
        raise UserError("training needs torch; in a clone, run `pip install '.[train]'`")
    from engine.text.encoder import TokenTable
    from engine.training.lessons import from_labels
    from engine.training.linker import train_linker

    started = time.monotonic()

    def report(step: str) -> None:
        typer.echo(f"{time.monotonic() - started:5.0f} s  {step}", err=True)

    lessons = [from_labels(*read_labelled(log)) for log in logs]
    model = train_linker(TokenTable(encoder), lessons, epochs, seed, without or (), report)
    model.save(out)
    report("done")
    typer.echo(f"Wrote {out}, version {model.version}. Use it with --weights {out}.")
