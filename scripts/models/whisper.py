"""Writes the graph of the Whisper-tiny encoder that barkline hears with.

Usage: whisper.py MODEL.safetensors models/sound.onnx
"""

import sys
from pathlib import Path

from onnx import ModelProto

from graph import Graph

PREFIX = "model.encoder."
BANDS = 80
WIDTH = 384
HEADS = 6
LAYERS = 4
EPSILON = 1e-5


def embed(g: Graph) -> str:
    """Turns the spectrogram into a token for every two frames."""
    x = "mel"
    for name, stride in (("conv1", 1), ("conv2", 2)):
        weight, bias = g.weight(f"{name}.weight"), g.weight(f"{name}.bias")
        x = g.op("Gelu", g.op("Conv", x, weight, bias, pads=[1, 1], strides=[stride]))
    return g.op("Transpose", x, perm=[0, 2, 1])


def place(g: Graph, tokens: str) -> str:
    """Adds the start of the position table: Whisper takes 30 s, and barkline far less."""
    length = g.op("Shape", tokens, start=1, end=2)
    table = g.weight("embed_positions.weight")
    return g.op("Add", tokens, g.op("Slice", table, g.const([0]), length, g.const([0])))


def block(g: Graph, x: str, name: str) -> str:
    normed = g.norm(x, f"{name}.self_attn_layer_norm", EPSILON)
    query, key, value = (g.linear(normed, f"{name}.self_attn.{part}_proj") for part in "qkv")
    mixed = g.attention(query, key, value, HEADS)
    x = g.op("Add", x, g.linear(mixed, f"{name}.self_attn.out_proj"))
    normed = g.norm(x, f"{name}.final_layer_norm", EPSILON)
    hidden = g.op("Gelu", g.linear(normed, f"{name}.fc1"))
    return g.op("Add", x, g.linear(hidden, f"{name}.fc2"))


def encoder(g: Graph, layers: int = LAYERS) -> ModelProto:
    """From `mel`, a log-mel spectrogram, to `tokens`: the output of each layer, stacked."""
    x = place(g, embed(g))
    outputs = []
    for layer in range(layers):
        x = block(g, x, f"layers.{layer}")
        outputs.append(x)
    tokens = g.op("Concat", *outputs, axis=0)
    return g.model(
        "whisper-tiny encoder",
        {"mel": [1, BANDS, "frames"]},
        {"tokens": (tokens, [layers, "tokens", WIDTH])},
    )


def main(safetensors: Path, out: Path) -> None:
    g = Graph(safetensors, prefix=PREFIX)
    out.write_bytes(encoder(g).SerializeToString())
    print(f"range = [{g.range.start}, {g.range.stop}]")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
