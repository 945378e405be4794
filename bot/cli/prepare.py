"""`unbraid prepare`: does the first run's slow work ahead of time."""

import typer

from bot.cli.options import Encoder
from engine.text.settings import DEFAULT_ENCODER


def prepare(encoder: Encoder = DEFAULT_ENCODER) -> None:
    """Download the encoder and compile the linker now, instead of on first use."""
    from engine.links.linker import warm_up
    from engine.links.model import load_model
    from engine.text.sentences import SentenceEncoder

    model = load_model(encoder)
    warm_up(model)
    SentenceEncoder(encoder).encode(["hello"])
    typer.echo(f"The encoder and the linker are ready, version {model.version}.")
