"""Times the question finder on a chat's latest messages, and scores it without question marks.

python benchmarks/questions.py ROOMS LABELS
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from adapters.exports.files import read_chat
from engine.answers.features import BEFORE
from engine.answers.measures import score_questions
from engine.answers.questions import QuestionFinder
from engine.links.chat import link_chat
from engine.links.model import load_model
from engine.links.stretches import read_stretches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rooms", type=Path)
    parser.add_argument("labels", type=Path)
    options = parser.parse_args()
    chats = {path.stem: list(read_chat(path)) for path in options.rooms.glob("*.jsonl")}
    model = load_model()
    finder = QuestionFinder(model.tokens)
    linked = list(link_chat(model, max(chats.values(), key=len)[-10_000:]))
    for name, work, count in (
        ("find", finder.find, 10_000),
        ("find", finder.find, 2_000),
        ("on arrival", lambda chat: finder.asking_chances(chat, [chat[-1][0]]), BEFORE + 1),
    ):
        work(linked[-count:])
        started = time.process_time()
        work(linked[-count:])
        print(f"{name}, {count:,} messages: {1000 * (time.process_time() - started):.0f} CPU ms")
    results = []
    for stretch in read_stretches(options.labels, chats):
        unmarked = [replace(m, text=m.text.replace("?", "")) for m in stretch.messages]
        results.append((stretch, finder.find(list(link_chat(model, unmarked)))))
    for name, percent in score_questions(results)._asdict().items():
        print(f"without question marks, {name}: {percent:.1f}")


if __name__ == "__main__":
    main()
