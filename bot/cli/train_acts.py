"""`unbraid train-acts`: rebuilds the dialogue act tagger's weights."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Encoder
from bot.cli.train import check_ready
from engine.text.settings import DEFAULT_ENCODER


def train_acts(
    mrda: Annotated[Path, typer.Argument(help="The folder that holds train_set.txt.")],
    molweni: Annotated[Path, typer.Argument(help="The folder that holds dev.json.")],
    out: Annotated[Path, typer.Option("--out", "-o")] = Path("acts.safetensors"),
    epochs: Annotated[int, typer.Option(min=1)] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**32)] = 0,
    encoder: Encoder = DEFAULT_ENCODER,
) -> None:
    """Train the dialogue act tagger on MRDA and Molweni, on the CPU."""
    from engine.training.act_corpora import read_molweni, read_mrda

    meetings, chat = read_mrda(mrda / "train_set.txt"), read_molweni(molweni / "dev.json")
    check_ready(out)
    from safetensors.numpy import save_file

    from engine.text.encoder import TokenTable
    from engine.training import acts

    weights = acts.train_acts(
        TokenTable(encoder), meetings, chat, epochs, seed, lambda step: typer.echo(step, err=True)
    )
    save_file(weights._asdict(), out)
    typer.echo(f"Wrote {out}. To use it, copy it over engine/weights/acts.safetensors.")
