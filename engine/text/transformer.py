"""Runs the encoder's layers in ONNX Runtime, which starts far sooner than torch."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import safe_open


class Transformer:
    def __init__(self, weights: Path) -> None:
        with safe_open(weights, "numpy") as stock:
            self._positions = (
                stock.get_tensor("embeddings.position_embeddings.weight")
                + stock.get_tensor("embeddings.token_type_embeddings.weight")[0]
            )
            self._session = _cached_session(stock, _cache_file(weights))

    def run(self, tokens: NDArray[np.float32]) -> NDArray[np.float32]:
        """From token embeddings [texts, length, WIDTH], each text's mean output."""
        placed = tokens + self._positions[: tokens.shape[1]]
        states: NDArray[np.float32] = self._session.run(None, {"tokens": placed})[0]
        return np.asarray(states.mean(axis=1))


def _cache_file(weights: Path) -> Path:
    """Another file for other weights, or for another way to build the graph."""
    facts, builder = weights.stat(), Path(__file__).with_name("transformer_graph.py")
    origin = f"{weights.resolve()!r} {facts.st_size} {facts.st_mtime_ns}".encode()
    hashed = hashlib.sha256(origin + builder.read_bytes()).hexdigest()
    return user_cache_path("unbraid") / f"encoder-{hashed[:16]}.onnx"


def _cached_session(stock: Any, cached: Path) -> Any:
    """Importing onnx and building the graph take a second, so it is kept on disk."""
    with suppress(Exception):  # missing or damaged; the runtime's errors share no other base
        return _session(cached.read_bytes())
    from engine.text.transformer_graph import Graph

    graph = Graph(stock).build()
    draft = cached.with_suffix(f".{uuid4().hex}")  # other processes may be starting too
    with suppress(OSError):  # a full or read-only cache only costs that second
        cached.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(graph)
            draft.replace(cached)
        finally:
            draft.unlink(missing_ok=True)
    return _session(graph)


def _session(graph: bytes) -> Any:
    # The runtime reports its use to its makers unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole batches side by side are quicker
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
