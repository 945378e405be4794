from itertools import product

import pytest

pytest.importorskip("torch", reason="needs torch, which `make test-all` installs")

from engine.summaries.model import load_brief_model, save_brief_model
from engine.summaries.quotes import quotes_of
from engine.summaries.replies import replies_to
from engine.summaries.titles import title_of
from engine.training import quotes, titles
from engine.training.labelled_threads import LinkedRoom
from tests.engine.topics.talk import talk

THINGS = ["kiln", "lathe", "laser", "printer", "router", "drill", "oven", "loom"]
FAULTS = ["smokes", "rattles", "sparks", "stalls", "leaks", "hums", "drifts", "squeaks"]


def thread_about(thing, fault):
    """Labelled against the shipped weights' taste, which would choose the first of each pair."""
    return talk(
        (f"Why does the {thing} fail? Nobody came when it {fault}.", None, "lena"),
        (f"Replace the fuse of the {thing}.", 0, "omar"),
        ("Lovely weather today.", 0, "sam"),
    )


def test_training_learns_its_labels_and_its_weights_load(briefer, tmp_path, monkeypatch):
    monkeypatch.setattr("engine.training.passage_network.BATCH", 2)
    rooms, for_titles, for_quotes = {}, [], []
    for thing, fault in product(THINGS, FAULTS):
        thread = thread_about(thing, fault)
        rooms[thing + fault] = LinkedRoom(dict.fromkeys("012", thread), {})
        start = thread[0].message.text.index("Nobody")
        graded = f"0:0:{start}:0 0:{start}:99:3 1:0:99:0 2:0:99:0"
        for_titles.append(f"{thing}{fault}\t0\t{start}\t99\tNobody came\t{graded}\n")
        for_quotes.append(f"{thing}{fault}\t0\t2\t0\t99\n")
    for module, heading, rows in (
        (titles, "room message start end subject graded", for_titles),
        (quotes, "room message telling start end", for_quotes),
    ):
        labels = tmp_path / f"{module.__name__}.tsv"
        labels.write_text("".join([heading.replace(" ", "\t") + "\n", *rows]))
        monkeypatch.setattr(module, "LABELS", labels)

    trained = briefer._replace(titles=titles.train_titles([], rooms, briefer.tokens))
    trained = trained._replace(quotes=quotes.train_quotes(rooms, trained))
    save_brief_model(trained, tmp_path / "brief.safetensors")
    loaded = load_brief_model(briefer.tokens, tmp_path / "brief.safetensors")

    thread = thread_about("mill", "clanks")
    title = title_of([each.message for each in thread], loaded)
    assert title.text == "Nobody came when it clanks."
    best = max(quotes_of(replies_to(title, thread, 3, {}), loaded), key=lambda each: each.merit)
    assert best.extract().text == "Lovely weather today."
