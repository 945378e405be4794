"""`unbraid topics`: says which topic each message of a chat file is on."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.file_links import link_talk
from bot.cli.options import ChatFile, Encoder, Format, OutputFormat, TopicThreshold, Weights
from bot.cli.reading import open_chat, reads_chat
from bot.cli.transcript import json_line, printable, room_field
from engine.errors import UserError
from engine.links.settings import DEFAULT_THRESHOLD, SHIPPED_WEIGHTS
from engine.links.threads import Placed, place
from engine.messages import Message
from engine.text.settings import DEFAULT_ENCODER
from engine.topics.topic import DEFAULT_TOPIC_THRESHOLD, MAX_TOPICS, Assigned, Topic, name_key

if TYPE_CHECKING:
    from engine.text.encoder import TokenTable
    from engine.text.sentences import SentenceEncoder

NO_TOPIC = "(none)"
SHOWN_CHARACTERS = 200
# The encoder is slow, and in a long chat it adds little past the most telling messages.
LEAST_ENCODED, ENCODED_SHARE = 1500, 0.2


@reads_chat
def topics(
    file: ChatFile,
    stated: Annotated[
        list[str] | None,
        typer.Option(
            "--topic",
            metavar="'NAME: description'",
            help="Repeat for each topic. Without any, topics are discovered.",
        ),
    ] = None,
    output: OutputFormat = Format.TEXT,
    threshold: TopicThreshold = DEFAULT_TOPIC_THRESHOLD,
    encoder: Encoder = DEFAULT_ENCODER,
    weights: Weights = SHIPPED_WEIGHTS,
) -> None:
    """Say which topic each message of a chat file is on."""
    known = parse_topics(stated or [])
    with open_chat(file) as messages:
        from engine.links.chat import link_chat
        from engine.links.model import load_model
        from engine.text.sentences import ALL_CORES, SentenceEncoder

        model = load_model(encoder, weights)
        linked = link_talk(messages, partial(link_chat, model))
        placed = list(place(linked, DEFAULT_THRESHOLD))
    sentences = SentenceEncoder(encoder, threads=ALL_CORES)
    rooms = defaultdict(list)
    for each in placed:
        rooms[each.message.room].append(each)
    with _waiting_note(len(placed)):
        found = {
            room: iter(_topics_in(talk, known, sentences, model.tokens, threshold))
            for room, talk in rooms.items()
        }
    results = [(each.message, next(found[each.message.room])) for each in placed]
    if output is Format.JSONL:
        sys.stdout.buffer.writelines(_as_jsonl(*result) for result in results)
    else:
        sys.stdout.writelines(f"{line}\n" for line in _as_text(results, known))


def parse_topics(stated: Sequence[str]) -> list[Topic]:
    if len(stated) > MAX_TOPICS:
        raise UserError(f"{len(stated)} topics are too many; give at most {MAX_TOPICS}")
    parsed: dict[str, Topic] = {}
    for topic in (Topic.parse(text.encode(errors="replace").decode()) for text in stated):
        if parsed.setdefault(name_key(topic.name), topic) is not topic:
            raise UserError(f"the topic {topic.name!r} is given twice; give each its own name")
    return list(parsed.values())


def _waiting_note(count: int) -> AbstractContextManager[object]:
    if not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console

    return Console(stderr=True).status(f"Finding the topics of {count:,} messages")


def _topics_in(
    room: Sequence[Placed],
    known: Sequence[Topic],
    sentences: "SentenceEncoder",
    tokens: "TokenTable",
    threshold: float,
) -> list[Assigned]:
    from engine.topics.meanings import Meanings

    meanings = Meanings(sentences, max(LEAST_ENCODED, round(ENCODED_SHARE * len(room))))
    if known:
        from engine.topics.assignment import assign_topics

        return assign_topics(room, known, meanings, threshold)
    from engine.summaries.model import load_brief_model
    from engine.topics.discovery import assign_discovered

    return assign_discovered(room, meanings, load_brief_model(tokens))


def _as_jsonl(message: Message, assigned: Assigned) -> bytes:
    return json_line({"id": message.id, **assigned._asdict(), **room_field(message.room)})


def _as_text(results: Sequence[tuple[Message, Assigned]], known: Sequence[Topic]) -> Iterator[str]:
    counts = Counter({topic.name: 0 for topic in known})
    counts.update(assigned.topic or NO_TOPIC for _, assigned in results)
    width = max(map(len, counts), default=0)
    id_width = max((len(message.id) for message, _ in results), default=0)
    for message, (topic, score) in results:
        text = message.text[:SHOWN_CHARACTERS] + "…" * (len(message.text) > SHOWN_CHARACTERS)
        margin = f"{message.id:>{id_width}}  {topic or '':<{width}}  {score:.2f}"
        yield printable(f"{margin}  {message.name[:64]}: {text}")
    yield ""
    for name, count in counts.most_common():
        yield printable(
            f"{name:<{width}}  {count / len(results):4.0%}  {count:,} of {len(results):,}"
        )
