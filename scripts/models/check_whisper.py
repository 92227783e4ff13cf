"""Checks the sound graph against the reference Whisper in transformers, stage by stage.

Usage: check_whisper.py MODEL.safetensors SOUND...   (any files that ffmpeg reads)
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

import whisper
from graph import Floats, Graph, cosine

REPOSITORY = "openai/whisper-tiny"
SECONDS = 2
LOWEST_COSINE = 0.99


def read(path: str) -> Floats:
    command = ["ffmpeg", "-v", "error", "-i", path, "-ac", "1", "-ar", str(whisper.RATE)]
    command += ["-af", "apad", "-t", str(SECONDS), "-f", "f32le", "-"]
    return np.frombuffer(subprocess.check_output(command), np.float32)[None]


def reference(samples: Floats) -> Floats:
    """What `whisper.encode` should give, from the publisher's spectrogram and encoder."""
    extractor = WhisperFeatureExtractor(chunk_length=SECONDS)
    mel = extractor(samples[0], sampling_rate=whisper.RATE, return_tensors="pt").input_features
    # barkline's one departure: the peak is set to a fixed level, and less is kept below it.
    mel = (mel - mel.max()).clamp(min=-whisper.DEPTH / 4) + 5 / 4

    encoder = WhisperModel.from_pretrained(REPOSITORY).encoder
    tokens = encoder.config.max_source_positions = mel.shape[-1] // 2
    places = encoder.embed_positions.weight[:tokens]
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(places)
    first, *later = encoder(mel, output_hidden_states=True).hidden_states
    stages: Floats = torch.cat([first - places, *later[: whisper.LAYERS]]).detach().numpy()
    return stages


def ours(safetensors: Path, samples: Floats, int8: bool) -> Floats:
    g = Graph(safetensors, int8=int8, prefix=whisper.PREFIX)
    tokens = whisper.encode(g, whisper.decades(g, whisper.mel_power(g, "samples")))
    shape: list[int | str] = [1 + whisper.LAYERS, "tokens", whisper.WIDTH]
    model = g.model("check", {"samples": [1, "length"]}, {"tokens": (tokens, shape)})
    stages: Floats = g.session(model).run(None, {"samples": samples})[0]
    return stages


def main(safetensors: Path, sounds: list[str]) -> None:
    for sound in sounds:
        samples = read(sound)
        expected = reference(samples)
        for name, int8 in (("fp32", False), ("int8", True)):
            cosines = list(map(cosine, ours(safetensors, samples, int8), expected))
            print(sound, name, *(f"{value:.5f}" for value in cosines))
            if not int8 and min(cosines) < LOWEST_COSINE:
                sys.exit("the graph does not match the reference")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
