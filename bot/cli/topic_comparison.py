"""`unbraid evaluate LABELS.csv`: the QiBERT paper's comparison, on the user's own labels."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import typer

from adapters.exports.chat import BadLine
from adapters.exports.tables import read_table
from bot.cli.options import Format
from bot.cli.tables import print_rows
from engine.errors import UserError
from engine.text.settings import DEFAULT_ENCODER

LEAST_OF_A_CLASS = 10
MAX_LABELS = 100_000

LABEL_COLUMNS = {
    "text": ["text", "message", "sentence", "content"],
    "label": ["label", "label1", "annotator1", "on topic", "class"],
    **{f"label{n}": [f"label{n}", f"annotator{n}"] for n in range(2, 10)},
}
_ANSWERS = {
    **dict.fromkeys(("1", "1.0", "yes", "y", "true", "on"), True),
    **dict.fromkeys(("0", "0.0", "no", "n", "false", "off"), False),
}
_FIGURES = {"dropped": "Dropped", "accuracy": "Acc.", "precision": "Prec.", "recall": "Recall"}
_FIGURES |= {"f1": "F1", "f1_deviation": "±"}
_LEGEND = """\
Percentages, as means of ten random splits with as many messages on the topic as off it.
The first table trains on 66%. Selected features are those that beat a random probe."""


def compare_on_labels(path: Path, output: Format, encoder: str = DEFAULT_ENCODER) -> None:
    votes = list(islice(_votes(path), MAX_LABELS + 1))
    if len(votes) > MAX_LABELS:
        raise UserError(f"{path}: more than {MAX_LABELS:,} labels; give a sample")
    import numpy as np
    from threadpoolctl import threadpool_limits

    from engine.answers.phrases import gist
    from engine.text.sentences import ALL_CORES, SentenceEncoder
    from engine.topics.agreement import complete_agreement
    from engine.topics.comparison import compare_classifiers, compare_training_sizes

    agreed = complete_agreement(votes)
    on = sum(agreed.values())
    counts = f"{on:,} messages on the topic and {len(agreed) - on:,} off it"
    if min(on, len(agreed) - on) < LEAST_OF_A_CLASS:
        raise UserError(f"{path}: {counts} are too few; label at least {LEAST_OF_A_CLASS} of each")
    disputed = len({text for text, _ in votes}) - len(agreed)
    typer.echo(f"unbraid: {counts}; {disputed:,} left out because their labels differ", err=True)
    vectors = SentenceEncoder(encoder, threads=ALL_CORES).encode([gist(text) for text in agreed])
    labels = np.array(list(agreed.values()))
    with threadpool_limits(1):  # on matrices this small, more threads only wait for each other
        by_classifier = [each._asdict() for each in compare_classifiers(vectors, labels)]
        by_size = [each._asdict() for each in compare_training_sizes(vectors, labels)]
    headings = {"classifier": "Classifier", "features": "Features", **_FIGURES}
    print_rows(by_classifier, headings, output)
    print_rows(by_size, {"training": "SVM trained on", **_FIGURES}, output, _LEGEND)


def _votes(path: Path) -> Iterator[tuple[str, bool]]:
    """Several people may label one text, on rows or in columns of their own."""
    for line, row in read_table(path, LABEL_COLUMNS, ["text", "label"]):
        if text := row.pop("text"):
            for cell in filter(None, row.values()):
                if cell.lower() not in _ANSWERS:
                    cause = f"the label {cell[:20]!r} is unknown; write 1 for on topic, 0 for off"
                    raise BadLine(path, line, cause)
                yield text, _ANSWERS[cell.lower()]
