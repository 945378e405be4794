"""Trains the question finder on the labelled Gitter rooms, and cross-validates it over them."""

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
import torch

from engine.answers.features import BEFORE
from engine.answers.measures import QuestionScores, score_questions
from engine.answers.questions import QuestionFinder
from engine.answers.wording import WordingWeights, read_wording, tokenize
from engine.compiled import Array
from engine.links.chat import link_chat
from engine.links.model import LinkModel
from engine.links.stretches import Stretch
from engine.text.encoder import TokenTable
from engine.training import question_texts
from engine.training.made_up_questions import made_up_exchanges
from engine.training.question_network import Examples, examples, train_networks
from engine.training.question_variants import modernised, pieces
from engine.training.question_wording import train_wording

FOLDS = 3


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
    modern = [modernised(stretch, random) for stretch in plain]
    cut = [piece for stretch in plain for piece in pieces(modernised(stretch, random), random)]
    invented = [each for stretch in plain for each in made_up_exchanges(stretch, random)]
    report("learning from the wording")
    *held_back, wording = _wordings(model.tokens, plain + modern, fold_of)
    report("linking the stretches")
    taught: list[tuple[int, Examples]] = []
    links = []
    for stretch in *plain, *modern, *cut, *invented:
        fold, linked = fold_of[stretch.room], list(link_chat(model, stretch.messages))
        # The networks must learn how far to trust the wording of rooms that it has not seen.
        read = read_wording([m.text for m, _ in linked], model.tokens, held_back[fold])
        taught += [(fold, each) for each in examples(stretch, linked, read)]
        links.append(linked)

    def finder_weights(words: WordingWeights, without: int | None) -> dict[str, Array]:
        rest = Examples.joined([each for fold, each in taught if fold != without])
        return words._asdict() | train_networks(rest)

    report("learning from the exchanges")
    weights = finder_weights(wording, None)
    if not cross_validate:
        return Trained(weights, None)
    results = []
    for fold, words in enumerate(held_back):
        report(f"cross-validating, {fold + 1} of {FOLDS}")
        finder = QuestionFinder(model.tokens, finder_weights(words, fold))
        tests = zip(plain, links, strict=False)
        results += [(s, finder.find(linked)) for s, linked in tests if fold_of[s.room] == fold]
    return Trained(weights, score_questions(results))


def _wordings(
    table: TokenTable, stretches: Sequence[Stretch], fold_of: dict[str, int]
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
