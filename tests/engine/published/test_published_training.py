from random import Random

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

pytest.importorskip("torch", reason="needs torch, which `make test-all` installs")

from engine.errors import UserError
from engine.links.published.catalog import linker_of, load_method
from engine.links.published.linker import start_linker
from engine.links.published.trees import Trees
from engine.training import kernel_mlp
from engine.training.lessons import from_labels
from engine.training.pair_examples import PairExamples, best_threshold
from engine.training.published import train_published
from engine.training.tree_linkers import flatten
from tests.engine.chats import chat


def lesson(seed, back, size=200):
    """Every message answers one `back` before it, which no shipped linker would guess."""
    random = Random(seed)
    messages = chat(*(f"{random.choice('ABC')}: word {random.random()}" for _ in range(size)))
    return from_labels(messages, {str(n): [str(n if n < back else n - back)] for n in range(size)})


@pytest.mark.parametrize(
    ("name", "back"), [("kernel-mlp", 20), ("kernel-forest", 7), ("decision-tree", 3)]
)
def test_training_learns_the_labels_and_survives_saving(model, name, back, tmp_path, monkeypatch):
    monkeypatch.setattr(kernel_mlp, "STEPS", 200)
    monkeypatch.setattr("engine.training.pair_examples.FOLDS", 3)
    trained = train_published(name, model, [lesson(0, back), lesson(1, back)], seed=0)
    trained.save(path := tmp_path / "weights")
    loaded = load_method(linker_of(path), path)
    links = start_linker(model, loaded).link(lesson(2, back, 80).messages)
    assert loaded.version == trained.version
    assert sum(link.candidates[0].id == str(int(link.id) - back) for link in links[back:]) > 50


def test_the_threshold_gives_the_best_f1_of_links():
    scores = np.array([[5.0], [4], [3], [2], [1], [0], [-1]])
    links = np.array([[True], [False], [True], [False], [False], [False], [False]])
    examples = PairExamples(None, links, ~links[:, 0], None)
    assert 2 < best_threshold(scores, examples) <= 3


def test_too_few_labels_are_refused(model):
    with pytest.raises(UserError, match="too few"):
        train_published("decision-tree", model, [lesson(0, 3, 30)], seed=0)


def test_flat_trees_give_scikit_learns_chances():
    random = np.random.default_rng(0)
    features = random.normal(size=(5000, 4)).astype(np.float32)
    links = features[:, 0] * features[:, 1] + random.normal(size=5000) > 0
    forest = RandomForestClassifier(7, max_leaf_nodes=40, random_state=0).fit(features, links)
    trees = Trees.of(flatten(forest.estimators_))
    chances = 1 / (1 + np.exp(-trees.log_odds(features, trees.roots)))
    assert chances == pytest.approx(forest.predict_proba(features)[:, 1], abs=1e-3)
