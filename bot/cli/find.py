"""`unbraid find`: searches a chat file or a live room."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from adapters.exports.chat import counted
from bot.cli.conversations import Room, read_conversation
from bot.cli.options import Encoder, Format, OutputFormat, Weights
from bot.cli.reading import reads_chat
from bot.cli.transcript import json_line, printable
from engine.errors import UserError
from engine.links.settings import SHIPPED_WEIGHTS
from engine.links.threads import Placed
from engine.messages import Message
from engine.spoilers import labelled
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from engine.patterns.hits import Hit

SHOWN_CHARACTERS = 200
MOST_MESSAGES = 5_000_000
Answers = Mapping[int, Sequence[int]]  # the rows of each question's answer, best first


@reads_chat
def find(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE QUERY",
            help="Words or a pattern; for a live room, no FILE.",
        ),
    ],
    room: Room = None,
    output: OutputFormat = Format.TEXT,
    limit: Annotated[int, typer.Option(min=1, help="Show at most this many matches.")] = 200,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Search a conversation by wording and meaning, or for a pattern.

    Add from:NAME, since:7d, since:DATE or until:DATE to the query to narrow it.
    """
    from bot.cli.file_archive import FileArchive
    from engine.patterns.hits import by_thread
    from engine.patterns.query import read_query

    file = Path(words[0]) if len(words) > 1 else None
    if file is None and room is None:
        raise UserError("give a chat FILE and a query, or --room and a query in quotes")
    typed = " ".join(words[bool(file) :]).encode(errors="replace").decode()
    read_query(typed, datetime.now(UTC))  # a mistake in it need not wait for the chat
    archive = FileArchive(read_conversation(file, room, MOST_MESSAGES, encoder, weights))
    placed = archive.placed
    last = max(each.message.time for each in archive.conversation.placed).astimezone(UTC)
    hits = archive.search(read_query(typed, datetime.now(UTC) if room else last), limit + 1)
    groups = by_thread(hits[:limit], lambda hit: placed[hit.row].thread)
    answers = archive.answered if any(hit.sequel is None for hit in hits) else {}
    if output is Format.JSONL:
        records = (_record(hit, placed, answers) for group in groups for hit in group)
        sys.stdout.buffer.writelines(map(json_line, records))
    else:
        for line in _lines(groups, placed, answers):
            typer.echo(line)
    if len(hits) > limit:
        typer.echo(f"unbraid: there are more than {limit:,} matches; raise --limit", err=True)


def _record(hit: "Hit", placed: Sequence[Placed], answers: Answers) -> dict[str, Any]:
    from engine.patterns.hits import excerpt

    message, _, thread = placed[hit.row]
    pieces = excerpt(message.text, hit.spans, len(message.text))
    record: dict[str, Any] = {
        "id": message.id,
        "thread": thread,
        "author": message.name,
        "text": labelled(message.text),
        "matches": [labelled(text) for text, matches in pieces if matches],
        "answer": placed[answers[hit.row][0]].message.id if hit.row in answers else None,
    }
    return record | {"then": _record(hit.sequel, placed, answers)} if hit.sequel else record


def _lines(
    groups: Sequence[Sequence["Hit"]], placed: Sequence[Placed], answers: Answers
) -> Iterator[str]:
    from engine.patterns.hits import with_answers

    for group in groups:
        yield typer.style(f"Thread {printable(placed[group[0].row].thread)}", bold=True)
        for hit, answer in with_answers(group, lambda hit: hit.row, answers):
            for later, part in enumerate(hit.parts):
                yield _quoted("  then " * later, placed[part.row].message, part.spans)
            yield from (_quoted("  answer ", placed[row].message, ()) for row in answer)
        yield ""
    count = sum(map(len, groups))
    found = f"{count:,} match{'es' * (count > 1)} in {counted(len(groups), 'thread')}"
    yield f"{found}. Times are UTC." if groups else "No message matches."


def _quoted(lead: str, message: Message, spans: Sequence[tuple[int, int]]) -> str:
    from engine.patterns.hits import excerpt

    quoted = "".join(
        typer.style(printable(text), fg="yellow") if matches else printable(text)
        for text, matches in excerpt(message.text, spans, SHOWN_CHARACTERS)
    )
    margin = f"{lead}{message.id} {message.time:%Y-%m-%d %H:%M}"
    return printable(f"  {margin} {message.name[:64]}: ") + quoted
