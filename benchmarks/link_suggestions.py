"""Precision and coverage of link suggestions: python benchmarks/link_suggestions.py DATA

DATA holds irc/dev and rooms/. Choose `suggest_threshold` from the first table. With --learning it
also fits each room on its first half, and scores the second.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, pstdev

from adapters.exports.files import read_chat
from adapters.exports.irc_labels import labelled_logs, read_labelled
from engine.answers.missed_links import is_missed
from engine.answers.settings import SUGGEST_THRESHOLD
from engine.learning.reranker import adapt
from engine.learning.thresholds import STEPS, Verdict, fit_threshold, suggestion_verdicts, tally
from engine.learning.trials import ROUNDS, Trial, try_replies
from engine.links.chat import link_chat
from engine.links.model import LinkModel, load_model
from engine.links.settings import SHIPPED_WEIGHTS, WINDOW

Scored = tuple[list[Verdict], int]  # the suggestions, and how many messages could have had one


def score_logs(model: LinkModel, folder: Path) -> Scored:
    """A thread's first message is labelled as its own parent, so any link from it is wrong."""
    verdicts, labelled = [], 0
    for log in labelled_logs(folder):
        messages, parents = read_labelled(log)
        labelled += len(parents)
        for at, (message, link) in enumerate(link_chat(model, messages, hindsight=False)):
            if message.id in parents and is_missed(
                message, link, messages[max(0, at - WINDOW) : at]
            ):
                verdicts.append(Verdict(link.confidence, link.parent in parents[message.id]))
    return verdicts, labelled


def cell(scored: Scored, threshold: float) -> str:
    right, count = tally(scored[0], threshold)
    return f"{100 * right / count:.1f} at {100 * count / scored[1]:.1f}" if count else "-"


def score_trials(trials: Sequence[Trial]) -> Scored:
    return suggestion_verdicts(trials), len(trials)


def equation_6(verdicts: Sequence[Verdict], folds: int = 10) -> float:
    """Masala et al. 2021: each fold's threshold of best F1, in standard deviations, averaged."""
    distances = []
    for fold in (verdicts[start::folds] for start in range(folds)):
        scores, positives = [v.confidence for v in fold], sum(v.right for v in fold)
        if len(fold) > 1 and pstdev(scores):
            tallies = {score: tally(fold, score) for score in scores}
            f1 = {score: right / (count + positives) for score, (right, count) in tallies.items()}
            distances.append((max(f1, key=f1.get) - fmean(scores)) / pstdev(scores))
    scores = [verdict.confidence for verdict in verdicts]
    return fmean(scores) + fmean(distances) * pstdev(scores) if distances else 1.0


def score_learning(rooms: dict[str, list[Trial]]) -> None:
    print("\nFitted on each room's first half; on its second, links right, and suggestions")
    for name, trials in rooms.items():
        past, future = trials[: len(trials) // 2], trials[len(trials) // 2 :]
        line = f"{name}: {100 * fmean(t.link.parent == t.parent for t in future):.1f}"
        if reranker := adapt(past):
            past, future = reranker.retry(past), reranker.retry(future)
            line += f", adapted {100 * fmean(t.link.parent == t.parent for t in future):.1f}"
        verdicts, scored = suggestion_verdicts(past), score_trials(future)
        for method, threshold in (
            ("default", SUGGEST_THRESHOLD),
            ("fitted", fit_threshold(verdicts, SUGGEST_THRESHOLD)),
            ("equation 6", equation_6(verdicts)),
        ):
            line += f"; {method} {threshold:.2f}: {cell(scored, threshold)}"
        print(line)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--weights", type=Path, default=SHIPPED_WEIGHTS)
    parser.add_argument("--quarters", type=int, default=ROUNDS, help="of the replies, 1 to 4")
    parser.add_argument("--learning", action="store_true")
    options = parser.parse_args()
    model = load_model(weights=options.weights)
    rooms = {
        path.stem: try_replies(model, list(read_chat(path)), options.quarters)
        for path in sorted(options.data.glob("rooms/*.jsonl"))
    }
    columns = {"irc/dev": score_logs(model, options.data / "irc" / "dev")}
    for prefix in ("", *sorted({name.partition("-")[0] for name in rooms})):
        chosen = [t for name, trials in rooms.items() if name.startswith(prefix) for t in trials]
        columns[prefix or "all rooms"] = score_trials(chosen)
    print("Percent right, at percent of labelled lines or hidden replies; no cap and no spacing")
    print("threshold" + "".join(f"{name:>16}" for name in columns))
    for threshold in STEPS:
        cells = "".join(f"{cell(scored, threshold):>16}" for scored in columns.values())
        print(f"{threshold:<9.2f}{cells}{'  default' * (threshold == SUGGEST_THRESHOLD)}")
    if options.learning:
        score_learning(rooms)


if __name__ == "__main__":
    main()
