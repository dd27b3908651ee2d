"""What a checkpoint needs beside its weights: alignment heads, the empty model's layer and lexicons."""

import math
from importlib import resources

import numpy as np
import safetensors.numpy
from pydantic import BaseModel

from phrasewright.bundle import AlignmentHeads, Shape
from phrasewright.search.protocol import Floats
from phrasewright_export.weights import Checkpoint

_SHIPPED = resources.files("phrasewright_export.calibrations")
_CONSTANT_EMPTY_PROBABILITY = 0.3


class Calibration(BaseModel, frozen=True):
    format_version: int = 1
    checkpoint_digest: str
    heads: AlignmentHeads
    empty_weights: list[float]
    empty_bias: float
    lexicons: dict[str, str] = {}  # a shipped file's name for each target language
    spread: str | None = None  # a shipped file with the spread of the decoder's final states

    def head_mixes(self, shape: Shape) -> Floats:
        """[2, layers, heads]: each head's share in the link and in the look-ahead attention."""
        mixes = np.zeros((2, shape.layers, shape.heads), np.float32)
        for mix, heads in zip(mixes, (self.heads.link, self.heads.ahead), strict=True):
            for layer, head, weight in heads:
                mix[layer, head] = weight
            mix /= mix.sum()
        return mixes


def shipped_calibration(checkpoint: Checkpoint) -> Calibration | None:
    for file in _SHIPPED.iterdir():
        if file.name.endswith(".json"):
            calibration = Calibration.model_validate_json(file.read_bytes())
            if calibration.checkpoint_digest == checkpoint.digest:
                return calibration
    return None


def shipped_lexicon(name: str) -> bytes:
    return (_SHIPPED / name).read_bytes()


def shipped_spread(name: str) -> Floats:
    spread: Floats = safetensors.numpy.load((_SHIPPED / name).read_bytes())["spread"].astype(np.float32)
    return spread


def guessed_calibration(checkpoint: Checkpoint) -> Calibration:
    """A constant omission price, and whole layers at the depths where t5-small aligns."""
    shape = checkpoint.shape
    low_layers = range(max(shape.layers // 3, 1))
    return Calibration(
        checkpoint_digest=checkpoint.digest,
        heads=AlignmentHeads(
            link=[(layer, head, 1.0) for layer in low_layers for head in range(shape.heads)],
            ahead=[(shape.layers // 2, head, 1.0) for head in range(shape.heads)],
        ),
        empty_weights=[0.0] * shape.width,
        empty_bias=math.log(_CONSTANT_EMPTY_PROBABILITY / (1 - _CONSTANT_EMPTY_PROBABILITY)),
    )
