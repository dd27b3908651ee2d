"""A checkpoint, described without reference to its model family. The graph builders read only this."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np

from phrasewright.bundle import Planner, Shape, Tokenizer
from phrasewright.language.codes import LanguagePair
from phrasewright.search.protocol import Floats

MASKED = -1e9  # a score that softmax turns into zero

Activation = Literal["relu", "gelu", "gelu_tanh", "silu"]


@dataclass(frozen=True)
class Linear:
    matrix: Floats  # [inputs, outputs]
    bias: Floats | None = None


def side_by_side(parts: Sequence[Linear]) -> Linear:
    biases = [part.bias for part in parts if part.bias is not None]
    return Linear(np.hstack([part.matrix for part in parts]), np.hstack(biases) if biases else None)


@dataclass(frozen=True)
class Norm:
    scale: Floats
    shift: Floats | None = None  # without one, the mean is not subtracted either


@dataclass(frozen=True)
class Attention:
    norm: Norm
    query: Linear  # includes any scaling of the scores
    key: Linear
    value: Linear
    output: Linear


@dataclass(frozen=True)
class FeedForward:
    norm: Norm
    inner: Linear
    gate: Linear | None  # multiplies the activation
    output: Linear


@dataclass(frozen=True)
class Layer:
    self_attention: Attention
    cross_attention: Attention | None
    feed_forward: FeedForward


@dataclass(frozen=True)
class Stack:
    heads: int
    head_size: int
    embedding: Floats  # [vocabulary, width], scaled
    positions: Floats | None  # [positions, width], added to the embedding
    distance_bias: Floats  # [2 * reach + 1, heads], by key position minus query position, from -reach to reach
    layers: list[Layer]
    final_norm: Norm | None


@dataclass(frozen=True)
class Style:
    activation: Activation
    norm_epsilon: float
    norms_first: bool  # each block's norm is applied to its input; otherwise to the residual sum


@dataclass(frozen=True)
class Checkpoint(Style):
    digest: str  # identifies the weights wherever they were loaded from
    encoder_reads_target: bool
    encoder: Stack
    decoder: Stack
    output: Linear
    languages: list[LanguagePair]
    tokenizer: Tokenizer
    tokenizer_files: dict[str, Path]  # by name in the bundle
    config_digest: str = ""
    planner: Planner | None = None  # if it was trained with codes before each target
    source_tokens: dict[str, int] = field(default_factory=dict)  # by language, if every source begins with one

    @property
    def shape(self) -> Shape:
        stack = self.decoder
        width = stack.embedding.shape[1]
        return Shape(layers=len(stack.layers), heads=stack.heads, head_size=stack.head_size, width=width)
