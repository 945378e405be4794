"""`unbraid evaluate`: scores the linker on labelled logs, or on a chat's own native replies."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.exports.irc_labels import labelled_logs, read_labelled
from bot.cli.options import Encoder, Format, LinkerName, OutputFormat, Threshold, Weights
from bot.cli.reading import open_chat, reads_chat
from bot.cli.tables import Row, print_rows
from engine.errors import UserError
from engine.links.settings import DEFAULT_THRESHOLD, SHIPPED_WEIGHTS
from engine.messages import Message
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from engine.links.model import LinkModel

_LABELLED = {
    "data": "Labelled logs",
    "linker": "Linker",
    "link_f1": "Link F1",
    "scaled_vi": "VI",
    "one_to_one": "One-to-one",
    "exact_f1": "Exact F1",
}
_HIDDEN = {
    "data": "Hidden replies",
    "hidden": "Count",
    "accuracy": "Accuracy",
    "chosen": "Chosen",
    "baseline": "Baseline",
}
_HIDDEN_LEGEND = """\
A quarter of the native replies were hidden. Of those to another author, in percent:
  Accuracy  the best candidate by another author is the parent
  Chosen    the link itself is right
  Baseline  the parent is simply the latest message by someone else"""


@reads_chat
def evaluate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Labelled IRC logs, chats with native replies, or folders."
        ),
    ],
    output: OutputFormat = Format.TEXT,
    linker: LinkerName = "default",
    threshold: Threshold = DEFAULT_THRESHOLD,
    seeds: Annotated[int, typer.Option(min=1, help="How many draws of replies to hide.")] = 1,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Measure how well the linker does on labelled logs or on your own chat."""
    labelled = {path: logs for path in paths if (logs := labelled_logs(path))}
    rooms = _rooms([file for path in paths if path not in labelled for file in _chat_files(path)])
    from engine.links.model import load_model

    model = load_model(encoder, weights)
    on_labels = [
        {"data": str(path), **row}
        for path, logs in labelled.items()
        for row in _score_labelled(model, linker, logs, threshold)
    ]
    on_replies = _score_rooms(model, rooms, threshold, seeds)
    if not on_labels and not on_replies:
        raise UserError(
            f"{paths[0]}: too few native replies to hide any; give a chat where members use the "
            "reply button, or IRC logs with their .annotation.txt files"
        )
    print_rows(on_labels, _LABELLED, output)
    print_rows(on_replies, _HIDDEN, output, _HIDDEN_LEGEND)


def _chat_files(path: Path) -> list[Path]:
    files = sorted(path.glob("*.jsonl")) if path.is_dir() else [path]
    if not files:
        raise UserError(f"{path}: no labelled logs or .jsonl chats here; name their own folder")
    return files


def _rooms(files: list[Path]) -> dict[str, list[Message]]:
    rooms = defaultdict(list)
    for file in files:
        name = file.name if sum(other.name == file.name for other in files) == 1 else str(file)
        with open_chat(file) as messages:
            for message in messages:
                rooms[name if message.room == "main" else f"{name} {message.room}"].append(message)
    return rooms


def _score_labelled(
    model: "LinkModel", linker: str, logs: list[Path], threshold: float
) -> list[Row]:
    from engine.links.chat import link_chat
    from engine.links.measures import previous_message_baseline, score

    found, baseline = [], []
    for messages, labels in map(read_labelled, logs):
        links = (link.at(threshold) for _, link in link_chat(model, messages))
        found.append((labels, {link.id: link.parent for link in links}))
        baseline.append((labels, previous_message_baseline(messages)))
    return [
        {"linker": linker, **score(found)._asdict()},
        {"linker": "previous line", **score(baseline)._asdict()},
    ]


def _score_rooms(
    model: "LinkModel", rooms: dict[str, list[Message]], threshold: float, seeds: int
) -> list[Row]:
    from engine.links.hidden_replies import mean_scores, score_hidden_replies

    scored = {}
    for name, messages in rooms.items():
        draws = (score_hidden_replies(model, messages, threshold, seed) for seed in range(seeds))
        if usable := [draw for draw in draws if draw]:
            scored[name] = mean_scores(usable)
        elif len(rooms) > 1:
            typer.echo(f"unbraid: {name} is left out, having too few native replies", err=True)
    if len(scored) > 1:
        scored["mean of the rooms"] = mean_scores(list(scored.values()))
    return [{"data": name, **scores._asdict()} for name, scores in scored.items()]
