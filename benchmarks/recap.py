"""Plants faults in summaries, and counts how often the check behind /recap catches them.

    python benchmarks/recap.py CHAT_FILE... [--threads 40] [--faq DATA/stackfaq.jsonl] [--tune]

A chat's summaries are its threads' outlines with a third of the words dropped. The FAQ's threads
are three questions each, summed up by people's paraphrases. --tune prints rates by threshold.
"""

import argparse
import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from adapters.exports.files import read_chat
from engine.answers.questions import QuestionFinder
from engine.links.chat import link_chat
from engine.links.model import load_model
from engine.links.settings import DEFAULT_THRESHOLD
from engine.links.threads import place
from engine.messages import Message
from engine.summaries import recap
from engine.summaries.model import load_brief_model
from engine.summaries.outcomes import brief_of_chat
from engine.summaries.passages import Extract
from engine.text.sentences import SentenceEncoder
from engine.topics.meanings import Meanings, Vectors

READ = 1500  # messages from the start of each file
ELSEWHERE = [
    "The bakery on the corner closes early on Sundays.",
    "Everyone agreed to move the picnic to the lake.",
    "Her violin teacher is retiring in the spring.",
    "The tomatoes need more water in August.",
    "Tickets for the football final sold out within an hour.",
]


class Case(NamedTuple):
    thread: list[Message]
    points: list[Extract]
    summary: list[str]  # a sentence for each point


class Remembering(Meanings):
    """The same sentences come up in each variant of a summary."""

    def __init__(self) -> None:
        super().__init__(SentenceEncoder())
        self._seen: dict[str, Vectors] = {}

    def of_phrases(self, phrases: list[str]) -> Vectors:
        new = [each for each in phrases if each not in self._seen]
        self._seen.update(zip(new, super().of_phrases(new), strict=True))
        return np.array([self._seen[each] for each in phrases])


def chat_cases(path: Path, count: int, meanings: Meanings, chance: random.Random) -> list[Case]:
    chat = islice(read_chat(path), READ)
    model = load_model()
    placed = list(place(link_chat(model, chat), DEFAULT_THRESHOLD))
    brief = brief_of_chat(placed, load_brief_model(model.tokens), QuestionFinder(model.tokens))
    usable = [entry for entry in brief if 6 <= len(entry.item.new) <= 60]
    cases = []
    for entry in chance.sample(usable, min(count, len(usable))):
        if len(points := recap.outline(entry, meanings)) >= 3:
            summary = [thinned(each.text, chance) for each in points]
            cases.append(Case(list(entry.item.new), points, summary))
    return cases


def thinned(text: str, chance: random.Random) -> str:
    words = text.split()
    kept = sorted(chance.sample(range(len(words)), len(words) - len(words) // 3))
    return " ".join(words[n] for n in kept)


def faq_cases(path: Path, half: int, count: int, chance: random.Random) -> Iterator[Case]:
    faq = [json.loads(line) for line in path.read_text("utf-8").splitlines()][half::2]
    for _ in range(count):
        entries, now = chance.sample(faq, 3), datetime.now(UTC)
        thread = [Message(str(n), now, "a", "a", e["question"]) for n, e in enumerate(entries)]
        points = [Extract(message, message.text) for message in thread]
        yield Case(thread, points, [chance.choice(entry["paraphrases"]) for entry in entries])


def measure(name: str, cases: list[Case], meanings: Meanings, tune: bool) -> None:
    chance, scores = random.Random(1), defaultdict(list)
    for thread, points, summary in cases:
        whole = recap.check_summary(summary, thread, points, meanings)
        scores["COVERED", "point wrongly missed"] += [each.coverage for each in whole.points]
        scores["SUPPORTED", "sentence wrongly doubted"] += [s.support for s in whole.sentences]
        scores["COHERENT", "jump in a sound summary"] += [s.coherence for s in whole.sentences[1:]]
        at = chance.randrange(len(summary))
        short = recap.check_summary(summary[:at] + summary[at + 1 :], thread, points, meanings)
        scores["COVERED", "omission caught"].append(short.points[at].coverage)
        asked = {point.text for point in points}
        others = [s for c in cases for p, s in zip(*c[1:], strict=True) if p.text not in asked]
        for origin, pool in {"the same room": others, "another subject": ELSEWHERE}.items():
            planted = [*summary, chance.choice(pool)]
            found = recap.check_summary(planted, thread, points, meanings).sentences[-1]
            scores["SUPPORTED", f"sentence from {origin} caught"].append(found.support)
            scores["COHERENT", f"jump to {origin} caught"].append(found.coherence)
    print(f"{name}: {len(cases)} summaries")
    for (threshold, label), values in sorted(scores.items()):
        levels = getattr(recap, threshold) + np.array(
            [-0.1, -0.05, 0, 0.05, 0.1, 0.15] if tune else [0]
        )
        rates = (
            f"{np.mean(np.array(values, float) < level):4.0%} at {level:.2f}" for level in levels
        )
        print(f"  {label:38} {', '.join(rates)} (of {len(values)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chats", type=Path, nargs="*")
    parser.add_argument("--threads", type=int, default=40, help="of each chat")
    parser.add_argument("--faq", type=Path)
    parser.add_argument("--tune", action="store_true", help="also uses the FAQ's other half")
    options = parser.parse_args()
    meanings, chance = Remembering(), random.Random(0)
    if options.chats:
        cases = [chat_cases(each, options.threads, meanings, chance) for each in options.chats]
        for path, own in zip(options.chats, cases, strict=True):
            measure(path.name, own, meanings, options.tune)
    if options.faq:
        cases = list(faq_cases(options.faq, int(not options.tune), 100, chance))
        measure("FAQ", cases, meanings, options.tune)
    print(f"{time.process_time():.0f} CPU s")


if __name__ == "__main__":
    main()
