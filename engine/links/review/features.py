"""Describes a window of rows whose first-pass links are known, for serving and training alike."""

from engine.compiled import Array, compiled
from engine.links.review import flow
from engine.links.review.likeness import compare
from engine.links.review.scene import OPTIONS, Scene, empty_scene
from engine.links.review.soft_threads import describe_threads
from engine.links.review.turns import find_turns
from engine.links.rows import CERTAIN
from engine.links.settings import WINDOW


def describe(window: Array) -> Scene:
    scene, messages, pairs = empty_scene(len(window))
    _describe(window, scene, messages, pairs)
    return scene


@compiled
def _describe(window: Array, scene: Scene, messages: Array, pairs: Array) -> None:
    _list_options(window, scene)
    turns = find_turns(window, scene.neighbours)
    likeness = compare(window, turns, messages)
    flow.describe_messages(messages, window, scene, turns)
    flow.describe_pairs(pairs, window, scene, turns, likeness)
    describe_threads(pairs, scene, turns, likeness)


@compiled
def _list_options(window: Array, scene: Scene) -> None:
    for at in range(len(window)):
        row, left = window[at], CERTAIN
        for option in range(1, OPTIONS):
            back, chance = row.parents[option - 1], row.chances[option - 1]
            # Whether a row knows a distance beyond `WINDOW` depends on batching, so none is used.
            inside = 0 < back <= min(at, WINDOW)
            scene.targets[at, option] = at - back if inside else -1
            scene.present[at, option] = inside or chance > 0
            scene.chances[at, option] = chance / CERTAIN
            left -= chance
        scene.present[at, 0] = not row.given or left > 0
        scene.chances[at, 0] = max(0, left) / CERTAIN
