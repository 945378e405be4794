"""The encoder's twelve layers as an ONNX graph with 8-bit matrix products.

Reading the weights costs as much as a dozen tokens, so texts of different lengths share a pass.
Their tokens come end to end, in groups of texts of one length. Only attention takes the groups
apart, so nothing is padded or masked, and no text's result depends on another.
"""

from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from engine.text.encoder import WIDTH

_LAYERS = 12
_HEADS = 12
_EPSILON = 1e-12
_FUSED = "com.microsoft"  # the runtime's own operators
# Processors without VNNI add pairs of products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 63


def _floats(name: str) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, WIDTH])


def _attention(bias: Any) -> Any:
    """The graph for one group."""
    parts = ("query", "key", "value")
    shaped = [f"shaped {part}" for part in parts]
    nodes = [
        *(helper.make_node("Reshape", [part, "shape"], [f"shaped {part}"]) for part in parts),
        helper.make_node(
            "MultiHeadAttention", [*shaped, "bias"], ["attended"], domain=_FUSED, num_heads=_HEADS
        ),
        helper.make_node("Flatten", ["attended"], ["flat"], axis=2),
    ]
    inputs = [*map(_floats, parts), helper.make_tensor_value_info("shape", TensorProto.INT64, [3])]
    constants = [numpy_helper.from_array(bias, "bias")]
    return helper.make_graph(nodes, "attention", inputs, [_floats("flat")], constants)


class Graph:
    """Each method adds operators, and returns the name of their result."""

    def __init__(self, stock: Any) -> None:
        self._stock = stock
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def build(self) -> bytes:
        scale = self._weight_and_bias("embeddings.LayerNorm")
        state = self._add("LayerNormalization", "tokens", *scale, epsilon=_EPSILON)
        for layer in range(_LAYERS):
            state = self._layer(state, f"encoder.layer.{layer}")
        inputs = [
            _floats("tokens"),
            # Of each group: its number of tokens, and its shape as texts, length and width.
            helper.make_tensor_value_info("sizes", TensorProto.INT64, ["groups"]),
            helper.make_tensor_sequence_value_info("shapes", TensorProto.INT64, [3]),
        ]
        graph = helper.make_graph(self._nodes, "encoder", inputs, [_floats(state)], self._constants)
        operators = [helper.make_opsetid("", 18), helper.make_opsetid(_FUSED, 1)]
        model = helper.make_model(graph, opset_imports=operators, ir_version=9)
        return bytes(model.SerializeToString())

    def _layer(self, state: str, name: str) -> str:
        parts = [f"{name}.attention.self.{part}" for part in ("query", "key", "value")]
        bias = np.concatenate([self._stock.get_tensor(f"{part}.bias") for part in parts])
        rounded = self._round(state)
        groups = [self._add("SplitToSequence", self._multiply(rounded, p), "sizes") for p in parts]
        each = self._add("SequenceMap", *groups, "shapes", body=_attention(bias))
        attended = self._add("ConcatFromSequence", each, axis=0)
        state = self._merge(attended, state, f"{name}.attention.output")
        wide = self._multiply(self._round(state), f"{name}.intermediate.dense")
        bias = self._stock.get_tensor(f"{name}.intermediate.dense.bias")
        wide = self._add("BiasGelu", wide, bias, domain=_FUSED)
        return self._merge(wide, state, f"{name}.output")

    def _merge(self, update: str, state: str, name: str) -> str:
        projected = self._multiply(self._round(update), f"{name}.dense")
        biased = self._add("Add", projected, self._stock.get_tensor(f"{name}.dense.bias"))
        scale = self._weight_and_bias(f"{name}.LayerNorm")
        total = self._add("Add", biased, state)
        return self._add("LayerNormalization", total, *scale, epsilon=_EPSILON)

    def _round(self, values: str) -> tuple[str, str]:
        """Bytes, and each token's step; one step for a batch would tie a text to its neighbours."""
        largest = self._add("ReduceMax", self._add("Abs", values), np.array([-1]))
        scaled = self._add("Mul", values, self._add("Reciprocal", largest))
        return self._add("QuantizeLinear", scaled, np.float32(1 / 127), np.uint8(128)), largest

    def _multiply(self, rounded: tuple[str, str], name: str) -> str:
        weight = self._stock.get_tensor(f"{name}.weight")
        steps = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT
        small = np.rint(weight / steps[:, None]).astype(np.int8).T
        values, largest = rounded
        inputs = (values, small, np.float32(1 / 127), steps, np.uint8(128))
        return self._add("Mul", self._add("MatMulIntegerToFloat", *inputs, domain=_FUSED), largest)

    def _weight_and_bias(self, name: str) -> list[Any]:
        return [self._stock.get_tensor(f"{name}.{part}") for part in ("weight", "bias")]

    def _add(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        result = f"result{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
