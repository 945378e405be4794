"""Runs the encoder's layers in ONNX Runtime, which starts far sooner than torch."""

import os
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from engine.text.derived_files import derived_path, load_derived


class Transformer:
    def __init__(self, weights: Path) -> None:
        with safe_open(weights, "numpy") as stock:
            self._positions = (
                stock.get_tensor("embeddings.position_embeddings.weight")
                + stock.get_tensor("embeddings.token_type_embeddings.weight")[0]
            )
        graph = derived_path("encoder", weights, "transformer_graph.py")
        self._session = load_derived(graph, partial(_build, weights), _session)

    def run(self, tokens: NDArray[np.float32]) -> NDArray[np.float32]:
        """From token embeddings [texts, length, WIDTH], each text's mean output."""
        placed = tokens + self._positions[: tokens.shape[1]]
        states: NDArray[np.float32] = self._session.run(None, {"tokens": placed})[0]
        return np.asarray(states.mean(axis=1))


def _build(weights: Path) -> bytes:
    from engine.text.transformer_graph import Graph

    with safe_open(weights, "numpy") as stock:
        return Graph(stock).build()


def _session(graph: Path | bytes) -> Any:
    # The runtime reports its use to its makers unless this is set before it loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # whole batches side by side are quicker
    options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
