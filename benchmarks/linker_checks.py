"""How many true parents pruning keeps, how honest their chances are, and how big threads get.

python benchmarks/linker_checks.py IRC_DEV_FOLDER ROOMS_FOLDER
"""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import typer

from adapters.exports.files import read_chat
from adapters.exports.irc_labels import labelled_logs, read_labelled
from engine.links.chat import link_chat
from engine.links.features import empty_features
from engine.links.linker import Linker
from engine.links.model import LinkModel, load_model
from engine.links.settings import DEFAULT_THRESHOLD, SHIPPED_WEIGHTS
from engine.links.threads import place
from engine.messages import Message

Parents = dict[str, list[str]]


def pruning(model: LinkModel, messages: list[Message], parents: Parents) -> list[list[int]]:
    """For each true link: kept, the candidates' count, and kept by a plain window of that size."""
    places = {message.id: at for at, message in enumerate(messages)}
    linker, features, results = Linker(model), empty_features(1), []
    for at, message in enumerate(messages):
        unmarked = [replace(message, reply_to=None)]
        linker.link_encoded(unmarked, model.encode(unmarked), features)
        count = features.counts[0] - 1
        for back in {at - places[parent] for parent in parents.get(message.id, ())} - {0}:
            results.append([back in features.distances[0], count, back <= count])
    return results


def print_pruning(name: str, results: list[list[int]]) -> None:
    kept, count, plain = np.mean(results, axis=0)
    print(f"{name}: {kept:.1%} of parents among {count:.0f} candidates (plain window {plain:.1%})")


def print_calibration(model: LinkModel, logs: list[tuple[list[Message], Parents]]) -> None:
    confidence, right = np.transpose(
        [
            (dict(link.candidates)[link.parent], link.parent in labels[link.id])
            for messages, labels in logs
            for _, link in link_chat(model, messages)
            if link.parent and link.id in labels
        ]
    )
    error = 0.0
    for low, high in pairwise([0, 0.4, 0.6, 0.8, 0.9, 1]):
        band = (confidence > low) & (confidence <= high)
        said, was = confidence[band].mean(), right[band].mean()
        error += band.mean() * abs(said - was)
        print(f"  {band.sum():4} links said {said:.0%}, were right {was:.0%}")
    print(f"  expected calibration error {error:.1%}")


def print_thread_sizes(model: LinkModel, messages: list[Message]) -> None:
    placed = place(link_chat(model, messages), DEFAULT_THRESHOLD)
    sizes = np.array(list(Counter(thread for _, _, thread in placed).values()))
    print(
        f"  {len(sizes)} threads, median {np.median(sizes):.0f}, largest {sizes.max()}; "
        f"{(sizes == 1).sum() / len(messages):.1%} of messages stand alone"
    )


def main(folders: list[Path], weights: Path = SHIPPED_WEIGHTS) -> None:
    model = load_model(weights=weights)
    for folder in folders:
        if logs := [read_labelled(log) for log in labelled_logs(folder)]:
            print_pruning(folder.name, [row for log in logs for row in pruning(model, *log)])
            print_calibration(model, logs)
        for file in sorted(folder.glob("*.jsonl")):
            messages = list(read_chat(file))
            replies = {m.id: [m.reply_to] for m in messages if m.reply_to}
            print_pruning(file.name, pruning(model, messages, replies))
            print_thread_sizes(model, messages)


if __name__ == "__main__":
    typer.run(main)
