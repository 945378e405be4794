"""What the network sees when it links one message: the features, by name and by part."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats
from engine.links.rows import TRAITS
from engine.text.kernels import KERNELS

# Option 0 is "starts a new thread"; the others are the candidates, latest first.
OPTIONS = 60
# The options that get a second look, and the string kernels: a new thread, and the likeliest.
SHORTLIST = 12

# Of the message and one option. "Own" means by the message's author, "their" by the candidate's.
PAIR_PARTS: dict[str, list[tuple[str, int]]] = {
    "hawkes": [("prompting", 1), ("lulls_between", 1), ("opened_burst", 1)],
    "poslan": [("post_to_post", 1), ("post_to_cue", 1), ("post_to_context", 1)],
    "wording": [
        ("cosine", 1),
        ("rare_words", 1),
        ("rarest_word", 1),
        ("rare_share", 1),
        ("keywords", 4),
    ],
    "conversation": [
        ("new_thread", 1),
        ("traits", TRAITS),
        ("distance", 3),
        ("age", 5),
        ("time_to_type", 1),
        ("longest_pause", 1),
        ("pause_before", 1),
        ("pause_after", 1),
        ("turns_between", 2),
        ("same_author", 1),
        ("own_since", 2),
        ("their_since", 2),
        ("their_share", 1),
        ("their_first", 1),
        ("follows_own", 1),
        ("follows_their", 1),
        ("followed_by_their", 1),
        ("names_them", 4),
        ("names_me", 2),
        ("names_another", 1),
        ("same_addressee", 1),
        ("was_given", 1),
        ("i_addressed_them", 2),
        ("they_addressed_me", 2),
    ],
    "threads": [
        ("started", 1),
        ("answers_me", 1),
        ("answers_my_latest", 1),
        ("answers_their_own", 1),
        ("my_latest_answers_it", 1),
        ("answered", 3),
        ("i_answered_them", 2),
        ("they_answered_me", 2),
        ("with_my_latest", 2),
        ("with_addressee", 1),
        ("with_previous", 1),
        ("thread_size", 1),
        ("own_in_thread", 1),
        ("their_in_thread", 1),
        ("later_in_thread", 2),
        ("thread_age", 1),
        ("i_started_thread", 1),
        ("they_started_thread", 1),
        ("thread_wording", 3),
    ],
}

# Of the message alone.
MESSAGE_PARTS: dict[str, list[tuple[str, int]]] = {
    "hawkes": [("intensity", 1), ("unprompted", 1), ("burst", 1), ("branching", 1)],
    "poslan": [("post_to_context", 1)],
    "conversation": [
        ("traits", TRAITS),
        ("addresses", 4),
        ("pause", 2),
        ("pace", 1),
        ("active_members", 2),
        ("own_share", 1),
        ("newcomer", 1),
        ("own_distance", 1),
        ("own_age", 1),
        ("room_addresses", 1),
        ("room_replies", 1),
        ("i_address", 1),
    ],
    "threads": [("my_latest_started", 1), ("my_latest_answered", 1), ("overlap", 1)],
}


def record(fields: Iterable[tuple[str, int]]) -> np.dtype[np.void]:
    """A row of a feature matrix, with a name and a width for each field."""
    return np.dtype([(name, "f4", (size,) if size > 1 else ()) for name, size in fields])


def columns(parts: dict[str, list[tuple[str, int]]]) -> list[str]:
    """The part that each column of the feature matrix belongs to."""
    return [part for part, fields in parts.items() for _, size in fields for _ in range(size)]


PAIR, MESSAGE = record(chain(*PAIR_PARTS.values())), record(chain(*MESSAGE_PARTS.values()))
PAIR_WIDTH, MESSAGE_WIDTH = PAIR.itemsize // 4, MESSAGE.itemsize // 4


class Features(NamedTuple):
    """A slot for each of some messages. Serving reuses one slot; training keeps them all."""

    counts: Array  # how many options each slot has
    distances: Array  # how many rows back each option lies
    together: Floats  # the chance that two options are in one thread
    speakers: Array  # a number for each option's author; -1 for a new thread
    shortlist: Array  # options; where there are too few, the last places are unused
    kernels: Floats  # for each place in the shortlist
    pair_matrix: Floats
    message_matrix: Floats
    pairs: Array  # the two matrices again, with named fields
    messages: Array


def empty_features(count: int) -> Features:
    pair_matrix = np.zeros((count, OPTIONS, PAIR_WIDTH), np.float32)
    message_matrix = np.zeros((count, MESSAGE_WIDTH), np.float32)
    return Features(
        np.zeros(count, np.int64),
        np.zeros((count, OPTIONS), np.int64),
        np.zeros((count, OPTIONS, OPTIONS), np.float32),
        np.zeros((count, OPTIONS), np.int64),
        np.zeros((count, SHORTLIST), np.int64),
        np.zeros((count, SHORTLIST, KERNELS), np.float32),
        pair_matrix,
        message_matrix,
        pair_matrix.view(PAIR).reshape(count, OPTIONS),
        message_matrix.view(MESSAGE).reshape(count),
    )
