"""Trains the question finder on the labelled Gitter rooms, and cross-validates it over them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from engine.answers.features import BEFORE
from engine.answers.measures import QuestionScores, score_questions
from engine.answers.questions import Linked, QuestionFinder
from engine.answers.wording import Wording, WordingWeights, read_wording, tokenize
from engine.compiled import Array
from engine.links.chat import link_chat
from engine.links.model import LinkModel
from engine.links.stretches import Stretch
from engine.text.encoder import TokenTable
from engine.training import question_texts
from engine.training.question_network import Examples, examples, train_networks
from engine.training.question_variants import modernised
from engine.training.question_wording import train_wording

FOLDS = 3
# A room ends wherever it is asked about, and may have only just begun. So one variant of each
# stretch is cut into pieces of up to this many messages.
LONGEST_PIECE = 60


class Trained(NamedTuple):
    weights: dict[str, Array]
    held_out: QuestionScores | None  # each Gitter room, by models that never saw it


def train_questions(
    model: LinkModel,
    stretches: Sequence[Stretch],
    seed: int,
    cross_validate: bool,
    report: Callable[[str], None],
) -> Trained:
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    random = Random(seed)
    rooms = Counter(stretch.room for stretch in stretches).most_common()
    fold_of = {room: rank % FOLDS for rank, (room, _) in enumerate(rooms)}
    plain = [_trimmed(stretch) for stretch in stretches]
    modern, cut = ([modernised(stretch, random) for stretch in plain] for _ in range(2))
    report("learning from the wording")
    *held_back, wording = _wordings(model.tokens, plain + modern, fold_of)
    report("linking the stretches")
    taught: list[list[Examples]] = [[] for _ in range(FOLDS)]
    tests: list[list[tuple[Stretch, Linked]]] = [[] for _ in range(FOLDS)]
    for variant in plain, modern, cut:
        for stretch in variant:
            fold, linked = fold_of[stretch.room], list(link_chat(model, stretch.messages))
            # The networks must learn how far to trust the wording of rooms that it has not seen.
            read = read_wording([m.text for m, _ in linked], model.tokens, held_back[fold])
            for piece in _pieces(len(linked), random) if variant is cut else [slice(None)]:
                taught[fold] += examples(stretch, linked[piece], Wording(*(r[piece] for r in read)))
            if variant is plain:
                tests[fold].append((stretch, linked))
    report("learning from the exchanges")
    weights = wording._asdict() | train_networks(Examples.joined(sum(taught, [])))
    if not cross_validate:
        return Trained(weights, None)
    results = []
    for fold, test in enumerate(tests):
        report(f"cross-validating, {fold + 1} of {FOLDS}")
        layers = train_networks(Examples.joined(sum(taught[:fold] + taught[fold + 1 :], [])))
        finder = QuestionFinder(model.tokens, held_back[fold]._asdict() | layers)
        results += [(stretch, finder.find(linked)) for stretch, linked in test]
    return Trained(weights, score_questions(results))


def _wordings(
    table: TokenTable,
    stretches: Sequence[Stretch],
    fold_of: dict[str, int]
) -> list[WordingWeights]:
    """One network without each fold of the rooms, and last the one that saw everything."""
    # A text that a variant left as it was counts once.
    gitter = {
        (text, *roles): (text, roles, fold_of[stretch.room])
        for stretch in stretches
        for text, roles in question_texts.of_stretch(stretch)
    }
    others = [(text, roles, -1) for text, roles in question_texts.made_up()]
    texts, roles, folds = zip(*gitter.values(), *others, strict=True)
    tokens, shape = tokenize(texts, table)
    return [
        train_wording(tokens, shape, np.array(roles), np.flatnonzero(np.array(folds) != fold))
        for fold in range(FOLDS + 1)
    ]


def _trimmed(stretch: Stretch) -> Stretch:
    """Without the earlier messages that no feature reaches."""
    labelled = stretch.conversation_of()
    first = next(n for n, message in enumerate(stretch.messages) if message.id in labelled)
    return stretch._replace(messages=stretch.messages[max(0, first - BEFORE) :])


def _pieces(size: int, random: Random) -> Iterator[slice]:
    start = 0
    while start < size:
        yield slice(start, start := start + random.randint(2, LONGEST_PIECE))
