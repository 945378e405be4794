"""Made-up chats whose right answers are known."""

from datetime import UTC, datetime, timedelta
from random import Random

from engine.messages import Kind, Message

START = datetime(2026, 3, 1, 12, tzinfo=UTC)
NAMES = ["Mira", "Tomas", "Ines", "Kofi", "Иван Петров", "小明", "ogra_ac", "Yuki"]
TEXTS = [
    "how do I mount the usb disk?",
    "try sudo mount /dev/sdb1",
    "thanks, that worked",
    "кто-нибудь настраивал принтер?",
    "打印机又坏了",
    "",
    "🙂",
    "https://example.org/guide",
    "the disk is still not there " * 12,
]


def chat(*lines, gap=20):
    """Messages from "Name: text" lines, with ids from 0."""
    parts = (line.split(": ", 1) for line in lines)
    return [
        Message(str(n), START + timedelta(seconds=gap * n), name, name, text)
        for n, (name, text) in enumerate(parts)
    ]


def random_chat(size, seed):
    """Bursts, lulls, clock slips, notices, visitors who leave, and near and far native replies."""
    random, time, messages = Random(seed), START, []
    for n in range(size):
        time += timedelta(seconds=random.choice([-5, 0, 3, 20, 20, 90, 40_000]))
        name = random.choice([*NAMES, f"visitor{n}"])
        text = random.choice(TEXTS)
        if messages and random.random() < 0.4:
            text = f"{random.choice(messages[-140:]).name}: {text} {random.choice(NAMES)}"
        reply_to = random.choice(messages).id if messages and random.random() < 0.15 else None
        kind = random.choices(list(Kind), [20, 1, 2])[0]
        messages.append(Message(str(n), time, name, name, text, reply_to, kind=kind))
    return messages
