import builtins
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine.errors import UserError
from engine.text.sentences import SentenceEncoder
from engine.text.transformer_graph import Graph

TEXTS = [
    "my printer jams",
    "Принтер не печатает",
    "",
    "打印机卡纸了",
    "long words " * 400,
    "the cat sleeps",
]
# The first components of the stock SentenceTransformer's unit vectors, in thousandths.
STOCK = [
    [-5, 27, 8, 42, -19, -39, -17, 59, 45, -5, -36, 72, -15, -33],
    [-39, 58, 19, 4, -32, -51, -117, 53, -35, -5, -18, 20, -29, -25],
    [56, 20, 6, -7, 3, -21, 109, 44, 26, 13, 19, -37, 30, -20],
    [-33, 88, -110, 15, -13, -24, -37, 45, 20, -16, 20, 33, -33, -30],
    [64, 43, 68, 26, -117, -12, 87, -21, 7, 12, -11, -31, 74, -1],
    [73, 4, -13, 76, -12, 33, 42, 36, -1, -6, -46, -61, -24, 128],
]


def test_vectors_match_the_stock_model(encoder):
    assert np.abs(1000 * encoder.encode(TEXTS)[:, :14] - STOCK).max() < 15


def test_a_vector_depends_on_no_other_text_or_thread(encoder):
    together = encoder.encode(TEXTS + TEXTS[:1])
    with ThreadPoolExecutor(3) as pool:
        alone = np.vstack(list(pool.map(lambda text: encoder.encode([text]), TEXTS + TEXTS[:1])))
    assert together.dtype == np.float32
    assert np.allclose(np.linalg.norm(together, axis=1), 1, atol=1e-5)
    assert np.allclose(together, alone, atol=1e-5)
    assert together[0] @ together[1] > 0.6 > together[0] @ together[5]


def test_the_graph_is_built_once_and_again_if_its_cache_is_damaged(encoder, tmp_path, monkeypatch):
    expected, built, build = encoder.encode(TEXTS), [], Graph.build
    monkeypatch.setattr(Graph, "build", lambda graph: built.append(1) or build(graph))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    for _ in range(2):
        assert (SentenceEncoder().encode(TEXTS) == expected).all()
    assert len(built) == 1
    [cached] = tmp_path.rglob("encoder-*")
    cached.write_bytes(cached.read_bytes()[:100_000])
    assert (SentenceEncoder().encode(TEXTS) == expected).all()
    assert len(built) == 2
    assert cached.stat().st_size > 100_000


def test_a_cache_that_cannot_be_written_does_no_harm(encoder, tmp_path, monkeypatch):
    expected = encoder.encode(TEXTS)
    (tmp_path / "a file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "a file"))
    assert (SentenceEncoder().encode(TEXTS) == expected).all()


def test_nothing_loads_until_it_is_needed(tmp_path):
    lazy = SentenceEncoder(str(tmp_path))
    assert lazy.encode([]).shape == (0, 384)
    with pytest.raises(UserError, match=r"has no model\.safetensors"):
        lazy.encode(["a"])


def test_telemetry_is_off_before_the_runtime_loads(monkeypatch):
    def watching(name, *arguments, real=builtins.__import__, **options):
        if name == "onnxruntime":
            raise ImportError(os.environ.get("ORT_DISABLE_TELEMETRY"))
        return real(name, *arguments, **options)

    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setattr(builtins, "__import__", watching)
    with pytest.raises(ImportError, match=r"^1$"):
        SentenceEncoder().encode(["a"])
