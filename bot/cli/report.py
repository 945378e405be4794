"""`unbraid report`: writes the interactive report of a chat file or a live room."""

from pathlib import Path
from typing import Annotated

import typer

from adapters.exports.chat import counted
from bot.cli.conversations import (
    DEFAULT_MESSAGES,
    Last,
    OptionalChatFile,
    Room,
    ScoreWeights,
    StatedTopics,
    read_conversation,
    replacing,
    with_choices,
)
from bot.cli.options import Encoder, OptionalThreshold, Weights
from bot.cli.reading import reads_chat
from bot.cli.topics import parse_topics
from engine.links.settings import SHIPPED_WEIGHTS
from engine.messages import Kind
from engine.text.settings import DEFAULT_ENCODER


@reads_chat
def report(
    file: OptionalChatFile = None,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.html")] = Path("report.html"),
    room: Room = None,
    stated: StatedTopics = None,
    threshold: OptionalThreshold = None,
    score_weights: ScoreWeights = None,
    last: Last = DEFAULT_MESSAGES,
    with_hidden: Annotated[
        bool, typer.Option("--with-hidden", help="Include what a live room hides from newcomers.")
    ] = False,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Write one web page that shows a chat's main threads, open questions and people."""
    topics = parse_topics(stated or [])
    with replacing(out, file) as page:
        conversation = read_conversation(file, room, last, encoder, weights, with_hidden)
        from bot.report.render import render

        conversation = with_choices(conversation, threshold, topics, score_weights)
        page.write(render(conversation).encode(errors="replace"))
    notices = sum(message.kind is Kind.SYSTEM for message in conversation.messages)
    shown = counted(len(conversation.linked) - notices, "message")
    shown += f" and {counted(notices, 'notice')}" if notices else ""
    earlier = f", without {conversation.left_out:,} earlier ones" if conversation.left_out else ""
    typer.echo(f"Wrote {out}: {shown}{earlier}. It holds their text, so mind whom you give it to.")
    if conversation.withheld:
        hidden = counted(conversation.withheld, "message")
        typer.echo(f"Left out {hidden} that the room hides from newcomers; see --with-hidden.")
