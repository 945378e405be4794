"""Answer suggestions on StackFAQ: python benchmarks/answers.py DATA/stackfaq.jsonl [--faq]

Each run answers a seeded half of the questions in a chat, or with --faq enters them with /faq. It
then has a new member ask every paraphrase, and replays that through the service.
"""

import argparse
import asyncio
import json
import random
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from bot.replay.player import replay
from engine.answers.faq import LONGEST_ANSWER
from engine.links.model import LinkModel, load_model
from engine.messages import Message
from engine.views import PostKind

Faq = list[dict[str, Any]]


def play(model: LinkModel, faq: Faq, seed: int, as_entries: bool) -> tuple[int, int, int]:
    """Suggestions that were right, suggestions made, and paraphrases that had an answer."""
    start = datetime(2026, 1, 1, tzinfo=UTC)
    times = (start + timedelta(minutes=35 * step) for step in count())
    answered, chat = random.Random(seed).sample(range(len(faq)), len(faq) // 2 + 1), []
    for at, time in zip(answered, times, strict=False):
        question, answer = faq[at]["question"], faq[at]["answer"]
        asker, soon = f"asker{at}", time + timedelta(minutes=1)
        if as_entries:
            entry = f"/faq add {question} | {answer[:LONGEST_ANSWER]}"
            chat.append(Message(f"q{at}", time, "admin", "admin", entry, admin=True))
        else:
            chat.append(Message(f"q{at}", time, asker, asker, question))
            chat.append(Message(f"a{at}", soon, "helper", "helper", answer, f"q{at}"))
    asked = [(at, text) for at, entry in enumerate(faq) for text in entry["paraphrases"]]
    random.Random(seed).shuffle(asked)
    for n, ((_, text), time) in enumerate(zip(asked, times, strict=False)):
        chat.append(Message(str(n), time, f"member{n}", f"member{n}", text))
    posts = asyncio.run(replay(chat, model, {"suggestions_per_day": "1000"}))
    made = [each.post for each in posts if each.post.kind is PostKind.ANSWER_SUGGESTION]
    openings = [" ".join(entry["answer"].split()[:12]) for entry in faq]
    right = sum(
        openings[asked[int(post.in_reply_to)][0]] in post.view.plain_text().replace("\n", " ")
        for post in made
        if post.in_reply_to.isdigit()
    )
    return right, len(made), sum(at in answered for at, _ in asked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--faq", action="store_true")
    options = parser.parse_args()
    faq = [json.loads(line) for line in options.file.read_text("utf-8").splitlines()]
    model = load_model()
    runs = [play(model, faq, seed, options.faq) for seed in range(options.runs)]
    for name, (right, made, answerable) in (*enumerate(runs), ("all", np.sum(runs, axis=0))):
        print(f"{name}: precision {right / made:.1%}, coverage {right / answerable:.1%}")


if __name__ == "__main__":
    main()
