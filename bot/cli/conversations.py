"""What the commands that analyse a whole chat file or live room share: options, input, output."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, TYPE_CHECKING, Annotated

import typer

from adapters.exports.chat import Origin
from bot.cli.file_links import link_talk
from bot.cli.options import CHAT_FILE_HELP
from bot.cli.reading import further_files, open_chat
from engine.errors import UserError
from engine.links.settings import DEFAULT_THRESHOLD
from engine.messages import Message
from engine.participation.weights import form, read_weights
from engine.topics.topic import Topic

if TYPE_CHECKING:
    from bot.report.conversation import Conversation

DEFAULT_MESSAGES, MOST_MESSAGES = 100_000, 500_000


def _known_factors(text: str | None) -> str | None:
    try:
        if text is not None:
            read_weights(text)
    except ValueError:
        raise typer.BadParameter(f"give {form()}.") from None
    return text


OptionalChatFile = Annotated[Path | None, typer.Argument(metavar="FILE", help=CHAT_FILE_HELP)]
Room = Annotated[
    str | None, typer.Option(help="A live room from `unbraid rooms`, or one room of FILE.")
]
StatedTopics = Annotated[
    list[str] | None,
    typer.Option("--topic", metavar="'NAME: description'", help="Repeat for each topic."),
]
Last = Annotated[
    int, typer.Option(min=1, max=MOST_MESSAGES, help="Read at most this many of the latest.")
]
ScoreWeights = Annotated[
    str | None,
    typer.Option(callback=_known_factors, help="Of members' scores, as marks=40,coverage=20."),
]


def read_conversation(
    file: Path | None,
    room: str | None,
    last: int,
    encoder: str,
    weights: Path,
    with_hidden: bool = True,
) -> "Conversation":
    """`with_hidden` includes what a live room hides from some of its members."""
    if file:
        return _of_file(file, room, last, encoder, weights)
    if not room:
        raise UserError("nothing to report on; give a chat FILE, or --room and a room's id")
    from bot.report.live_room import conversation_in
    from bot.settings.operator import load_settings

    return conversation_in(load_settings(), room, last, with_hidden)


def with_choices(
    conversation: "Conversation",
    threshold: float | None,
    topics: Sequence[Topic],
    score_weights: str | None,
) -> "Conversation":
    """What is given on the command line outranks a live room's settings."""
    return replace(
        conversation,
        threshold=conversation.threshold if threshold is None else threshold,
        stated_topics=topics or conversation.stated_topics,
        score_weights=score_weights or conversation.score_weights,
    )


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
    linked = as_one_room(list(link_talk(latest, partial(link_chat, model))))
    title = room or origin.title
    # Times that name no zone are shown as they were written.
    zone, left_out = None if origin.has_zone else "UTC", total - len(latest)
    return Conversation(title, linked, DEFAULT_THRESHOLD, model, encoder, left_out, timezone=zone)


def _latest(messages: Iterable[Message], count: int) -> tuple[list[Message], int]:
    numbered = deque(enumerate(messages, 1), maxlen=count)
    return [message for _, message in numbered], numbered[-1][0] if numbered else 0


@contextmanager
def replacing(out: Path, *inputs: Path | None) -> Iterator[IO[bytes]]:
    """A file that only its owner can read, and that takes the place of `out` once it is whole."""
    inputs += further_files()
    if out.exists() and any(each and each.exists() and out.samefile(each) for each in inputs):
        raise UserError(f"{out} is the chat itself, or another input; give -o another name")
    if out.exists() and not out.is_file():
        raise UserError(f"{out} is not a plain file; give -o the name of a new one")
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
