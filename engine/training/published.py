"""Trains one of the three supervised published linkers."""

from collections.abc import Callable, Sequence

from engine.errors import UserError
from engine.links.model import LinkModel
from engine.links.published.catalog import SUPERVISED
from engine.links.published.supervised import Supervised
from engine.training.kernel_mlp import train_kernel_mlp
from engine.training.lessons import Lesson
from engine.training.pair_examples import PairExamples, gather_pairs
from engine.training.tree_linkers import train_decision_tree, train_kernel_forest

LEAST_LINKS = 50  # of each kind: to the author's own message, and to another's
_TRAINERS: dict[str, Callable[[PairExamples, int], Supervised]] = {
    "kernel-mlp": train_kernel_mlp,
    "kernel-forest": train_kernel_forest,
    "decision-tree": train_decision_tree,
}


def train_published(
    linker: str, model: LinkModel, lessons: Sequence[Lesson], seed: int
) -> Supervised:
    """`model` supplies the token table and POSLAN's vectors; its network plays no part."""
    own = others = 0
    for lesson in lessons:
        authors = {message.id: message.author for message in lesson.messages}
        for child in lesson.answers:
            if (parent := lesson.parent(child)) != child:
                own += authors[parent] == authors[child]
                others += authors[parent] != authors[child]
    if min(own, others) < LEAST_LINKS:
        raise UserError(
            f"{own} labelled links to the same author and {others} to another are too few to "
            f"train {linker}; label at least {LEAST_LINKS} of each"
        )
    return _TRAINERS[linker](gather_pairs(SUPERVISED[linker], model, lessons, seed), seed)
