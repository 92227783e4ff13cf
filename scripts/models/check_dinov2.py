"""Checks the sight graph against the reference DINOv2 in transformers, token by token.

Usage: check_dinov2.py MODEL.safetensors PICTURE...   (any files that ffmpeg reads)
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import Dinov2Model

import dinov2
from graph import Floats, Graph, cosine

REPOSITORY = "facebook/dinov2-small"
# Width and height: a glance, and a view of a whole 16:9 picture.
SIZES = ((168, 168), (294, 168))
MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
LOWEST_COSINE = 0.99


def read(path: str, width: int, height: int) -> Floats:
    command = ["ffmpeg", "-v", "error", "-i", path, "-frames:v", "1", "-s", f"{width}x{height}"]
    rgb = subprocess.check_output([*command, "-pix_fmt", "rgb24", "-f", "rawvideo", "-"])
    levels = np.frombuffer(rgb, np.uint8).reshape(1, height, width, 3) / 255
    picture: Floats = ((levels - MEAN) / STD).transpose(0, 3, 1, 2).astype(np.float32)
    return picture


def reference(picture: Floats) -> Floats:
    """What `dinov2.encoder` should give, from the publisher's model."""
    model = Dinov2Model.from_pretrained(REPOSITORY)
    *earlier, last = model(torch.from_numpy(picture), output_hidden_states=True).hidden_states
    summaries = [layer[:, :1] for layer in earlier[1 - dinov2.SUMMARIES :]]
    tokens: Floats = model.layernorm(torch.cat([*summaries, last], dim=1))[0].detach().numpy()
    return tokens


def main(safetensors: Path, paths: list[str]) -> None:
    graphs = {"fp32": Graph(safetensors, int8=False), "int8": Graph(safetensors)}
    sessions = {name: g.session(dinov2.encoder(g)) for name, g in graphs.items()}
    for path, size in ((path, size) for path in paths for size in SIZES):
        picture = read(path, *size)
        expected = reference(picture)
        for name, session in sessions.items():
            cosines = list(map(cosine, session.run(None, {"picture": picture})[0][0], expected))
            print(path, size, name, f"mean {np.mean(cosines):.5f}, lowest {min(cosines):.5f}")
            if name == "fp32" and min(cosines) < LOWEST_COSINE:
                sys.exit("the graph does not match the reference")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
