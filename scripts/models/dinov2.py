"""Writes the graph of DINOv2-small that barkline sees with.

Usage: dinov2.py MODEL.safetensors models/sight.onnx
"""

import sys
from pathlib import Path

import numpy as np
from onnx import ModelProto

from graph import Graph

WIDTH = 384
HEADS = 6
LAYERS = 12
PATCH = 14
EPSILON = 1e-6
# Patches along each side of the position table.
TABLE = 37
# The last layers, whose class tokens are all put out: expression is read better from four.
SUMMARIES = 4


def tokens_between(g: Graph, x: str, start: int, end: int) -> str:
    return g.op("Slice", x, g.const([start]), g.const([end]), g.const([1]))


def places(g: Graph, table: str, patches: str) -> str:
    """The position table, resized to the grid of `patches`.

    Bicubic resizing is separable, so it is done as two small products: the grid changes with
    every crop, and `Resize` on the whole table is far slower.
    """

    def weights(axis: int) -> str:
        length = g.op("Shape", patches, start=axis, end=axis + 1)
        shape = g.op("Concat", length, g.const([TABLE]), axis=0)
        return g.op("Resize", g.const(np.eye(TABLE), np.float32), "", "", shape, mode="cubic")

    grid = tokens_between(g, table, 1, 1 + TABLE * TABLE)
    rows = g.op("MatMul", weights(2), g.op("Reshape", grid, g.const([TABLE, -1])))
    cells = g.op("MatMul", weights(3), g.op("Reshape", rows, g.const([-1, TABLE, WIDTH])))
    return g.op("Reshape", cells, g.const([1, -1, WIDTH]))


def embed(g: Graph) -> str:
    """The class token, then a token for each patch, row by row."""
    conv = "embeddings.patch_embeddings.projection"
    weight, bias = g.weight(f"{conv}.weight"), g.weight(f"{conv}.bias")
    patches = g.op("Conv", "picture", weight, bias, strides=[PATCH, PATCH])
    tokens = g.op("Transpose", g.op("Reshape", patches, g.const([1, WIDTH, -1])), perm=[0, 2, 1])
    table = g.weight("embeddings.position_embeddings")
    first = g.op("Add", g.weight("embeddings.cls_token"), tokens_between(g, table, 0, 1))
    return g.op("Concat", first, g.op("Add", tokens, places(g, table, patches)), axis=1)


def scaled_linear(g: Graph, x: str, name: str, scale: str) -> str:
    """A linear layer with the layer scale that follows it folded in."""
    gain = g.weight(f"{scale}.lambda1")
    weight = g.op("Mul", g.weight(f"{name}.weight"), g.op("Unsqueeze", gain, g.const([1])))
    return g.affine(x, weight, g.op("Mul", g.weight(f"{name}.bias"), gain))


def block(g: Graph, x: str, name: str) -> str:
    normed = g.norm(x, f"{name}.norm1", EPSILON)
    query, key, value = (
        g.linear(normed, f"{name}.attention.attention.{part}") for part in ("query", "key", "value")
    )
    mixed = g.attention(query, key, value, HEADS)
    mixed = scaled_linear(g, mixed, f"{name}.attention.output.dense", f"{name}.layer_scale1")
    x = g.op("Add", x, mixed)
    hidden = g.op("Gelu", g.linear(g.norm(x, f"{name}.norm2", EPSILON), f"{name}.mlp.fc1"))
    return g.op("Add", x, scaled_linear(g, hidden, f"{name}.mlp.fc2", f"{name}.layer_scale2"))


def encoder(g: Graph) -> ModelProto:
    """From `picture` to `tokens`: the class tokens of the last layers, then the final patches."""
    x = embed(g)
    earlier = []
    for layer in range(LAYERS):
        if layer > LAYERS - SUMMARIES:
            earlier.append(tokens_between(g, x, 0, 1))
        x = block(g, x, f"encoder.layer.{layer}")
    tokens = g.norm(g.op("Concat", *earlier, x, axis=1), "layernorm", EPSILON)
    return g.model(
        "dinov2-small",
        {"picture": [1, 3, "height", "width"]},
        {"tokens": (tokens, [1, "tokens", WIDTH])},
    )


def main(safetensors: Path, out: Path) -> None:
    out.write_bytes(encoder(Graph(safetensors)).SerializeToString())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
