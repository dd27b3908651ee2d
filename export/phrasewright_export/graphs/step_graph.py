"""The decoder-step graph. Where its caches come from is left to a wrapping from `step_caches`.

R is the number of rows, S of sentences, W the most rows that a sentence has, T and L the padded target and source
lengths, H the heads and D a head's size.
"""

from typing import Protocol

import numpy as np

from phrasewright.search.protocol import Floats
from phrasewright_export.families.weights import MASKED, Attention, side_by_side
from phrasewright_export.graphs.layers import Layers
from phrasewright_export.graphs.output_layer import build_output


class Caches(Protocol):
    """Self-attention caches are numbered 2 * layer for keys and 2 * layer + 1 for values."""

    positions: str  # [R, 1]
    target_span: str  # T

    def past(self, cache: int) -> str:
        """[R, H, T, D], with anything finite from each row's own position on."""

    def remember(self, cache: int, past: str, fresh: str) -> None:
        """Take this step's entries [R, H, 1, D], which belong at each row's position."""

    def memory(self, layer: int) -> tuple[str, str]:
        """Return the source's keys [S, H, D, L] and values [S, H, L, D]."""


def build_step(layers: Layers, caches: Caches, head_mixes: Floats, spread: Floats | None) -> str:
    """Returns the final states. `head_mixes` [kinds, layers, H] weighs the heads into each kind of attention."""
    g, stack = layers.graph, layers.checkpoint.decoder
    x = layers.embed(stack, g.input("tokens", np.int64, ["R"]), g("Reshape", caches.positions, [-1]))
    self_attention = _SelfAttention(layers, caches)
    cross_attention = _CrossAttention(layers, caches, head_mixes)
    for index, layer in enumerate(stack.layers):
        assert layer.cross_attention
        x = self_attention(index, x, layer.self_attention)
        x = cross_attention(index, x, layer.cross_attention)
        x = layers.feed_forward(f"{index}.feed_forward", x, layer.feed_forward)
    states = layers.norm("final", x, stack.final_norm)
    build_output(layers, states, spread)
    g.output("attention", cross_attention.mixed(), np.float32, ["R", len(head_mixes), "L"])
    return states


class _SelfAttention:
    """The newest token is attended to apart from the past, since writing it in would copy the whole cache."""

    def __init__(self, layers: Layers, caches: Caches) -> None:
        self._layers, self._caches = layers, caches
        g, table = layers.graph, layers.checkpoint.decoder.distance_bias
        reach = len(table) // 2
        table = np.vstack([table[:reach], np.full_like(table[:1], MASKED), table[reach : reach + 1]])
        past = g("Add", g("Clip", g("Sub", g("Range", 0, caches.target_span, 1), caches.positions), -reach, 0), reach)
        # The newest token comes first. CUDA has no Pad of integers.
        offsets = g("Concat", g("Add", g("Mul", caches.positions, 0), reach + 1), past, axis=1)
        bias = g("Transpose", g("Gather", g.weight("distance_bias", table), offsets), perm=[0, 2, 1])
        self._bias = g("Unsqueeze", bias, [2])  # [R, H, 1, 1 + T]
        self._split = g("Concat", [1], g("Unsqueeze", caches.target_span, [0]), axis=0)

    def __call__(self, index: int, x: str, block: Attention) -> str:
        layers, g, shape = self._layers, self._layers.graph, self._layers.checkpoint.shape
        name = f"{index}.self"
        qkv = side_by_side([block.query, block.key, block.value])
        projected = g.cast(
            layers.linear(f"{name}.qkv", layers.block_input(name, x, block.norm), qkv), layers.cache_type
        )
        by_head = g("Reshape", projected, [-1, 3 * shape.heads, 1, shape.head_size])
        query, key, value = g.several(3, "Split", by_head, axis=1)
        keys, values = self._caches.past(2 * index), self._caches.past(2 * index + 1)
        self._caches.remember(2 * index, keys, key)
        self._caches.remember(2 * index + 1, values, value)

        newest = g("ReduceSum", g("Mul", query, key), [3])
        scores = g("Concat", newest, g("MatMul", query, g("Transpose", keys, perm=[0, 1, 3, 2])), axis=3)
        weights = g.cast(layers.attention_weights(scores, self._bias), layers.cache_type)
        on_newest, on_past = g.several(2, "Split", weights, self._split, axis=3)
        context = g("Add", g("MatMul", on_past, values), g("Mul", on_newest, value))
        return _leave(layers, name, x, context, block)


def _leave(layers: Layers, name: str, x: str, context: str, block: Attention) -> str:
    joined = layers.join_heads(context, layers.checkpoint.decoder)
    output = layers.linear(f"{name}.output", joined, block.output, may_overflow=True)
    return layers.block_output(name, x, output, block.norm)


class _CrossAttention:
    def __init__(self, layers: Layers, caches: Caches, head_mixes: Floats) -> None:
        self._layers, self._caches, self._head_mixes = layers, caches, head_mixes
        self._mixed: list[str] = []
        g, head_count = layers.graph, layers.checkpoint.shape.heads
        heads = np.arange(head_count, dtype=np.int64)
        grid = g.input("grid", np.int64, ["S", "W"])
        self._cells = g.input("cells", np.int64, ["R"])
        self._to_grid = g("Add", g("Mul", g("Unsqueeze", grid, [1]), head_count), heads[:, None])  # [S, H, W]

        width, cells = g.size(grid, 1), g("Unsqueeze", self._cells, [1])
        sentence = g("Div", cells, width)
        head_start = g("Mul", g("Add", g("Mul", sentence, head_count), heads), width)
        self._to_rows = g("Add", head_start, g("Sub", cells, g("Mul", sentence, width)))  # [R, H]

        self._span = g.size(caches.memory(0)[0], 3)
        lengths = g("Unsqueeze", g.input("lengths", np.int64, ["S"]), [1, 2, 3])
        self._bias = g("Where", g("Less", g("Range", 0, self._span, 1), lengths), 0.0, MASKED)  # [S, 1, 1, L]

    def __call__(self, index: int, x: str, block: Attention) -> str:
        layers, g = self._layers, self._layers.graph
        name = f"{index}.cross"
        projected = layers.linear(f"{name}.query", layers.block_input(name, x, block.norm), block.query)
        queries = layers.split_heads(projected, layers.checkpoint.decoder)
        context, weights = layers.attend(g("Gather", queries, self._to_grid), *self._caches.memory(index), self._bias)
        if self._head_mixes[:, index].any():
            self._mixed.append(g("MatMul", self._head_mixes[:, index], g("Reshape", weights, [0, 0, -1])))
        context = g("Gather", g("Reshape", context, [-1, layers.checkpoint.shape.head_size]), self._to_rows)
        return _leave(layers, name, x, context, block)

    def mixed(self) -> str:
        """[R, kinds, L]"""
        g = self._layers.graph
        span = g("Unsqueeze", self._span, [0])
        by_kind = g("Reshape", g("Sum", *self._mixed), g("Concat", [0, 0, -1], span, axis=0))  # [S, kinds, W, L]
        by_cell = g("Transpose", by_kind, perm=[0, 2, 1, 3])
        return g("Gather", g("Reshape", by_cell, g("Concat", [-1, len(self._head_mixes)], span, axis=0)), self._cells)
