"""A checkpoint, described without reference to its model family. The graph builders read only this."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from phrasewright.bundle import LanguagePair, Shape, Tokenizer
from phrasewright.search.protocol import Floats

# Every matrix is [inputs, outputs].


@dataclass(frozen=True)
class Attention:
    norm: Floats
    query: Floats
    key: Floats
    value: Floats
    output: Floats


@dataclass(frozen=True)
class FeedForward:
    norm: Floats
    inner: Floats
    gate: Floats | None  # multiplies the activation
    output: Floats


@dataclass(frozen=True)
class Layer:
    self_attention: Attention
    cross_attention: Attention | None
    feed_forward: FeedForward


@dataclass(frozen=True)
class Stack:
    layers: list[Layer]
    final_norm: Floats
    distance_bias: Floats  # [2 * reach + 1, heads], by key position minus query position, from -reach to reach


@dataclass(frozen=True)
class Checkpoint:
    digest: str  # identifies the weights wherever they were loaded from
    shape: Shape
    activation: Literal["relu", "gelu_tanh"]
    norm_epsilon: float
    embedding: Floats  # [vocabulary, width]
    output: Floats  # [width, vocabulary]
    encoder: Stack
    decoder: Stack
    languages: list[LanguagePair]
    tokenizer: Tokenizer
    tokenizer_files: dict[str, Path]  # by name in the bundle
