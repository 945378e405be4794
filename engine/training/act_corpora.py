"""Reads MRDA and Molweni as utterances with Unbraid's acts."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from engine.acts.act import Act
from engine.errors import UserError

_MRDA_TAGS = {
    Act.AGREEMENT: "aa aap b bk ba",
    Act.DISAGREEMENT: "ar arp",
    Act.REQUEST: "co cs",
    Act.THANKS: "ft",
    Act.APOLOGY: "fa",
    Act.OTHER: "fh fg h",
}
_MRDA_ACTS = {tag: act for act, tags in _MRDA_TAGS.items() for tag in tags.split()}
_ASKING = {"Clarification_question", "Q-Elab"}


class Utterance(NamedTuple):
    text: str
    act: Act
    parent: int | None = None  # an earlier utterance by someone else, by its place in the list


def read_mrda(path: Path) -> list[Utterance]:
    """Lines of `speaker|text|basic|general|full`. Utterances that were broken off are left out."""
    try:
        rows = [line.split("|") for line in path.read_text("utf-8").splitlines()]
        return [
            Utterance(text, Act.QUESTION if basic == "Q" else _MRDA_ACTS.get(full, Act.STATEMENT))
            for _, text, basic, _, full in rows
            if basic != "D"
        ]
    except (OSError, ValueError):
        raise UserError(f"{path}: not an MRDA file; give the folder that holds it") from None


def read_molweni(path: Path) -> list[Utterance]:
    """An act follows from the typed links that an utterance has."""
    utterances: list[Utterance] = []
    try:
        for dialogue in json.loads(path.read_bytes()):
            first, units, links = len(utterances), dialogue["edus"], dialogue["relations"]
            for at, unit in enumerate(units):
                own = [link for link in links if link["y"] == at and link["x"] < at]
                answered = any(link["x"] == at and link["type"] == "QAP" for link in links)
                act = _molweni_act({link["type"] for link in own}, answered, unit["text"])
                others = [
                    link["x"] for link in own if units[link["x"]]["speaker"] != unit["speaker"]
                ]
                parent = first + others[0] if others else None
                utterances.append(Utterance(_detokenised(unit["text"]), act, parent))
    except (OSError, ValueError, LookupError, TypeError):
        raise UserError(f"{path}: not a Molweni file; give the folder that holds it") from None
    return utterances


def _molweni_act(links: set[str], answered: bool, text: str) -> Act:
    if links & _ASKING or answered or "?" in text:
        return Act.QUESTION
    return Act.ANSWER if "QAP" in links else Act.STATEMENT


def _detokenised(text: str) -> str:
    return re.sub(r" (?=n't|'(?:s|m|d|re|ve|ll)\b|[,.?!:])", "", text.replace("``", '"'))
