"""The linker's inner loop: for each new row, prune, describe, score, and note the result."""

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links import conversation, hawkes, network, pruning, thread_state, wording
from engine.links.features import Features
from engine.links.network import NetworkWeights
from engine.links.rows import CANDIDATES_SHOWN, CERTAIN
from engine.links.settings import WINDOW
from engine.links.window import survey


@compiled
def score_rows(rows: Array, first: int, weights: NetworkWeights, features: Features) -> None:
    """Link `rows[first:]` in place, strictly one at a time, so that batching changes nothing."""
    for at in range(first, len(rows)):
        if rows[at].given:
            continue
        window = rows[max(0, at - WINDOW) : at + 1]
        slot = (at - first) % len(features.counts)
        options = _describe(window, features, slot)
        judged, rough = network.first_stage(
            features.pair_matrix[slot, : len(options)],
            features.message_matrix[slot],
            network.gather_gists(window, options),
            weights,
        )
        listed = network.shortlist(rough)
        for place, option in enumerate(listed):
            features.shortlist[slot, place] = option
        wording.describe_kernels(features.kernels[slot], options[listed], window)
        chances = network.second_stage(features, slot, judged, rough, weights)
        _note_best(rows[at], chances, features.distances[slot][listed])


@compiled
def _describe(window: Array, features: Features, slot: int) -> Array:
    """Fill in a slot, and return each option's row in the window."""
    facts = survey(window)
    process, rates = pruning.fit_room(facts)
    burst = hawkes.burst_length(rates, process)
    overlap = wording.rare_overlap(window)
    count = pruning.choose(features.distances[slot], window, facts, burst, overlap)
    features.counts[slot] = count
    options = len(window) - 1 - features.distances[slot, :count]
    for option in range(count):
        features.speakers[slot, option] = facts.speaker[options[option]] if option else -1
    features.pair_matrix[slot].fill(0)
    features.message_matrix[slot].fill(0)
    pairs, message = features.pairs[slot], features.messages[slot]

    pruning.describe_bursts(pairs, message, options, facts, process, rates)
    wording.describe_poslan(pairs, message, options, window)
    wording.describe_rare_words(pairs, options, window, overlap)
    wording.describe_keywords(pairs, options, window)
    wording.describe_meaning(pairs, options, window)
    conversation.describe_message(message, window, facts)
    conversation.describe_positions(pairs, options, window, facts, message.pace)
    conversation.describe_addresses(pairs, options, window, facts)
    together = thread_state.soft_threads(window)
    thread_state.describe_answers(pairs, message, options, window, facts)
    thread_state.describe_threads(pairs, options, window, facts, together)
    thread_state.describe_thread_wording(pairs, options, together, features.together[slot])
    return options


@compiled
def _note_best(row: np.record, chances: Floats, distances: Array) -> None:
    row.start_chance = int(chances[0] * CERTAIN)
    for rank in range(min(CANDIDATES_SHOWN, len(chances) - 1)):
        best = 1
        for option in range(2, len(chances)):
            if chances[option] > chances[best]:
                best = option
        # Rounded down, so that the chances never add up to more than one.
        row.parents[rank], row.chances[rank] = distances[best], int(chances[best] * CERTAIN)
        chances[best] = -1
