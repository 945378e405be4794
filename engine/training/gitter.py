"""The freeCodeCamp Gitter rooms, and the labels for them that are kept beside this file."""

import gzip
import json
from datetime import datetime
from pathlib import Path

from engine.errors import UserError
from engine.links.stretches import Stretch, read_stretches
from engine.messages import Message

LABELS = Path(__file__).with_name("gitter_labels")


def read_rooms(folder: Path) -> dict[str, list[Message]]:
    """Every `ROOM.jsonl.gz` in the folder, by the room's name."""
    paths = sorted(folder.glob("*.jsonl.gz"))
    if not paths:
        raise UserError(f"{folder}: no Gitter rooms here; give a folder of ROOM.jsonl.gz")
    return {path.name.partition(".")[0]: _read_jsonl(path) for path in paths}


def read_labelled(folder: Path) -> list[Stretch]:
    """The labelled stretches of the rooms in the folder."""
    return read_stretches(LABELS, read_rooms(folder))


def _read_jsonl(path: Path) -> list[Message]:
    with gzip.open(path) as lines:
        return [
            Message(r["id"], datetime.fromisoformat(r["time"]), r["author"], r["author"], r["text"])
            for r in map(json.loads, lines)
        ]
