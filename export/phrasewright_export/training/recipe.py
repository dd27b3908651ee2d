"""Everything that decides a training run's result, apart from its data."""

import math
from typing import Literal

from pydantic import BaseModel


class Recipe(BaseModel, frozen=True):
    """The defaults are the Transformer base model of Vaswani et al. (2017)."""

    layers: int = 6  # in the encoder, and again in the decoder
    width: int = 512
    feed_forward: int = 2048
    heads: int = 8
    vocabulary: int = 32_000  # shared by both languages
    dropout: float = 0.1
    label_smoothing: float = 0.1
    max_length: int = 256  # subwords on either side

    batch_tokens: int = 25_000  # of the target, over all processes
    learning_rate: float = 7e-4  # at the end of the warm-up
    warmup: int = 4000
    decay: Literal["inverse-sqrt", "linear"] = "inverse-sqrt"
    steps: int = 100_000
    epochs: int | None = None  # whichever limit comes first
    validate_every: int = 1000
    patience: int = 10  # validations without a new best
    seed: int = 1
    guidance: float = 0.3  # the guided-alignment loss's weight, if there are links

    def total_steps(self, steps_an_epoch: int) -> int:
        return min(self.steps, self.epochs * steps_an_epoch) if self.epochs else self.steps

    def rate(self, step: int, total: int) -> float:
        """Return the learning rate for a step that is counted from 1.

        A short run spends at most a fifth of itself warming up.
        """
        warmup = max(min(self.warmup, total // 5), 1)
        if step <= warmup:
            return self.learning_rate * step / warmup
        if self.decay == "linear":
            return self.learning_rate * (total + 1 - step) / (total + 1 - warmup)
        return self.learning_rate * math.sqrt(warmup / step)


PRESETS = {
    "base": Recipe(),
    "small": Recipe(
        layers=3,
        width=256,
        feed_forward=512,
        heads=4,
        vocabulary=6000,
        batch_tokens=1100,
        learning_rate=1e-3,
        warmup=400,
        decay="linear",
        steps=3300,
        validate_every=250,
        patience=4,
    ),
    "fine-tune": Recipe(
        batch_tokens=1000, learning_rate=3e-4, warmup=100, decay="linear", epochs=3, validate_every=200, patience=3
    ),
}

# A checkpoint to start from has settled these.
ARCHITECTURE = ("layers", "width", "feed_forward", "heads", "vocabulary", "dropout")
