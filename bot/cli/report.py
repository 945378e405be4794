"""`unbraid report`: writes the interactive report of a chat file or a live room."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TYPE_CHECKING, Annotated

import typer

from adapters.exports.chat import Origin, counted
from bot.cli.options import CHAT_FILE_HELP, Encoder, OptionalThreshold, Weights
from bot.cli.reading import open_chat, reads_chat
from bot.cli.topics import _parse
from engine.errors import UserError
from engine.links.settings import DEFAULT_THRESHOLD, SHIPPED_WEIGHTS
from engine.messages import Message
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from bot.report.conversation import Conversation

DEFAULT_MESSAGES, MOST_MESSAGES = 100_000, 500_000


@reads_chat
def report(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help=CHAT_FILE_HELP)] = None,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="OUT.html")] = Path("report.html"),
    room: Annotated[
        str | None, typer.Option(help="A live room from `unbraid rooms`, or one room of FILE.")
    ] = None,
    stated: Annotated[
        list[str] | None,
        typer.Option("--topic", metavar="'NAME: description'", help="Repeat for each topic."),
    ] = None,
    threshold: OptionalThreshold = None,
    last: Annotated[
        int, typer.Option(min=1, max=MOST_MESSAGES, help="Show at most this many messages.")
    ] = DEFAULT_MESSAGES,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Write one web page that shows a conversation, its threads and its topics."""
    topics = _parse(stated or [])
    if file and out.exists() and file.exists() and out.samefile(file):
        raise UserError(f"{out} is the chat itself; give -o another name")
    with _replacing(out) as page:
        if file:
            conversation = _of_file(file, room, last, encoder, weights)
        elif room:
            from bot.report.live_room import conversation_in
            from bot.settings.operator import load_settings

            conversation = conversation_in(load_settings(), room, last)
        else:
            raise UserError("nothing to report on; give a chat FILE, or --room and a room's id")
        from bot.report.render import render

        if threshold is not None:
            conversation = replace(conversation, threshold=threshold)
        if topics:
            conversation = replace(conversation, stated_topics=topics)
        page.write(render(conversation).encode(errors="replace"))
    shown = counted(len(conversation.linked), "message")
    earlier = f", without {conversation.left_out:,} earlier ones" if conversation.left_out else ""
    typer.echo(f"Wrote {out}: {shown}{earlier}. It holds their text, so mind whom you give it to.")


def _of_file(
    file: Path, room: str | None, last: int, encoder: str, weights: Path
) -> "Conversation":
    origin = Origin(file.stem)
    with open_chat(file, origin) as messages:
        latest, total = _latest((m for m in messages if room in (None, m.room)), last)
        if not latest:
            raise UserError(f"{file} has no room {room!r}; for a live room, leave the file out")
    from bot.report.conversation import Conversation, as_one_room
    from engine.links.chat import link_chat
    from engine.links.model import load_model

    model = load_model(encoder, weights)
    linked = as_one_room(list(link_chat(model, latest)))
    title = room or origin.title
    return Conversation(title, linked, DEFAULT_THRESHOLD, model, encoder, total - len(latest))


def _latest(messages: Iterable[Message], count: int) -> tuple[list[Message], int]:
    numbered = deque(enumerate(messages, 1), maxlen=count)
    return [message for _, message in numbered], numbered[-1][0] if numbered else 0


@contextmanager
def _replacing(out: Path) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the place of `out` once it is whole."""
    if out.exists() and not out.is_file():
        raise UserError(f"{out} is not a plain file; give -o a name such as report.html")
    try:
        with NamedTemporaryFile(dir=out.parent, prefix=".report-", delete=False) as draft:
            try:
                yield draft
                draft.flush()
                os.replace(draft.name, out)  # noqa: PTH105
            finally:
                Path(draft.name).unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"cannot write {out}: {error.strerror}; give -o another place") from None
