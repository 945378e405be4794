"""What the review's network sees of one window: the features, by name."""

from typing import NamedTuple

import numpy as np

from engine.compiled import Array, Floats
from engine.links.features import record
from engine.links.rows import CANDIDATES_SHOWN, TRAITS

# Option 0 is "starts a new thread"; the others are the first pass's candidates, in its order.
OPTIONS = 1 + CANDIDATES_SHOWN

# The ways in which two messages can be alike.
SAME_AUTHOR, COSINE, RARE_WORDS, POSLAN, NAMING = range(5)
LIKENESSES = 5

# A message's neighbours, among those that are not system lines.
PREVIOUS, NEXT, OWN_PREVIOUS, OWN_NEXT = range(4)
NEIGHBOURS = 4

# Of a message alone. "Own" means by its author.
MESSAGE = record(
    [
        ("traits", TRAITS),
        ("words", 1),
        ("given", 1),
        ("given_distance", 1),
        ("start_chance", 2),
        ("no_neighbour", NEIGHBOURS),
        ("neighbour_time", NEIGHBOURS),
        ("neighbour_distance", NEIGHBOURS),
        ("own_neighbour", 2),
        ("pause", 3),
        ("time_to_type", 1),
        ("pace", 1),
        ("own_share", 1),
        ("room_replies", 1),
        ("own_replies", 1),
        ("room_addresses", 1),
        ("addresses", 1),
        ("near_edge", 2),
        ("word_reuse", 4),
        ("turnover", 3),
    ]
)

# Of a message and one option. "Their" means by the candidate's author.
PAIR = record(
    [
        ("new_thread", 1),
        ("outside", 1),
        ("first_chance", 2),
        ("distance", 2),
        ("age", 3),
        ("time_to_type", 1),
        ("longest_pause", 1),
        ("likeness", LIKENESSES),
        ("names_them", 1),
        ("their_latest", 1),
        ("after_my_latest", 1),
        ("they_fall_silent", 1),
        ("their_next", 6),
        ("my_next", 2),
        ("my_replies_in_order", 2),
        ("thread_weight", 1),
        ("thread_likeness", LIKENESSES),
        ("thread_likeness_sum", LIKENESSES),
        ("replies_thread_likeness", LIKENESSES),
        ("replies_likeness", LIKENESSES),
        ("thread_goes_on", 2),
        ("together", 1),
        ("answered", 4),
        ("i_answer_them", 1),
        ("they_answer_me", 1),
    ]
)
MESSAGE_WIDTH, PAIR_WIDTH = MESSAGE.itemsize // 4, PAIR.itemsize // 4


class Features(NamedTuple):
    """Each array has an entry for each message of the window."""

    message_matrix: Floats
    pair_matrix: Floats
    targets: Array  # each option's row; -1 for a new thread, or one outside the window
    present: Array  # which options exist
    chances: Floats  # of each option, by the first pass
    neighbours: Array  # rows, or -1
    below: Floats  # each row's share among the message and the replies below it
    above: Floats  # each earlier row's share in the message's thread so far


def empty_features(size: int) -> tuple[Features, Array, Array]:
    """Blank features, and their two matrices again with named fields."""
    features = Features(
        np.zeros((size, MESSAGE_WIDTH), np.float32),
        np.zeros((size, OPTIONS, PAIR_WIDTH), np.float32),
        np.full((size, OPTIONS), -1),
        np.zeros((size, OPTIONS), np.bool_),
        np.zeros((size, OPTIONS), np.float32),
        np.full((size, NEIGHBOURS), -1),
        np.zeros((size, size), np.float32),
        np.zeros((size, size), np.float32),
    )
    messages = features.message_matrix.view(MESSAGE).reshape(size)
    return features, messages, features.pair_matrix.view(PAIR).reshape(size, OPTIONS)
