"""Writes the graph that barkline hears with: samples in, pooled Whisper-tiny features out.

Usage: whisper.py MODEL.safetensors models/sound.onnx
"""

import sys
from pathlib import Path

import numpy as np
from onnx import ModelProto, TensorProto

from graph import Floats, Graph

PREFIX = "model.encoder."
WIDTH = 384
HEADS = 6
EPSILON = 1e-5

# Of Whisper's four. The last is given over to words, and tells little about other sounds.
LAYERS = 3

RATE = 16_000
FFT = 400
HOP = 160
BANDS = 80

# Decades of power kept below the window's peak. Whisper keeps eight, but the faintest two tell
# only how a recording was made.
DEPTH = 6.0


def mel_filters() -> Floats:
    """Slaney's bank: triangles of equal area, evenly spaced to 1 kHz and logarithmically above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / step, BANDS + 2)
    edges = np.where(mels < 15, mels * 1000 / 15, 1000 * np.exp((mels - 15) * step))[:, None]
    low, centre, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(FFT, 1 / RATE)
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre))
    filters: Floats = (triangles.clip(min=0) * 2 / (high - low)).astype(np.float32)
    return filters


def mel_power(g: Graph, samples: str) -> str:
    """The power in each band and frame, [1, BANDS, frames]."""
    # The Fourier transform is a convolution, with kernels that the runtime works out at load.
    turns = g.op("Mul", g.const(np.arange(FFT // 2 + 1)[:, None, None]), g.const(np.arange(FFT)))
    turns = g.op("Cast", g.op("Mod", turns, g.const(FFT)), to=TensorProto.FLOAT)
    angles = g.op("Mul", turns, g.const(2 * np.pi / FFT, np.float32))
    hann = g.const(np.hanning(FFT + 1)[:FFT], np.float32)
    signal = g.op("Unsqueeze", samples, g.const([1]))
    squares = []
    for wave in ("Cos", "Sin"):
        kernels = g.op("Mul", g.op(wave, angles), hann)
        part = g.op("Conv", signal, kernels, strides=[HOP], pads=[FFT // 2, FFT // 2 - HOP])
        squares.append(g.op("Mul", part, part))
    return g.op("MatMul", g.const(mel_filters(), np.float32), g.op("Add", *squares))


def decades(g: Graph, power: str) -> str:
    """The power's logarithm, from -DEPTH up to 0 at the peak, so that loudness plays no part."""
    log = g.op("Log", g.op("Add", power, g.const(1e-14, np.float32)))
    log = g.op("Div", g.op("Sub", log, g.op("ReduceMax", log)), g.const(np.log(10), np.float32))
    return g.op("Max", log, g.const(-DEPTH, np.float32))


def block(g: Graph, x: str, name: str) -> str:
    normed = g.norm(x, f"{name}.self_attn_layer_norm", EPSILON)
    query, key, value = (g.linear(normed, f"{name}.self_attn.{part}_proj") for part in "qkv")
    mixed = g.attention(query, key, value, HEADS)
    x = g.op("Add", x, g.linear(mixed, f"{name}.self_attn.out_proj"))
    normed = g.norm(x, f"{name}.final_layer_norm", EPSILON)
    hidden = g.op("Gelu", g.linear(normed, f"{name}.fc1"))
    return g.op("Add", x, g.linear(hidden, f"{name}.fc2"))


def encode(g: Graph, log: str) -> str:
    """The tokens after the convolutions and after each layer, [1 + LAYERS, tokens, WIDTH]."""
    # Whisper's own scaling, with the peak at the level of clear speech.
    x = g.op("Div", g.op("Add", log, g.const(5, np.float32)), g.const(4, np.float32))
    for name, stride in (("conv1", 1), ("conv2", 2)):
        weight, bias = g.weight(f"{name}.weight"), g.weight(f"{name}.bias")
        x = g.op("Gelu", g.op("Conv", x, weight, bias, pads=[1, 1], strides=[stride]))
    stages = [g.op("Transpose", x, perm=[0, 2, 1])]
    # Whisper takes 30 s, and barkline far less: only the start of the position table is used.
    length = g.op("Shape", stages[0], start=1, end=2)
    places = g.op("Slice", g.weight("embed_positions.weight"), g.const([0]), length, g.const([0]))
    x = g.op("Add", stages[0], places)
    for layer in range(LAYERS):
        x = block(g, x, f"layers.{layer}")
        stages.append(x)
    return g.op("Concat", *stages, axis=0)


def salience(g: Graph, log: str) -> str:
    """A weight for each token, [1, 1, tokens], by how far it rises above the steady background."""
    natural = g.op("Mul", log, g.const(np.log(10), np.float32))
    steady = g.op("Exp", g.op("ReduceMean", natural, g.const([2])))
    above = g.op("Sub", g.op("Exp", natural), g.op("Mul", steady, g.const(2, np.float32)))
    above = g.op("ReduceSum", g.op("Max", above, g.const(1e-9, np.float32)), g.const([1]))
    weights = g.op("Sqrt", g.op("AveragePool", above, kernel_shape=[2], strides=[2]))
    return g.op("Div", weights, g.op("ReduceSum", weights))


def pool(g: Graph, tokens: str, weights: str) -> str:
    """Three summaries of each stage: a plain mean would drown one bark in two seconds of room."""
    time = g.const([1])
    offsets = g.op("Sub", tokens, g.op("ReduceMean", tokens, time))
    spread = g.op("Sqrt", g.op("ReduceMean", g.op("Mul", offsets, offsets), time))
    peak = g.op("ReduceMax", tokens, time)
    summaries = g.op("Concat", g.op("MatMul", weights, tokens), spread, peak, axis=1)
    return g.op("Reshape", summaries, g.const([1, -1]))


def model(g: Graph) -> ModelProto:
    log = decades(g, mel_power(g, "samples"))
    features = pool(g, encode(g, log), salience(g, log))
    outputs = {"features": (features, [1, (1 + LAYERS) * 3 * WIDTH])}
    return g.model("whisper-tiny encoder", {"samples": [1, "length"]}, outputs)


def main(safetensors: Path, out: Path) -> None:
    g = Graph(safetensors, prefix=PREFIX)
    out.write_bytes(model(g).SerializeToString())
    print(f"range = [{g.range.start}, {g.range.stop}]")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
