"""Transformer layers as ONNX nodes, in each precision. Activations are [rows, features] and float32 between layers."""

import math

import numpy as np
from numpy.typing import NDArray

from phrasewright.machine import Precision
from phrasewright.search.protocol import Floats
from phrasewright_export.families.weights import Checkpoint, FeedForward, Linear, Norm, Stack, Style
from phrasewright_export.graphs.graph import Graph

BLOCK = 16  # columns; see `best_columns`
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


def _zero_point(rectify: bool) -> NDArray[np.uint8]:
    return np.array(0 if rectify else 128, np.uint8)


class Blocks:
    def __init__(self, graph: Graph, style: Style, precision: Precision) -> None:
        self.graph = graph
        self.style = style
        self.precision = precision
        self.cache_type = np.float16 if precision == "float16" else np.float32

    def embed(self, stack: Stack, ids: str, places: str) -> str:
        g = self.graph
        table = stack.embedding.astype(np.float32 if self.precision == "float32" else np.float16)
        x = g.cast(g("Gather", g.weight("embedding", table), ids), np.float32)
        if stack.positions is None:
            return x
        # Text is split well below the table's length, so running past it need not be exact, only safe.
        places = g("Min", places, len(stack.positions) - 1)
        return g("Add", x, g("Gather", g.weight("position_table", stack.positions), places))

    def norm(self, name: str, x: str, norm: Norm | None) -> str:
        if norm is None:
            return x
        g, epsilon = self.graph, self.style.norm_epsilon
        scale = g.weight(f"{name}.norm", norm.scale)
        if norm.shift is None:
            return g("SimplifiedLayerNormalization", x, scale, axis=-1, epsilon=epsilon)
        return g("LayerNormalization", x, scale, g.weight(f"{name}.shift", norm.shift), axis=-1, epsilon=epsilon)

    def block_input(self, name: str, x: str, norm: Norm) -> str:
        return self.norm(name, x, norm) if self.style.norms_first else x

    def block_output(self, name: str, x: str, branch: str, norm: Norm) -> str:
        total = self.graph("Add", x, branch)
        return total if self.style.norms_first else self.norm(name, total, norm)

    def linear(self, name: str, x: str, layer: Linear, *, may_overflow: bool = False) -> str:
        """`may_overflow` marks products that exceed float16's range in T5; they stay in float32."""
        g = self.graph
        if self.precision == "int8":
            product = self.int8_linear(name, x, layer.matrix)
        elif self.precision == "float16" and not may_overflow:
            matrix = g.weight(name, layer.matrix.astype(np.float16))
            product = g.cast(g("MatMul", g.cast(x, np.float16), matrix), np.float32)
        else:
            product = g("MatMul", x, g.weight(name, layer.matrix))
        return product if layer.bias is None else g("Add", product, g.weight(f"{name}.bias", layer.bias))

    def split_heads(self, x: str, stack: Stack) -> str:
        """[rows, n * head_size] to [rows * n, head_size], from which one Gather can both select and transpose."""
        return self.graph("Reshape", self.graph.cast(x, self.cache_type), [-1, stack.head_size])

    def join_heads(self, x: str, stack: Stack) -> str:
        return self.graph.cast(self.graph("Reshape", x, [-1, stack.heads * stack.head_size]), np.float32)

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
        entering = self.block_input(name, x, block.norm)
        is_plain_relu = self.style.activation == "relu" and block.gate is None and block.inner.bias is None
        if self.precision == "int8" and is_plain_relu:
            output = self.int8_through_relu(name, entering, block.inner.matrix, block.output.matrix)
            return self.block_output(name, x, output, block.norm)
        inner = self._activate(self.linear(f"{name}.inner", entering, block.inner))
        if block.gate is not None:
            inner = g("Mul", inner, self.linear(f"{name}.gate", entering, block.gate))
        output = self.linear(f"{name}.output", inner, block.output, may_overflow=True)
        return self.block_output(name, x, output, block.norm)

    def _activate(self, x: str) -> str:
        g, activation = self.graph, self.style.activation
        if activation == "relu":
            return g("Relu", x)
        if activation == "silu":
            return g("Mul", x, g("Sigmoid", x))
        if activation == "gelu":
            curve = g("Erf", g("Div", x, math.sqrt(2)))
        else:
            cubic = g("Add", x, g("Mul", g("Mul", g("Mul", x, x), x), 0.044715))
            curve = g("Tanh", g("Mul", cubic, math.sqrt(2 / math.pi)))
        return g("Mul", g("Mul", x, 0.5), g("Add", curve, 1.0))

    def int8_linear(self, name: str, x: str, matrix: Floats) -> str:
        return self.graph("Mul", *self.int8_product(name, x, matrix))

    def int8_through_relu(self, name: str, x: str, first: Floats, second: Floats) -> str:
        """A row's scale passes through ReLU, and quantizing to unsigned bytes is the ReLU."""
        inner, inner_scale = self.int8_product(f"{name}.inner", x, first)
        output, scale = self.int8_product(f"{name}.output", inner, second, rectify=True)
        return self.graph("Mul", output, self.graph("Mul", scale, inner_scale))

    def best_products(self, name: str, x: str, matrix: Floats, count: int) -> str:
        """[rows, count] columns, in any order."""
        size = matrix.shape[1]
        rough, _ = self.int8_product(name, x, np.pad(matrix, ((0, 0), (0, -size % BLOCK))))
        return self.best_columns(rough, size, count)

    def int8_product(self, name: str, x: str, matrix: Floats, *, rectify: bool = False) -> tuple[str, str]:
        """Return the product, and the factor [rows, 1] that it still lacks.

        Each row has its own scale, so that no row's result depends on the others in its batch.
        """
        g, zero = self.graph, _zero_point(rectify)
        quantized, scale = self.quantize_rows(x, rectify)
        weights, column_scales = quantize(matrix)
        operands = (quantized, g.weight(name, weights), 1.0, g.weight(f"{name}.scales", column_scales), zero)
        return g("MatMulIntegerToFloat", *operands, domain="com.microsoft"), self.row_factor(scale)

    # `native_graphs` has one operator for each of the methods below.

    def quantize_rows(self, x: str, rectify: bool) -> tuple[str, str]:
        g = self.graph
        peak = g("ReduceMax", x if rectify else g("Abs", x), axes=[1], keepdims=0)
        scale = g("Div", g("Max", peak, _TINY), 255.0 if rectify else 127.0)
        return g("QuantizeLinear", x, scale, g("Expand", _zero_point(rectify), g("Shape", scale)), axis=0), scale

    def row_factor(self, scale: str) -> str:
        return self.graph("Unsqueeze", scale, [1])

    def best_columns(self, values: str, columns: int, count: int) -> str:
        """`values` fills whole blocks. The best lie in the blocks with the best maxima, so TopK sees only those."""
        g, blocks = self.graph, -(-columns // BLOCK)
        maxima = g("ReduceMax", g("Reshape", values, [-1, BLOCK, blocks]), axes=[1], keepdims=0)
        _, best_blocks = g.several(2, "TopK", maxima, [count])
        members = g("Reshape", g("Add", g("Unsqueeze", best_blocks, [2]), np.arange(BLOCK) * blocks), [0, -1])
        _, best = g.several(2, "TopK", g("GatherElements", values, members, axis=1), [count], sorted=0)
        return g("Min", g("GatherElements", members, best, axis=1), columns - 1)

    def chosen_products(self, x: str, table: str, tokens: str) -> str:
        g = self.graph
        rows = g.cast(g("Gather", table, tokens), np.float32)  # [R, tokens, width]
        return g("Squeeze", g("MatMul", g("Unsqueeze", x, [1]), g("Transpose", rows, perm=[0, 2, 1])), [1])


class Layers(Blocks):
    """The blocks of one checkpoint."""

    def __init__(self, graph: Graph, checkpoint: Checkpoint, precision: Precision) -> None:
        super().__init__(graph, checkpoint, precision)
        self.checkpoint = checkpoint
