"""`unbraid find`: searches a chat file or a live room."""

import sys
from collections.abc import Iterator, Sequence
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
from engine.messages import Kind
from engine.spoilers import labelled
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from bot.report.conversation import Conversation
    from engine.patterns.hits import Hit
    from engine.patterns.tree import Pattern

SHOWN_CHARACTERS = 200
MOST_MESSAGES = 5_000_000


@reads_chat
def find(
    words: Annotated[
        list[str],
        typer.Argument(metavar="FILE QUERY", help="Words or a pattern; for a live room, no FILE."),
    ],
    room: Room = None,
    output: OutputFormat = Format.TEXT,
    limit: Annotated[int, typer.Option(min=1, help="Show at most this many matches.")] = 200,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Search a conversation by wording and meaning, or for a pattern."""
    from engine.patterns.hits import by_thread
    from engine.patterns.language import is_pattern, parse
    from engine.patterns.plain_search import query_terms

    file = Path(words[0]) if len(words) > 1 else None
    if file is None and room is None:
        raise UserError("give a chat FILE and a query, or --room and a query in quotes")
    query = " ".join(words[bool(file) :]).encode(errors="replace").decode()
    pattern = parse(query) if is_pattern(query) else None
    if pattern is None:
        query_terms(query)
    conversation = read_conversation(file, room, MOST_MESSAGES, encoder, weights)
    placed = [each for each in conversation.placed if each.message.kind is not Kind.SYSTEM]
    hits = _search(conversation, placed, pattern or query, limit + 1)
    groups = by_thread(hits[:limit], lambda hit: placed[hit.row].thread)
    if output is Format.JSONL:
        records = (_record(hit, placed) for group in groups for hit in group)
        sys.stdout.buffer.writelines(map(json_line, records))
    else:
        for line in _lines(groups, placed):
            typer.echo(line)
    if len(hits) > limit:
        typer.echo(f"unbraid: there are more than {limit:,} matches; raise --limit", err=True)


def _search(
    conversation: "Conversation", placed: Sequence[Placed], query: "Pattern | str", most: int
) -> list["Hit"]:
    from engine.answers.phrases import gist
    from engine.patterns.index import Entry, SearchIndex
    from engine.patterns.pattern_search import search_pattern
    from engine.patterns.plain_search import find_candidates
    from engine.text.synonyms import Synonyms

    table, encode = conversation.model.tokens, conversation.sentences.encode
    # A file's order is the order sent, whatever its times say.
    entries = [
        Entry(n, 0, each.message.lane, 0, each.message.text) for n, each in enumerate(placed)
    ]
    index = SearchIndex().plus(entries, table)
    synonyms = Synonyms(index.texts.vocabulary, table, encode)
    if not isinstance(query, str):
        return search_pattern(query, index.texts, index.by_lane(index.rows()), synonyms, most).hits
    candidates = find_candidates(query, index.texts, index.rows(), synonyms)
    texts = [entries[row].text for row in candidates.shortlist]
    vectors = encode([query, *map(gist, texts)])
    return candidates.hits(texts, vectors[1:] @ vectors[0], most)


def _record(hit: "Hit", placed: Sequence[Placed]) -> dict[str, Any]:
    from engine.patterns.hits import excerpt

    message, _, thread = placed[hit.row]
    pieces = excerpt(message.text, hit.spans, len(message.text))
    record: dict[str, Any] = {
        "id": message.id,
        "thread": thread,
        "author": message.name,
        "text": labelled(message.text),
        "matches": [labelled(text) for text, matches in pieces if matches],
    }
    return record | {"then": _record(hit.sequel, placed)} if hit.sequel else record


def _lines(groups: Sequence[Sequence["Hit"]], placed: Sequence[Placed]) -> Iterator[str]:
    from engine.patterns.hits import excerpt

    for group in groups:
        yield typer.style(f"Thread {printable(placed[group[0].row].thread)}", bold=True)
        for later, part in (each for hit in group for each in enumerate(hit.parts)):
            message = placed[part.row].message
            margin = f"{'  then ' * later}{message.id} {message.time:%Y-%m-%d %H:%M}"
            quoted = "".join(
                typer.style(printable(text), fg="yellow") if matches else printable(text)
                for text, matches in excerpt(message.text, part.spans, SHOWN_CHARACTERS)
            )
            yield printable(f"  {margin} {message.name[:64]}: ") + quoted
        yield ""
    count = sum(map(len, groups))
    found = f"{count:,} match{'es' * (count > 1)} in {counted(len(groups), 'thread')}"
    yield f"{found}. Times are UTC." if groups else "No message matches."
