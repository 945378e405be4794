"""Labelled IRC logs: `NAME.ascii.txt` beside `NAME.annotation.txt`."""

from collections import defaultdict
from pathlib import Path

from adapters.exports.chat import BadLine
from adapters.exports.files import read_chat
from engine.errors import UserError
from engine.messages import Message

_LOG, _LABELS = ".ascii.txt", ".annotation.txt"
LabelledLog = tuple[list[Message], dict[str, list[str]]]


def labelled_logs(path: Path) -> list[Path]:
    """The logs with labels in a folder, or the file itself if it is one."""
    logs = sorted(path.glob(f"*{_LOG}")) if path.is_dir() else [path]
    return [log for log in logs if log.name.endswith(_LOG) and _labels_of(log).is_file()]


def read_labelled(log: Path) -> LabelledLog:
    """The messages, and each labelled one's parents. A thread's first is its own parent."""
    messages = list(read_chat(log))
    ids = {message.id for message in messages}
    path, parents = _labels_of(log), defaultdict(list)
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        pair = line.split()[:2]
        if not pair:
            continue
        if len(pair) < 2 or not ids.issuperset(pair):
            raise BadLine(path, number, f"expected two line numbers of {log.name}, counted from 0")
        parent, child = sorted(pair, key=int)
        parents[child].append(parent)
    if not parents:
        raise UserError(f"{path}: the file is empty; give a pair of line numbers on each line")
    return messages, dict(parents)


def _labels_of(log: Path) -> Path:
    return log.with_name(log.name.removesuffix(_LOG) + _LABELS)
