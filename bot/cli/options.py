"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from adapters.exports.chat import DateOrder
from engine.links.settings import LINKERS


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def _known_linker(name: str) -> str:
    if name not in LINKERS:
        raise typer.BadParameter(f"there is no linker {name!r}; choose from {', '.join(LINKERS)}.")
    return name


def _probability(value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise typer.BadParameter(f"{value} is no probability; give a number from 0 to 1.")
    return value


def _known_encoding(name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise typer.BadParameter(f"there is no encoding {name!r}; try cp1252 or utf-16.") from None
    return name


CHAT_FILE_HELP = (
    "A Telegram, Discord or Element export or a folder of them, ConcertChat XML, "
    "CSV, JSONL or IRC log."
)
ChatFile = Annotated[Path, typer.Argument(metavar="FILE", help=CHAT_FILE_HELP)]
FurtherFiles = Annotated[
    list[Path] | None,
    typer.Argument(metavar="MORE", help="More exports of the same chat.", show_default=False),
]
ChatChoice = Annotated[
    str | None,
    typer.Option(metavar="ID-OR-NAME", help="One chat of an account's export or of a folder."),
]
DatesChoice = Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2026.")]
EncodingChoice = Annotated[
    str | None,
    typer.Option(callback=_known_encoding, help="Of a CSV or a log that is not UTF-8, as cp1252."),
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False)]
LinkerName = Annotated[str, typer.Option(callback=_known_linker, help=", ".join(LINKERS))]
_THRESHOLD_HELP = "Least confidence for an inferred link to join a thread, 0 to 1."
Threshold = Annotated[float, typer.Option(callback=_probability, help=_THRESHOLD_HELP)]
OptionalThreshold = Annotated[
    float | None, typer.Option(callback=_probability, help=_THRESHOLD_HELP)
]
TopicThreshold = Annotated[
    float, typer.Option(callback=_probability, help="Least score to count as on topic, 0 to 1.")
]
Encoder = Annotated[
    str,
    typer.Option(
        envvar="UNBRAID_ENCODER", show_default=False, help="A folder that holds the encoder."
    ),
]
Weights = Annotated[
    Path,
    typer.Option(envvar="UNBRAID_WEIGHTS", show_default=False, help="Weights from `train`."),
]
