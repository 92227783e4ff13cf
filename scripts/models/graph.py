"""Writes ONNX graphs that hold no weights.

Every weight is ONNX external data that points into the publisher's own safetensors file, so the
repository redistributes none. The int8 conversion is written as graph nodes, which ONNX Runtime
folds once, when barkline saves its optimised copy.
"""

import json
import os
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

# The name under which barkline keeps a backbone's weights, and by which a graph refers to them.
WEIGHTS = "weights.bin"

# Weights use 7 bits: with 8, the u8 x s8 sums of AVX2 processors saturate.
PEAK = 63

Shape = Sequence[int | str]
Floats = NDArray[np.float32]


class Graph:
    """A graph under construction. Each method adds nodes and returns the name of their output."""

    def __init__(self, safetensors: Path, *, int8: bool = True, prefix: str = "") -> None:
        """With `prefix`, uses only the tensors under it, and only their bytes need downloading."""
        with safetensors.open("rb") as file:
            (size,) = struct.unpack("<Q", file.read(8))
            header: dict[str, Any] = json.loads(file.read(size))
        header.pop("__metadata__", None)
        self._header = {
            name.removeprefix(prefix): entry
            for name, entry in header.items()
            if name.startswith(prefix)
        }
        self._safetensors = safetensors
        self._data_start: int = 8 + size
        offsets = [entry["data_offsets"] for entry in self._header.values()]
        first = self._data_start + min(begin for begin, _ in offsets) if prefix else 0
        # The part of the file that `WEIGHTS` holds: `range` in the manifest.
        self.range = range(first, self._data_start + max(end for _, end in offsets))
        self._int8 = int8
        self._nodes: list[NodeProto] = []
        self._tensors: dict[str, TensorProto] = {}

    def weight(self, name: str) -> str:
        entry = self._header[name]
        begin, end = entry["data_offsets"]
        tensor = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=entry["shape"])
        tensor.data_location = TensorProto.EXTERNAL
        offset = self._data_start + begin - self.range.start
        for key, value in (("location", WEIGHTS), ("offset", offset), ("length", end - begin)):
            tensor.external_data.add(key=key, value=str(value))
        self._tensors[name] = tensor
        return name

    def const(self, value: ArrayLike, dtype: DTypeLike = np.int64) -> str:
        name = f"c{len(self._tensors)}"
        self._tensors[name] = numpy_helper.from_array(np.array(value, dtype), name)
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"t{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def affine(self, x: str, weight: str, bias: str | None) -> str:
        """`x @ weight.T + bias`, with `weight` laid out as PyTorch does: a row for each output."""
        weight = self.op("Transpose", weight)
        if not self._int8:
            product = self.op("MatMul", x, weight)
            return self.op("Add", product, bias) if bias else product
        peak = self.op("ReduceMax", self.op("Abs", weight), self.const([0]), keepdims=0)
        scale = self.op("Div", peak, self.const(PEAK, np.float32))
        int8 = self.op("Cast", self.op("Round", self.op("Div", weight, scale)), to=TensorProto.INT8)
        rest = ("", bias) if bias else ()
        return self.op("DynamicQuantizeMatMul", x, int8, scale, *rest, domain="com.microsoft")

    def linear(self, x: str, name: str) -> str:
        """The PyTorch `Linear` layer called `name`."""
        bias = self.weight(f"{name}.bias") if f"{name}.bias" in self._header else None
        return self.affine(x, self.weight(f"{name}.weight"), bias)

    def norm(self, x: str, name: str, epsilon: float) -> str:
        """The PyTorch `LayerNorm` layer called `name`."""
        gain, bias = self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        return self.op("LayerNormalization", x, gain, bias, axis=-1, epsilon=epsilon)

    def attention(self, query: str, key: str, value: str, heads: int) -> str:
        return self.op(
            "MultiHeadAttention", query, key, value, num_heads=heads, domain="com.microsoft"
        )

    def model(
        self, name: str, inputs: Mapping[str, Shape], outputs: Mapping[str, tuple[str, Shape]]
    ) -> ModelProto:
        """`outputs` maps a public name to a value and its shape. A named dimension may vary."""
        renames = [helper.make_node("Identity", [x], [out]) for out, (x, _) in outputs.items()]
        graph = helper.make_graph(
            [*self._nodes, *renames],
            name,
            [_floats(key, shape) for key, shape in inputs.items()],
            [_floats(key, shape) for key, (_, shape) in outputs.items()],
            list(self._tensors.values()),
        )
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def session(self, model: ModelProto) -> Any:
        """Loads `model` into ONNX Runtime on one thread, to check it against its reference."""
        # The runtime reads this as it loads, and sends telemetry without it.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        with self._safetensors.open("rb") as file:
            file.seek(self.range.start)
            weights = file.read(len(self.range))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [len(weights)])
        return onnxruntime.InferenceSession(model.SerializeToString(), options)


def cosine(a: Floats, b: Floats) -> float:
    """The cosine between two arrays, each taken as one vector."""
    return float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))


def _floats(name: str, shape: Shape) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)
