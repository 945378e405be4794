"""`unbraid evaluate`: compares the linkers on labels, or on a chat's own native replies."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.exports.chat import Origin
from adapters.exports.irc_labels import labelled_logs, read_labelled
from adapters.exports.tables import find_header
from bot.cli.linkers import load_linkers
from bot.cli.options import Encoder, Format, OutputFormat, Threshold, Weights
from bot.cli.reading import open_chat, reads_chat
from bot.cli.tables import Row, Section, print_comparison
from bot.cli.topic_comparison import LABEL_COLUMNS, compare_on_labels
from engine.errors import UserError
from engine.links.settings import DEFAULT_THRESHOLD, LINKERS, SHIPPED_WEIGHTS
from engine.links.stretches import Stretch, read_stretches
from engine.messages import Message
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from bot.cli.comparison import Contestant

Rooms = dict[str, list[Message]]
BASELINE = "previous line"
_MEASURES = {
    "conversation_f1": "F1",
    "right_thread": "Right thread",
    "pure": "Pure",
    "whole": "Whole",
    "question_f1": "Question F1",
    "open_precision": "Open right",
    "open_recall": "Open found",
    "right_answer": "Right answer",
    "notable": "Notable",
    "names_subject": "Titles",
    "link_f1": "Link F1",
    "scaled_vi": "VI",
    "one_to_one": "One-to-one",
    "exact_f1": "Exact F1",
    "pairwise_f1": "Pairwise F1",
    "accuracy": "Accuracy",
    "chosen": "Chosen",
    "exact": "Exact",
    "in_turn": "In turn",
    "speed": "Speed",
}
_LEGENDS = {
    "pure": """\
Pure         the share of a message's thread that is in its conversation.
Whole        the share of its conversation that is in its thread.
F1           the harmonic mean of those two averages (B-cubed).
Right thread messages for which both are at least 80%. The previous line here
             keeps native replies, and starts a thread after half an hour.""",
    "question_f1": """\
Question F1  a found question matches a labelled one by the same author, in the
             same conversation, at most three messages away.
Open right   the precision of the open questions; Open found is their recall.
Right answer of matched questions that have answers: the chosen one is among them.""",
    "notable": """\
Notable      of a stretch's brief: the conversations that nobody should miss among
             its first five threads, over as many as there could be.
Titles       of its first ten: those that share two words with the labelled title.""",
    "pairwise_f1": """\
Pairwise F1  of the links between messages at most 129 s apart. Masala et al.
             report 65 on other labels of #linux, trained on that log itself
             and with several parents allowed, which is not comparable.""",
    "accuracy": """\
Accuracy     with a quarter of the native replies hidden, and of those to
             another author: the best candidate by another author is the parent.
             The previous line here is the latest by someone else.
Chosen       of the same replies: the link itself is right.""",
    "exact": """\
Exact        with all references hidden: the best candidate is the one meant.
In turn      or it lies in the same run of one author's messages. Masala et al.
             report 49.1 and 53.8 on 11 debates, trained on 44 more of their
             kind, which is not comparable.""",
    "speed": "Speed        messages a CPU second, without start-up. The rest are percentages.",
}


@reads_chat
def evaluate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...",
            help="Labelled IRC logs, chats with native replies, or folders of either. "
            "Or one CSV of texts with a label column, to compare the topic classifiers.",
        ),
    ],
    output: OutputFormat = Format.TEXT,
    linker: Annotated[
        list[str] | None,
        typer.Option(help=f"Only this one, or repeat for several: {', '.join(LINKERS)}."),
    ] = None,
    threshold: Threshold = DEFAULT_THRESHOLD,
    labels: Annotated[
        Path | None,
        typer.Option(help="A folder of labels for these chats: threads, questions and briefs."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many draws of replies to hide.")] = 1,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Compare the linkers on labelled logs or on your own chat."""
    if unknown := [name for name in linker or () if name not in LINKERS]:
        raise UserError(f"there is no linker {unknown[0]!r}; choose from {', '.join(LINKERS)}")
    if labels is not None:
        stretches = read_stretches(labels, _chats_by_name(paths))
        field = _field(linker or LINKERS, threshold, encoder, weights)
        print_comparison([_score_stretches(field, labels, stretches)], _MEASURES, output, _LEGENDS)
        return
    if tables := list(filter(_has_topic_labels, paths)):
        if len(paths) > 1:
            raise UserError(f"{tables[0]} holds topic labels; evaluate it by itself")
        compare_on_labels(tables[0], output, encoder)
        return
    labelled = {p: list(map(read_labelled, found)) for p in paths if (found := labelled_logs(p))}
    rooms, debates = _read([f for path in paths if path not in labelled for f in _chat_files(path)])
    from bot.cli.comparison import baseline_on_labels

    field = _field(linker or LINKERS, threshold, encoder, weights)
    sections = []
    for path, logs in labelled.items():
        rows = {name: contestant.on_labels(logs) for name, contestant in field.items()}
        note = f"{sum(len(labels) for _, labels in logs):,} labelled lines"
        sections.append(Section(str(path), note, rows | {BASELINE: baseline_on_labels(logs)}))
    sections += _score_rooms(field, rooms, seeds) + _score_debates(field, debates)
    if not sections:
        raise UserError(
            f"{paths[0]}: too few native replies to hide any; give a chat where members use the "
            "reply button, or IRC logs with their .annotation.txt files"
        )
    for name in (rooms | debates).keys() - {section.data for section in sections}:
        typer.echo(f"unbraid: {name} is left out, having too few native replies", err=True)
    print_comparison(sections, _MEASURES, output, _LEGENDS)


def _field(
    names: Sequence[str], threshold: float, encoder: str, weights: Path
) -> dict[str, "Contestant"]:
    from bot.cli.comparison import Contestant

    model, methods = load_linkers(names, encoder, weights)
    return {name: Contestant(model, method, threshold) for name, method in methods.items()}


def _chats_by_name(paths: Sequence[Path]) -> Rooms:
    chats = {}
    for file in (file for path in paths for file in _chat_files(path)):
        with open_chat(file) as messages:
            chats[file.stem] = list(messages)
    return chats


def _score_stretches(
    field: Mapping[str, "Contestant"], labels: Path, stretches: Sequence[Stretch]
) -> Section:
    from bot.cli.comparison import baseline_on_conversations

    rows = {name: contestant.on_conversations(stretches) for name, contestant in field.items()}
    note = f"{sum(len(stretch.conversations) for stretch in stretches):,} labelled conversations"
    return Section(str(labels), note, rows | {BASELINE: baseline_on_conversations(stretches)})


def _has_topic_labels(path: Path) -> bool:
    if path.suffix.lower() not in (".csv", ".tsv") or not path.is_file():
        return False
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as lines:
            # The header is the first line that names the texts; a chat's member may say "label".
            header = find_header(lines, LABEL_COLUMNS, ["text"])
    except OSError:
        return False  # reading it as a chat says what is wrong
    return header is not None and "label" in header.places


def _chat_files(path: Path) -> list[Path]:
    files = sorted([*path.glob("*.jsonl"), *path.glob("*.xml")]) if path.is_dir() else [path]
    return files or [path]  # a folder of exports is one chat


def _read(files: list[Path]) -> tuple[Rooms, Rooms]:
    """The rooms, and apart from them the ConcertChat debates, which have measures of their own."""
    rooms: Rooms = defaultdict(list)
    debates: Rooms = defaultdict(list)
    for file in files:
        name = file.name if sum(other.name == file.name for other in files) == 1 else str(file)
        origin = Origin(name)
        with open_chat(file, origin) as messages:
            for message in messages:
                found = debates if origin.format.startswith("ConcertChat") else rooms
                found[name if message.room == "main" else f"{name} {message.room}"].append(message)
    return rooms, debates


def _score_rooms(field: Mapping[str, "Contestant"], rooms: Rooms, seeds: int) -> list[Section]:
    scored: dict[str, dict[str, Row]] = {}
    for room, messages in rooms.items():
        rows = {name: each.on_hidden_replies(messages, seeds) for name, each in field.items()}
        if all(rows.values()):
            scored[room] = rows
    if len(scored) > 1:
        means = {name: _mean([rows[name] for rows in scored.values()]) for name in field}
        scored["mean of the rooms"] = means
    sections = []
    for room, rows in scored.items():
        first = next(iter(rows.values()))
        baseline: Row = {"hidden": first["hidden"], "accuracy": first["baseline"]}
        note = f"{first['hidden']:,} hidden replies"
        sections.append(Section(room, note, rows | {BASELINE: baseline}))
    return sections


def _mean(rows: list[Row]) -> Row:
    columns = {key: [float(row[key]) for row in rows] for key in rows[0]}
    means: Row = {key: fmean(column) for key, column in columns.items()}
    return means | {"hidden": int(sum(columns["hidden"])), "speed": round(fmean(columns["speed"]))}


def _score_debates(field: Mapping[str, "Contestant"], debates: Rooms) -> list[Section]:
    from bot.cli.comparison import baseline_on_references

    sections = []
    for debate, messages in debates.items():
        if baseline := baseline_on_references(messages):
            rows = {name: each.on_references(messages) for name, each in field.items()}
            note = f"{baseline['references']:,} references"
            sections.append(Section(debate, note, rows | {BASELINE: baseline}))
    return sections
