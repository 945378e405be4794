"""Answer suggestions on StackFAQ: python benchmarks/answers.py DATA/stackfaq.jsonl

Each run answers a seeded half of the questions in a chat, has a new member ask every paraphrase,
and replays that through the service. --fit prints the matcher's weights and a table of thresholds.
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

from bot.features.answers.recall import SHORTLIST
from bot.replay.player import replay
from engine.answers import matching
from engine.answers.phrases import gist
from engine.links.model import LinkModel, load_model
from engine.messages import Message
from engine.text.sentences import SentenceEncoder
from engine.views import PostKind

Faq = list[dict[str, Any]]
FOLDS = 5


def halve(faq: Faq, seed: int) -> list[int]:
    return random.Random(seed).sample(range(len(faq)), len(faq) // 2 + 1)


def play(model: LinkModel, faq: Faq, seed: int) -> tuple[int, int, int]:
    """Suggestions that were right, suggestions made, and paraphrases that had an answer."""
    start = datetime(2026, 1, 1, tzinfo=UTC)
    times = (start + timedelta(minutes=35 * step) for step in count())
    answered, chat = halve(faq, seed), []
    for at, time in zip(answered, times, strict=False):
        asker, soon = f"asker{at}", time + timedelta(minutes=1)
        chat.append(Message(f"q{at}", time, asker, asker, faq[at]["question"]))
        chat.append(Message(f"a{at}", soon, "helper", "helper", faq[at]["answer"], f"q{at}"))
    asked = [(at, text) for at, entry in enumerate(faq) for text in entry["paraphrases"]]
    random.Random(seed).shuffle(asked)
    for n, ((_, text), time) in enumerate(zip(asked, times, strict=False)):
        chat.append(Message(str(n), time, f"member{n}", f"member{n}", text))
    posts = asyncio.run(replay(chat, model, {"suggestions_per_day": "1000"}))
    made = [each.post for each in posts if each.post.kind is PostKind.ANSWER_SUGGESTION]
    right = sum(
        post.in_reply_to.isdigit()
        and post.view.references()[0].id == f"a{asked[int(post.in_reply_to)][0]}"
        for post in made
    )
    return right, len(made), sum(at in answered for at, _ in asked)


def fit(faq: Faq, runs: int) -> None:
    from sklearn.linear_model import LogisticRegression

    def encoded(texts: list[str]) -> list[matching.Asked]:
        return list(map(matching.Asked, texts, encoder.encode([gist(text) for text in texts])))

    encoder = SentenceEncoder()
    stored = encoded([entry["question"] for entry in faq])
    asked = [(at, new) for at, entry in enumerate(faq) for new in encoded(entry["paraphrases"])]
    rows, answerable = [], 0
    for answered in (halve(faq, seed) for seed in range(100, 100 + runs)):
        for truth, new in asked:
            answerable += truth in answered
            near = sorted(answered, key=lambda at: -stored[at].vector @ new.vector)[:SHORTLIST]
            found = matching.weigh(new, [stored[at] for at in near])
            best = int(np.argmax(np.array(found) @ matching.WEIGHTS))
            rows.append(
                (found[best], near[best] == truth, truth % FOLDS, found[0], near[0] == truth)
            )
    evidence, right, folds, nearest, nearest_right = map(np.array, zip(*rows, strict=True))
    whole = LogisticRegression(C=30).fit(evidence, right)
    print(f"weights {whole.coef_[0].round(1)}, bias {whole.intercept_[0]:.1f}")
    chances = np.empty(len(rows))
    for fold in range(FOLDS):
        part = LogisticRegression(C=30).fit(evidence[folds != fold], right[folds != fold])
        chances[folds == fold] = part.predict_proba(evidence[folds == fold])[:, 1]
    for name, scores, hits in (
        ("cross-validated by question", chances, right),
        ("plain cosine", nearest[:, 0], nearest_right),
    ):
        print(name)
        for threshold in (0.7, 0.75, 0.78, 0.8, 0.82, 0.85, 0.9):
            kept = hits[scores >= threshold]
            print(f"  {threshold}: {kept.mean():.1%} right, coverage {kept.sum() / answerable:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faq", type=Path)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    faq = [json.loads(line) for line in options.faq.read_text("utf-8").splitlines()]
    if options.fit:
        fit(faq, options.runs)
        return
    model = load_model()
    runs = [play(model, faq, seed) for seed in range(options.runs)]
    for name, (right, made, answerable) in (*enumerate(runs), ("all", np.sum(runs, axis=0))):
        print(f"{name}: precision {right / made:.1%}, coverage {right / answerable:.1%}")


if __name__ == "__main__":
    main()
