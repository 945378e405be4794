"""`unbraid train-brief`: rebuilds the weights behind titles and the brief's ranking."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Encoder, Weights
from bot.cli.train import check_writable
from engine.links.settings import SHIPPED_WEIGHTS
from engine.text.settings import DEFAULT_ENCODER


def train_brief(
    gitter: Annotated[Path, typer.Argument(help="The folder of Gitter rooms, as ROOM.jsonl.gz.")],
    out: Annotated[Path, typer.Option("--out", "-o")] = Path("brief.safetensors"),
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Train titles and the ranking of threads on the labelled Gitter rooms, on the CPU."""
    from engine.training.gitter import read_labelled

    check_writable(out)
    stretches = read_labelled(gitter)
    from safetensors.numpy import save_file

    from engine.links.model import load_model
    from engine.text.sentences import ALL_CORES, SentenceEncoder
    from engine.training import brief

    model = load_model(encoder, weights)
    typer.echo(f"Linking {len(stretches)} stretches", err=True)
    lessons = [brief.Lesson.of(each, model) for each in stretches]
    typer.echo("Fitting", err=True)
    fitted = brief.train_brief(lessons, model.tokens, SentenceEncoder(encoder, threads=ALL_CORES))
    save_file(fitted._asdict(), out)
    typer.echo(f"Wrote {out}. To use it, copy it over engine/weights/brief.safetensors.")
