"""The features of a message and each of its latest predecessors, for the supervised methods."""

from typing import NamedTuple

import numpy as np

from engine.acts.act import Act
from engine.compiled import Array, Floats
from engine.links import conversation, wording
from engine.links.features import MESSAGE, PAIR
from engine.links.published.linker import ACTS
from engine.links.settings import WINDOW
from engine.links.window import survey
from engine.text.kernels import KERNELS, RANGES

KERNEL_REACH = 20  # holds 98% of the links in the string-kernel paper's corpus
KERNEL_NAMES = tuple(
    f"{kernel} kernel {2 * k + 1}-{2 * k + 2}"
    for kernel in ("spectrum", "presence", "intersection")
    for k in range(RANGES)
)


class Pairs(NamedTuple):
    """Messages by candidates, the latest candidate first."""

    distances: Array  # how many rows back each lies; 0 where there is none
    features: Floats


class Past(NamedTuple):
    """Messages by their predecessors, the latest first, without system lines."""

    distances: Array
    speakers: Array  # 0 for the message's own author; -1 where there is no predecessor
    seconds: Array
    described: Array  # `PAIR` records, of which only some fields are filled in
    kernels: Floats
    addresses: Array  # for each message: whether it names anyone

    @property
    def names_parent(self) -> Array:
        return np.asarray(self.described["names_them"].any(axis=-1))

    @property
    def named_by_parent(self) -> Array:
        return np.asarray(self.described["names_me"].any(axis=-1))


def look_back(rows: Array, places: Array, reach: int, read_texts: bool) -> Past:
    shape = (len(places), reach)
    distances, speakers = np.zeros(shape, np.int64), np.full(shape, -1)
    seconds, addresses = np.zeros(shape), np.zeros(len(places), bool)
    # The default linker's first option is "a new thread", and stands at the message's own row.
    described, unused = np.zeros((len(places), reach + 1), PAIR), np.zeros(1, MESSAGE)[0]
    kernels = np.zeros((len(places), reach + 1, KERNELS), np.float32)
    for n, at in enumerate(places.tolist()):
        window, pairs = rows[max(0, at - WINDOW) : at + 1], described[n]
        facts = survey(window)
        options = facts.spoken[: -reach - 2 : -1].copy()
        conversation.describe_addresses(pairs, options, window, facts)
        if read_texts:
            wording.describe_kernels(kernels[n], options, window)
            wording.describe_meaning(pairs, options, window)
            wording.describe_poslan(pairs, unused, options, window)
        earlier = options[1:]
        distances[n, : len(earlier)] = len(window) - 1 - earlier
        speakers[n, : len(earlier)] = facts.speaker[earlier]
        seconds[n, : len(earlier)] = facts.age[earlier]
        addresses[n] = facts.addressee[-1] >= 0
    return Past(distances, speakers, seconds, described[:, 1:], kernels[:, 1:], addresses)


def kernel_pairs(rows: Array, acts: Array, places: Array, names: tuple[str, ...]) -> Pairs:
    """The named features of Masala et al. 2021."""
    past = look_back(rows, places, KERNEL_REACH, read_texts=True)
    columns = {
        "time": np.log1p(np.minimum(past.seconds, 250_000)) / 4 - 1,
        "distance": np.log(np.arange(1, KERNEL_REACH + 1)) - 2,
        "same author": past.speakers == 0,
        "names the parent's author": past.names_parent,
        "named by the parent": past.named_by_parent,
        "parent is a question": acts[places[:, None] - past.distances] == ACTS.index(Act.QUESTION),
        "word vectors": past.described["cosine"],
        "reply LSTM": past.described["post_to_cue"],
        **{name: past.kernels[..., k] for k, name in enumerate(KERNEL_NAMES)},
    }
    return Pairs(past.distances, stack([columns[name] for name in names]))


def stack(columns: list[Array]) -> Floats:
    return np.stack(np.broadcast_arrays(*columns), axis=-1, dtype=np.float32)
