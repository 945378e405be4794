"""`unbraid train-questions`: rebuilds the question finder's weights."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Encoder, Weights
from bot.cli.train import check_ready
from engine.links.settings import SHIPPED_WEIGHTS
from engine.text.settings import DEFAULT_ENCODER


def train_questions(
    gitter: Annotated[Path, typer.Argument(help="The folder of Gitter rooms, as ROOM.jsonl.gz.")],
    out: Annotated[Path, typer.Option("--out", "-o")] = Path("questions.safetensors"),
    cross_validate: Annotated[
        bool, typer.Option("--cross-validate", help="Also score rooms that were held out.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Train the question finder on the labelled Gitter rooms, on the CPU."""
    from engine.training.gitter import read_labelled

    stretches = read_labelled(gitter)
    check_ready(out)
    from safetensors.numpy import save_file

    from engine.links.model import load_model
    from engine.training import questions

    model = load_model(encoder, weights)
    trained = questions.train_questions(
        model, stretches, seed, cross_validate, lambda step: typer.echo(step, err=True)
    )
    save_file(trained.weights, out)
    if trained.held_out:
        for name, percent in trained.held_out._asdict().items():
            typer.echo(f"{name.replace('_', ' '):20}{percent:5.1f}")
    typer.echo(f"Wrote {out}. To use it, copy it over engine/weights/questions.safetensors.")
