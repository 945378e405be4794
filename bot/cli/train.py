"""`unbraid train`: rebuilds a linker's weights."""

import os
import time
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from adapters.exports.irc_labels import labelled_logs, read_labelled
from bot.cli.options import Encoder, LinkerName
from engine.errors import UserError
from engine.text.settings import DEFAULT_ENCODER

EPOCHS, REVIEW_EPOCHS = 18, 12


class Part(StrEnum):
    HAWKES = "hawkes"
    POSLAN = "poslan"
    KERNELS = "kernels"
    CONVERSATION = "conversation"
    THREADS = "threads"


def train(
    corpus: Annotated[Path, typer.Argument(help="Labelled IRC logs, or their parent of `train`.")],
    gitter: Annotated[
        Path | None,
        typer.Option(help="The Gitter rooms, as ROOM.jsonl.gz, to train the review on."),
    ] = None,
    first_pass: Annotated[
        Path | None, typer.Option(help="Keep these weights' first pass, and train only the review.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="By default, named as the shipped file is.")
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, help=f"If not given, {EPOCHS} and for the review {REVIEW_EPOCHS}."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    without: Annotated[
        list[Part] | None,
        typer.Option(help="Leave a part of the first pass out, to measure what it adds."),
    ] = None,
    encoder: Encoder = DEFAULT_ENCODER,
    linker: LinkerName = "default",
) -> None:
    """Train a linker on labelled IRC logs and Gitter rooms, on the CPU."""
    if linker == "poslan":
        raise UserError("poslan's LSTM is trained with the default linker; leave out --linker")
    if linker != "default" and (without or epochs or gitter or first_pass):
        raise UserError(f"{linker} has no --epochs, --without, --gitter or --first-pass; omit them")
    if first_pass and without:
        raise UserError("--without trains a new first pass; leave out --first-pass")
    out = out or Path(f"{'linker' if linker == 'default' else linker}.safetensors")
    logs = labelled_logs(corpus) or labelled_logs(corpus / "train")
    if not logs:
        raise UserError(
            f"{corpus}: no labelled logs; give a folder of NAME.ascii.txt and NAME.annotation.txt"
        )
    check_ready(out)
    from engine.links.model import LinkModel, load_model
    from engine.links.published.supervised import Supervised
    from engine.text.encoder import TokenTable
    from engine.training.gitter import read_labelled as read_gitter
    from engine.training.lessons import from_labels, from_stretch
    from engine.training.linker import train_linker
    from engine.training.review import train_review

    started = time.monotonic()

    def report(step: str) -> None:
        typer.echo(f"{time.monotonic() - started:5.0f} s  {step}", err=True)

    lessons = [from_labels(*read_labelled(log)) for log in logs]
    model: LinkModel | Supervised
    if linker == "default":
        use = ""
        chats = list(map(from_stretch, read_gitter(gitter))) if gitter else []
        if first_pass:
            model = load_model(encoder, first_pass)
        else:
            tokens = TokenTable(encoder)
            model = train_linker(tokens, lessons, epochs or EPOCHS, seed, without or (), report)
        model = train_review(model, lessons, chats, epochs or REVIEW_EPOCHS, seed, report)
    else:
        from engine.training.published import train_published

        use = f"--linker {linker} "
        model = train_published(linker, load_model(encoder), lessons, seed)
    model.save(out)
    report("done")
    typer.echo(f"Wrote {out}, version {model.version}. Use it with {use}--weights {out}.")


def check_ready(out: Path) -> None:
    """Refuse now what would otherwise fail after the training."""
    if out.is_dir() or not os.access(out.parent, os.W_OK):
        raise UserError(f"{out}: cannot be written; give a file in a folder that you can write to")
    if find_spec("torch") is None:
        raise UserError("training needs torch; in a clone, run `pip install '.[train]'`")
