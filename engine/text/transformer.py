"""Runs the encoder's layers in ONNX Runtime, which starts far sooner than torch."""

import os
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from engine.text.derived_files import derived_path, load_derived
from engine.text.encoder import WIDTH


class Transformer:
    def __init__(self, weights: Path) -> None:
        with safe_open(weights, "numpy") as stock:
            self._positions = (
                stock.get_tensor("embeddings.position_embeddings.weight")
                + stock.get_tensor("embeddings.token_type_embeddings.weight")[0]
            )
        graph = derived_path("encoder", weights, "transformer_graph.py")
        self._session = load_derived(graph, partial(_build, weights), _session)

    def run(self, texts: Sequence[NDArray[np.float32]]) -> NDArray[np.float32]:
        """From each text's token embeddings, its mean output. Sorted by length, it is quicker."""
        lengths = [len(text) for text in texts]
        shapes = [np.array([len(list(same)), length, WIDTH]) for length, same in groupby(lengths)]
        inputs = {
            "tokens": np.concatenate([text + self._positions[: len(text)] for text in texts]),
            "sizes": np.array([count * length for count, length, _ in shapes]),
            "shapes": shapes,
        }
        [states] = self._session.run(None, inputs)
        return np.stack([text.mean(axis=0) for text in np.split(states, np.cumsum(lengths)[:-1])])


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
