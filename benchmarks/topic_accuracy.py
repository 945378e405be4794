"""How well topics are told apart with no labels, on mixes whose labels are each message's source.

python benchmarks/topic_accuracy.py DATA_FOLDER [--split dev] [--labels-csv OUT.csv]

The dev split chose the constants. The report split shares no message with it.
"""

import csv
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import numpy as np
import typer
from sklearn.metrics import precision_recall_curve, precision_recall_fscore_support

from adapters.exports.files import read_chat
from adapters.exports.irc_labels import labelled_logs, read_labelled
from engine.links.chat import link_chat
from engine.links.model import load_model
from engine.links.settings import DEFAULT_THRESHOLD
from engine.links.threads import place
from engine.messages import Kind, Message
from engine.text.sentences import SentenceEncoder
from engine.topics.assignment import assign_topics
from engine.topics.meanings import Meanings
from engine.topics.topic import Topic

START = datetime(2026, 1, 1, tzinfo=UTC)
UBUNTU = [
    "ubuntu: Ubuntu Linux technical support",
    "linux: installing and troubleshooting Ubuntu, packages, drivers, boot, networking",
    "support: questions about Ubuntu and Linux computers",
    "убунту: установка и настройка Linux, пакеты, драйверы",
]
LOAD_TESTING = ["нагрузка: нагрузочное тестирование, JMeter, Gatling, метрики"]
Mix = list[tuple[Message, bool]]


def ubuntu_questions(logs: Sequence[Path]) -> list[str]:
    """Messages of six words or more that ask something and start a thread."""
    return [
        m.text
        for messages, parents in map(read_labelled, logs)
        for m in messages
        if parents.get(m.id) == [m.id] and "?" in m.text and len(m.text.split()) >= 6
    ]


def talk(path: Path, start: int, count: int) -> list[Message]:
    spoken = (m for m in read_chat(path) if m.kind is Kind.MESSAGE and m.text)
    return [
        replace(m, id=f"{path.name} {m.id}", reply_to=f"{path.name} {m.reply_to}")
        for m in islice(spoken, start, start + count)
    ]


def shuffled(on: Sequence[str], off: Sequence[str]) -> Mix:
    """Each message by another author, so that no thread can help."""
    labelled = [(text, True) for text in on] + [(text, False) for text in off]
    random.Random(0).shuffle(labelled)
    return [
        (Message(str(n), START + timedelta(minutes=n), f"user{n}", f"user{n}", text), label)
        for n, (text, label) in enumerate(labelled)
    ]


def interleaved(on: list[Message], *off: list[Message]) -> Mix:
    """Stretches of several real chats as one, each in its own order and with its own replies."""
    chats = [on, *off]
    turns = [n for n, chat in enumerate(chats) for _ in chat]
    random.Random(0).shuffle(turns)
    sources, seen, mix = list(map(iter, chats)), set(), []
    for number, n in enumerate(turns):
        m = next(sources[n])
        parent = m.reply_to if m.reply_to in seen else None
        seen.add(m.id)
        time = START + timedelta(seconds=15 * number)
        mix.append((replace(m, time=time, reply_to=parent, room="main"), n == 0))
    return mix


def mixes(data: Path, dev: bool) -> Iterator[tuple[str, list[str], Mix]]:
    def some(texts: list[str], count: int) -> list[str]:
        return random.Random(0).sample(texts, min(count, len(texts)))

    train = labelled_logs(data / "irc/train")
    logs = [*labelled_logs(data / "irc/dev"), *train[:20:2]] if dev else train[21::4]
    questions = some(ubuntu_questions(logs), 300)
    lines = (data / "mrda" / ("val_set.txt" if dev else "test_set.txt")).read_text().splitlines()
    meetings = [text for line in lines if len((text := line.split("|")[1]).split()) >= 4]
    faqs = (data / "stackfaq.jsonl").read_text().splitlines()[not dev :: 2]
    web_apps = [text for line in faqs for text in json.loads(line)["paraphrases"]]
    social = talk(data / "rooms/discord-en-social.jsonl", 0 if dev else 900, 800)
    chat = [m.text for m in social if len(m.text.split()) >= 4]
    others = some(meetings, 150) + some(web_apps, 150) + some(chat, 150)
    yield (
        "questions, no tech chat",
        UBUNTU,
        shuffled(questions, some(meetings, 300) + some(web_apps, 150)),
    )
    yield "questions, 40% on topic", UBUNTU, shuffled(questions, others)
    yield "questions, 10% on topic", UBUNTU, shuffled(questions[:50], others)
    yield "questions, none on topic", UBUNTU, shuffled([], others)
    support = [m for log in logs[4:8] for m in talk(log, 600, 100)]
    yield "conversations", UBUNTU, interleaved(support, social[:400])
    radios = talk(data / "rooms/discord-en-booster.jsonl", 0 if dev else 800, 300)
    yield "conversations, technical", UBUNTU, interleaved(support, radios, social[:200])
    russian = talk(data / "rooms/telegram-ru-qa.jsonl", 1000 if dev else 9000, 300)
    yield "conversations, Russian", LOAD_TESTING, interleaved(russian, social[:300])


def main(data: Path, split: str = "report", labels_csv: Path | None = None, limit: int = 0) -> None:
    """`--limit` encodes only so many messages of each mix, as a digest does after a flood."""
    model, encoder = load_model(), SentenceEncoder()
    for name, topics, mix in mixes(data, split == "dev"):
        messages, labels = [m for m, _ in mix], np.array([label for _, label in mix])
        if labels_csv and "40%" in name:
            with labels_csv.open("w", newline="") as file:
                rows = [(m.text, int(label)) for m, label in mix]
                csv.writer(file).writerows([("text", "label"), *rows])
        placed = list(place(link_chat(model, messages), DEFAULT_THRESHOLD))
        meanings, scores = Meanings(encoder, limit or None), defaultdict(list)
        raw = encoder.encode([m.text for m in messages])
        for topic in topics:
            found = np.array(
                [bool(a.topic) for a in assign_topics(placed, [Topic.parse(topic)], meanings)]
            )
            if not labels.any():
                scores["false alarms"].append(found.mean())
                continue
            figures = precision_recall_fscore_support(labels, found, average="binary")
            for key, figure in zip(("P", "R", "F1"), figures, strict=False):
                scores[key].append(figure)
            p, r, _ = precision_recall_curve(labels, raw @ encoder.encode([topic])[0])
            scores["raw cosine at its best"].append(np.max(2 * p * r / np.maximum(p + r, 1e-9)))
        means = "  ".join(f"{key} {np.mean(values):.2f}" for key, values in scores.items())
        print(f"{name:25} {len(mix):4}  {means}  {np.round(scores['F1'], 2)}")


if __name__ == "__main__":
    typer.run(main)
