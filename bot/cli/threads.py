"""`unbraid threads`: disentangles a chat file."""

import shutil
import sys
from collections.abc import Iterable
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated

import typer

from bot.cli.file_links import link_talk
from bot.cli.linkers import load_linkers
from bot.cli.options import ChatFile, Encoder, Format, LinkerName, OutputFormat, Threshold, Weights
from bot.cli.reading import open_chat, reads_chat
from bot.cli.transcript import Transcript, json_line, room_field
from engine.errors import UserError
from engine.links.settings import DEFAULT_THRESHOLD, SHIPPED_WEIGHTS
from engine.links.threads import Placed, place
from engine.text.settings import DEFAULT_ENCODER


@reads_chat
def threads(
    file: ChatFile,
    output: OutputFormat = Format.TEXT,
    linker: LinkerName = "default",
    threshold: Threshold = DEFAULT_THRESHOLD,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
    two_sided: Annotated[
        bool, typer.Option("--two-sided", help="Let poslan's context hold later messages too.")
    ] = False,
) -> None:
    """Print the threads of a chat file."""
    if two_sided and linker != "poslan":
        raise UserError("only poslan has a two-sided window; add --linker poslan")
    # Nothing is printed until the whole file is read, so that a bad line leaves no half result.
    with SpooledTemporaryFile(max_size=1 << 25) as lines:
        with open_chat(file) as messages:
            from engine.links.chat import link_chat
            from engine.links.published.two_sided import link_two_sided
            from engine.summaries.model import load_brief_model
            from engine.summaries.titles import TITLE_MESSAGES, title_of

            model, methods = load_linkers([linker], encoder, weights)
            briefer = load_brief_model(model.tokens)
            transcript = Transcript(lambda thread: title_of(thread, briefer).text, TITLE_MESSAGES)
            if two_sided:
                link = partial(link_two_sided, model)
            else:
                link = partial(link_chat, model, method=methods[linker])
            placed = place(link_talk(messages, link), threshold)
            if output is Format.JSONL:
                _write_jsonl(placed, lines)
            else:
                transcript.extend(placed)
        if output is Format.JSONL:
            lines.seek(0)
            shutil.copyfileobj(lines, sys.stdout.buffer)
        else:
            transcript.show()


def _write_jsonl(placed: Iterable[Placed], out: IO[bytes]) -> None:
    for message, link, thread in placed:
        record = {
            "id": link.id,
            "parent": link.parent,
            "source": link.source,
            "confidence": link.confidence,
            "thread": thread,
            "candidates": [{"id": candidate, "p": p} for candidate, p in link.candidates],
        }
        out.write(json_line(record | room_field(message.room)))
