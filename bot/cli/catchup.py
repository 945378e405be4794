"""`unbraid catchup`: what a reader of a chat file missed, most important first."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.exports.chat import counted
from bot.cli.file_links import link_talk
from bot.cli.options import ChatFile, Encoder, Format, OutputFormat, Threshold, Weights
from bot.cli.reading import open_chat, reads_chat
from bot.cli.transcript import json_line, printable, room_field
from engine.errors import UserError
from engine.links.settings import DEFAULT_THRESHOLD, SHIPPED_WEIGHTS
from engine.links.threads import place
from engine.periods import read_period
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from engine.summaries.outcomes import Entry


SHOWN_LINKS = 5


@reads_chat
def catchup(
    file: ChatFile,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="PERIOD-OR-DATE",
            help="Such as 3d, counted back from the last message, or 2026-03-01 (UTC).",
        ),
    ] = None,
    output: OutputFormat = Format.TEXT,
    threshold: Threshold = DEFAULT_THRESHOLD,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Print what a reader missed, most important first."""
    _start(since, datetime.now(UTC))  # a mistake here should not wait for the linking
    rooms = defaultdict(list)
    with open_chat(file) as messages:
        from engine.answers.questions import QuestionFinder
        from engine.links.chat import link_chat
        from engine.links.model import load_model
        from engine.summaries.model import load_brief_model
        from engine.summaries.outcomes import brief_of_chat

        model = load_model(encoder, weights)
        for placed in place(link_talk(messages, partial(link_chat, model)), threshold):
            rooms[placed.message.room].append(placed)
    if not rooms:
        return
    start = _start(since, max(each.message.time for chat in rooms.values() for each in chat))
    briefer, finder = load_brief_model(model.tokens), QuestionFinder(model.tokens)
    for room, chat in rooms.items():
        entries = brief_of_chat(chat, briefer, finder, start)
        if output is Format.JSONL:
            sys.stdout.buffer.writelines(_record(each, room) for each in entries)
        else:
            heading = [f"=== Room {printable(room)} ==="] * (len(rooms) > 1)
            sys.stdout.writelines(f"{line}\n" for line in (*heading, *_lines(entries)))


def _start(since: str | None, end: datetime) -> datetime | None:
    if since is None:
        return None
    if period := read_period(since):
        return end - min(period.length, end - datetime.min.replace(tzinfo=UTC))
    try:
        time = datetime.fromisoformat(since)
    except ValueError:
        raise UserError(
            f"--since {since!r} is no period or date; give one such as 6h, 3d, 2w or 2026-03-01"
        ) from None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _record(entry: "Entry", room: str) -> bytes:
    item, outcome = entry
    record = {
        "thread": item.thread,
        "title": item.title.text.removesuffix("…") or item.title.text,
        "quotes": entry.quotes(),
        "ending": outcome and outcome.ending,
        "outcome": outcome and outcome.quote and printable(outcome.quote.text),
        "small_talk": item.score.small_talk,
    }
    return json_line(record | room_field(room))


def _lines(entries: Sequence["Entry"]) -> Iterator[str]:
    from engine.summaries.shared_links import discussed_links

    told = [each for each in entries if not each.item.score.small_talk]
    for item, outcome in told:
        name, size = item.title.message.name[:64], counted(len(item.new), "message")
        yield printable(f"#{item.thread} {name}: {item.title.in_full()} · {size}")
        if outcome:
            said = f": {outcome.quote.text}" if outcome.quote else ""
            name = outcome.quote.message.name[:64] if outcome.quote else ""
            yield printable(f"    {outcome.ending.introduce(name)}{said}")
    if links := discussed_links([each.item for each in told])[:SHOWN_LINKS]:
        yield "\nMost discussed links"
        yield from (printable(f"#{each.message.id} {each.address}") for each in links)
    idle = len(entries) - len(told)
    yield f"\n{counted(len(told), 'thread')}" + (f", and {idle:,} of small talk." if idle else ".")
