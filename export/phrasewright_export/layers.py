"""Transformer layers as ONNX nodes, in each precision. Activations are [rows, features] and float32 between layers."""

import math

import numpy as np
from numpy.typing import NDArray

from phrasewright.bundle import Precision
from phrasewright.search.protocol import Floats
from phrasewright_export.graph import Graph
from phrasewright_export.weights import Checkpoint, FeedForward

MASKED = -1e9
_TINY = 1e-20  # keeps an all-zero row from being divided by zero


def quantize(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    """int8 weights and one scale for each column.

    Without VNNI, x86 adds two neighbouring products in 16 bits, with saturation. Keeping each such pair of weights
    within 128 rules that out, and costs less precision than 7-bit weights would.
    """
    pairs = np.pad(matrix, ((0, len(matrix) % 2), (0, 0))).reshape(-1, 2, matrix.shape[1])
    reach = np.maximum(np.abs(pairs.sum(axis=1)).max(axis=0), np.abs(matrix).max(axis=0))
    scales = np.maximum(reach / 127, _TINY).astype(np.float32)
    return np.rint(matrix / scales).astype(np.int8), scales


class Layers:
    def __init__(self, graph: Graph, checkpoint: Checkpoint, precision: Precision) -> None:
        self.graph = graph
        self.checkpoint = checkpoint
        self.precision = precision
        self.cache_type = np.float16 if precision == "float16" else np.float32

    def embed(self, ids: str) -> str:
        g = self.graph
        table = self.checkpoint.embedding.astype(np.float32 if self.precision == "float32" else np.float16)
        return g.cast(g("Gather", g.weight("embedding", table), ids), np.float32)

    def norm(self, name: str, x: str, scale: Floats) -> str:
        g = self.graph
        weight = g.weight(f"{name}.norm", scale)
        return g("SimplifiedLayerNormalization", x, weight, axis=-1, epsilon=self.checkpoint.norm_epsilon)

    def linear(self, name: str, x: str, matrix: Floats, *, may_overflow: bool = False) -> str:
        """`may_overflow` marks products that exceed float16's range in T5; they stay in float32."""
        g = self.graph
        if self.precision == "int8":
            return g("Mul", *self.int8_product(name, x, matrix))
        if self.precision == "float16" and not may_overflow:
            return g.cast(g("MatMul", g.cast(x, np.float16), g.weight(name, matrix.astype(np.float16))), np.float32)
        return g("MatMul", x, g.weight(name, matrix))

    def split_heads(self, x: str) -> str:
        """[rows, n * head_size] to [rows * n, head_size], from which one Gather can both select and transpose."""
        return self.graph("Reshape", self.graph.cast(x, self.cache_type), [-1, self.checkpoint.shape.head_size])

    def join_heads(self, x: str) -> str:
        shape = self.checkpoint.shape
        return self.graph.cast(self.graph("Reshape", x, [-1, shape.heads * shape.head_size]), np.float32)

    def attend(self, queries: str, keys: str, values: str, bias: str) -> tuple[str, str]:
        """Queries [B, H, Q, D], keys [B, H, D, K] and values [B, H, K, D] give the context and the weights."""
        g = self.graph
        weights = self.attention_weights(g("MatMul", queries, keys), bias)
        return g("MatMul", g.cast(weights, self.cache_type), values), weights

    def attention_weights(self, scores: str, bias: str) -> str:
        g = self.graph
        return g("Softmax", g("Add", g.cast(scores, np.float32), bias), axis=-1)

    def feed_forward(self, name: str, x: str, block: FeedForward) -> str:
        g = self.graph
        normed = self.norm(name, x, block.norm)
        relu = self.checkpoint.activation == "relu"
        if self.precision == "int8" and relu and block.gate is None:
            # A row's scale passes through ReLU, and quantizing to unsigned bytes is the ReLU.
            inner, inner_scale = self.int8_product(f"{name}.inner", normed, block.inner)
            output, scale = self.int8_product(f"{name}.output", inner, block.output, rectify=True)
            return g("Add", x, g("Mul", output, g("Mul", scale, inner_scale)))
        inner = self.linear(f"{name}.inner", normed, block.inner)
        inner = g("Relu", inner) if relu else self._gelu(inner)
        if block.gate is not None:
            inner = g("Mul", inner, self.linear(f"{name}.gate", normed, block.gate))
        return g("Add", x, self.linear(f"{name}.output", inner, block.output, may_overflow=True))

    def _gelu(self, x: str) -> str:
        g = self.graph
        cubic = g("Add", x, g("Mul", g("Mul", g("Mul", x, x), x), 0.044715))
        return g("Mul", g("Mul", x, 0.5), g("Add", g("Tanh", g("Mul", cubic, math.sqrt(2 / math.pi))), 1.0))

    def int8_product(self, name: str, x: str, matrix: Floats, *, rectify: bool = False) -> tuple[str, str]:
        """The product, and the factor [rows, 1] that it still lacks.

        Each row has its own scale, so that no row's result depends on the others in its batch.
        """
        g = self.graph
        peak = g("ReduceMax", x if rectify else g("Abs", x), axes=[1], keepdims=0)
        scale = g("Div", g("Max", peak, _TINY), 255.0 if rectify else 127.0)
        zero = np.array(0 if rectify else 128, np.uint8)
        quantized = g("QuantizeLinear", x, scale, g("Expand", zero, g("Shape", scale)), axis=0)
        weights, column_scales = quantize(matrix)
        operands = (quantized, g.weight(name, weights), 1.0, g.weight(f"{name}.scales", column_scales), zero)
        return g("MatMulIntegerToFloat", *operands, domain="com.microsoft"), g("Unsqueeze", scale, [1])
