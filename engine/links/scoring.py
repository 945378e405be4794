"""The linker's inner loop: for each new row, prune, describe, score, and note the result."""

import numpy as np

from engine.compiled import Array, Floats, compiled
from engine.links import conversation, hawkes, network, pruning, thread_state, wording
from engine.links.network import NetworkWeights
from engine.links.rows import CANDIDATES_SHOWN, CERTAIN
from engine.links.scene import Scenes
from engine.links.settings import WINDOW
from engine.links.window import survey


@compiled
def score_rows(rows: Array, first: int, weights: NetworkWeights, scenes: Scenes) -> None:
    """Link `rows[first:]` in place, strictly one at a time, so that batching changes nothing."""
    for at in range(first, len(rows)):
        if rows[at].given:
            continue
        window = rows[max(0, at - WINDOW) : at + 1]
        scene = (at - first) % len(scenes.counts)
        options = _describe(window, scenes, scene)
        judged, rough = network.first_stage(
            scenes.pair_matrix[scene, : len(options)],
            scenes.message_matrix[scene],
            network.gather_gists(window, options),
            weights,
        )
        listed = network.shortlist(rough)
        for place, option in enumerate(listed):
            scenes.shortlist[scene, place] = option
        wording.describe_kernels(scenes.kernels[scene], options[listed], window)
        chances = network.second_stage(scenes, scene, judged, rough, weights)
        _note_best(rows[at], chances, scenes.distances[scene][listed])


@compiled
def _describe(window: Array, scenes: Scenes, scene: int) -> Array:
    """Fill in a scene, and return each option's row in the window."""
    facts = survey(window)
    process, rates = pruning.fit_room(facts)
    burst = hawkes.burst_length(rates, process)
    overlap = wording.rare_overlap(window)
    count = pruning.choose(scenes.distances[scene], window, facts, burst, overlap)
    scenes.counts[scene] = count
    options = len(window) - 1 - scenes.distances[scene, :count]
    for option in range(count):
        scenes.speakers[scene, option] = facts.speaker[options[option]] if option else -1
    scenes.pair_matrix[scene].fill(0)
    scenes.message_matrix[scene].fill(0)
    pairs, message = scenes.pairs[scene], scenes.messages[scene]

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
    thread_state.describe_thread_wording(pairs, options, together, scenes.together[scene])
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
