"""Precision of late answers: python benchmarks/link_suggestions.py DATA [--read] [--learning]

DATA holds rooms/ and gitter/. The table hides the rooms' native replies, a quarter at a time.
--read prints the late answers in the chats as they are, to be judged by reading. --learning fits
the linker to each room's first half, and scores the second.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from adapters.exports.files import read_chat
from engine.answers.late_answers import find_late_answers
from engine.answers.questions import QuestionFinder
from engine.answers.settings import SUGGEST_THRESHOLD
from engine.learning.reranker import adapt
from engine.learning.thresholds import STEPS, suggestion_outcomes, tally
from engine.learning.trials import Trial, try_replies
from engine.links.chat import link_chat
from engine.links.model import load_model
from engine.text.sentences import SentenceEncoder
from engine.training.gitter import read_rooms


def score_learning(name: str, trials: Sequence[Trial]) -> None:
    past, future = trials[: len(trials) // 2], trials[len(trials) // 2 :]
    line = f"{name}: {fmean(t.link.parent == t.parent for t in future):.1%} of links right"
    if reranker := adapt(past):
        line += f", adapted {fmean(t.link.parent == t.parent for t in reranker.retry(future)):.1%}"
    print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--read", action="store_true")
    parser.add_argument("--learning", action="store_true")
    options, model, encode = parser.parse_args(), load_model(), SentenceEncoder().encode
    finder = QuestionFinder(model.tokens)
    rooms = {
        path.stem: list(read_chat(path)) for path in sorted(options.data.glob("rooms/*.jsonl"))
    }
    if options.read:
        for name, chat in (rooms | read_rooms(options.data / "gitter")).items():
            linked = list(link_chat(model, chat, hindsight=False))
            for reply, (question, chance) in find_late_answers(linked, finder, encode):
                texts = (" ".join(each.text.split())[:300] for each in (question, reply))
                print(
                    f"{chance:.2f} {name} {reply.id} {reply.time - question.time}",
                    *texts,
                    sep="\n  ",
                )
        return
    trials = {name: try_replies(model, chat) for name, chat in rooms.items()}
    outcomes = [o for each in trials.values() for o in suggestion_outcomes(each, finder, encode)]
    for threshold in STEPS:
        right, count = tally(outcomes, threshold)
        print(
            f"{threshold:.2f}: {right} of {count}", "(default)" * (threshold == SUGGEST_THRESHOLD)
        )
    if options.learning:
        for name, each in trials.items():
            score_learning(name, each)


if __name__ == "__main__":
    main()
