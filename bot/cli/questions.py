"""`unbraid questions`: lists the real questions of a chat file, each with its answer."""

from collections import defaultdict
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.file_links import is_talk
from bot.cli.options import ChatFile, Encoder, Format, OutputFormat, Weights
from bot.cli.reading import open_chat, reads_chat
from bot.cli.transcript import json_line, printable, room_field
from engine.links.settings import SHIPPED_WEIGHTS
from engine.messages import Link, Message
from engine.text.clipping import clip
from engine.text.settings import DEFAULT_ENCODER

if TYPE_CHECKING:
    from engine.answers.questions import Question

_LENGTH = 200


@reads_chat
def questions(
    file: ChatFile,
    only_open: Annotated[
        bool, typer.Option("--open", help="Only those that have no answer.")
    ] = False,
    output: OutputFormat = Format.TEXT,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """List the real questions of a chat file, each with its answer."""
    rooms: dict[str, list[tuple[Message, Link]]] = defaultdict(list)
    with open_chat(file) as messages:
        from engine.answers.questions import QuestionFinder
        from engine.links.chat import link_chat
        from engine.links.model import load_model

        model = load_model(encoder, weights)
        for message, link in link_chat(model, filter(is_talk, messages)):
            rooms[message.room].append((message, link))
    finder = QuestionFinder(model.tokens)
    found = [question for linked in rooms.values() for question in finder.find(linked)]
    for question in found:
        if question.open or not only_open:
            shown = _record(question) if output is Format.JSONL else _paragraph(question)
            typer.echo(shown, nl=False)
    if output is Format.TEXT:
        typer.echo(f"Questions: {len(found):,}. Open: {sum(each.open for each in found):,}.")


def _record(question: "Question") -> bytes:
    message, answer = question.message, question.answer
    record = {"id": message.id, "open": question.open, "answer": answer.id if answer else None}
    return json_line(record | {"confidence": round(question.chance, 2)} | room_field(message.room))


def _paragraph(question: "Question") -> str:
    outcome = "(open)" if question.open else "(settled)"
    if question.answer:
        outcome = _line(question.answer)
    room = "".join(f"{printable(name)} " for name in room_field(question.message.room).values())
    return (
        f"{room}{question.message.time:%Y-%m-%d %H:%M} {_line(question.message)}\n    {outcome}\n\n"
    )


def _line(message: Message) -> str:
    return printable(f"[{message.id}] {message.name}: {clip(message.text, _LENGTH)}")
