"""`unbraid train-brief`: rebuilds the weights behind titles and the brief's ranking."""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import Encoder, Weights
from bot.cli.train import check_ready
from engine.links.settings import SHIPPED_WEIGHTS
from engine.text.settings import DEFAULT_ENCODER


def train_brief(
    gitter: Annotated[Path, typer.Argument(help="The folder of Gitter rooms, as ROOM.jsonl.gz.")],
    out: Annotated[Path, typer.Option("--out", "-o")] = Path("brief.safetensors"),
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Train titles, quotations and the ranking of threads on the Gitter rooms, on the CPU."""
    from engine.links.stretches import read_stretches
    from engine.training.gitter import LABELS, read_rooms

    check_ready(out)
    chats = read_rooms(gitter)
    stretches = read_stretches(LABELS, chats)
    from engine.links.model import load_model
    from engine.summaries.model import BriefModel, save_brief_model
    from engine.text.sentences import ALL_CORES, SentenceEncoder
    from engine.training.brief import Lesson, train_grade, train_ranking
    from engine.training.labelled_threads import LinkedRoom
    from engine.training.quotes import train_quotes
    from engine.training.titles import train_titles

    linker = load_model(encoder, weights)
    typer.echo(f"Linking {len(chats)} rooms", err=True)
    lessons = [Lesson.of(each, linker) for each in stretches]
    rooms = {name: LinkedRoom.of(each, linker) for name, each in chats.items()}
    typer.echo("Training the ranking and the titles", err=True)
    ranking = train_ranking(lessons, linker.tokens)
    model = BriefModel(linker.tokens, ranking, train_titles(lessons, rooms, linker.tokens), {})
    typer.echo("Training the quotations and the titles' grade", err=True)
    model = model._replace(quotes=train_quotes(rooms, model))
    grade = train_grade(lessons, model, SentenceEncoder(encoder, threads=ALL_CORES))
    save_brief_model(model._replace(weights=ranking._replace(title_grade=grade)), out)
    typer.echo(f"Wrote {out}. To use it, copy it over engine/weights/brief.safetensors.")
