"""The encoder and the step once more, with the operators of `engine/operators` and the portable graphs' weights.

Nothing is padded: a row of the encoder is one token, and attention follows lists of places in a pool.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from phrasewright.search.protocol import Floats
from phrasewright_export.families.weights import Attention, Checkpoint, Stack, side_by_side
from phrasewright_export.graphs.chained_weights import DEPTH, chained
from phrasewright_export.graphs.graph import NATIVE_DOMAIN, Dims
from phrasewright_export.graphs.layers import Layers
from phrasewright_export.graphs.output_layer import build_output


def suits_native_operators(checkpoint: Checkpoint) -> bool:
    stacks = checkpoint.encoder, checkpoint.decoder
    return checkpoint.shape.width % 16 == 0 and all(stack.head_size in range(16, 257, 16) for stack in stacks)


class NativeLayers(Layers):
    def quantize_rows(self, x: str, rectify: bool) -> tuple[str, str]:
        operator = "QuantizeRectified" if rectify else "QuantizeSigned"
        quantized, scale = self.graph.several(2, operator, x, domain=NATIVE_DOMAIN)
        return quantized, scale

    def row_factor(self, scale: str) -> str:
        return scale

    def best_columns(self, values: str, columns: int, count: int) -> str:
        return self.graph("BestColumns", values, columns, count, domain=NATIVE_DOMAIN)

    def chosen_products(self, x: str, table: str, tokens: str) -> str:
        return self.graph("ChosenProducts", x, table, tokens, domain=NATIVE_DOMAIN)

    def pack(self, x: str, stack: Stack, first_part: int = 0) -> str:
        return self.graph("Pack", x, stack.heads * stack.head_size, first_part, domain=NATIVE_DOMAIN)

    def project(self, name: str, x: str, block: Attention) -> str:
        qkv = side_by_side([block.query, block.key, block.value])
        return self.linear(f"{name}.qkv", self.block_input(name, x, block.norm), qkv)

    def attend_lists(
        self, name: str, x: str, block: Attention, operands: list[str | int], bias: Floats, mixes: Floats | None = None
    ) -> tuple[str, str]:
        """Return the block's output and the mixed weights.

        `operands` are Attend's, from the queries to the positions.
        """
        mixes = bias[:0] if mixes is None else mixes
        context, mixed = self.graph.several(2, "Attend", *operands, bias, mixes, domain=NATIVE_DOMAIN)
        return self.block_output(name, x, self.linear(f"{name}.output", context, block.output), block.norm), mixed


class ChainedLayers(NativeLayers):
    """With our own products, for processors on which they beat ONNX Runtime's."""

    def int8_linear(self, name: str, x: str, matrix: Floats, rectify: bool = False) -> str:
        if len(matrix) % DEPTH:
            return super().int8_linear(name, self.graph("Relu", x) if rectify else x, matrix)
        operands = self._operands(name, matrix, rectify)
        return self.graph("ChainedProduct", x, *operands, int(rectify), matrix.shape[1], domain=NATIVE_DOMAIN)

    def int8_through_relu(self, name: str, x: str, first: Floats, second: Floats) -> str:
        return self.int8_linear(f"{name}.output", self.int8_linear(f"{name}.inner", x, first), second, rectify=True)

    def best_products(self, name: str, x: str, matrix: Floats, count: int) -> str:
        if len(matrix) % DEPTH:
            return super().best_products(name, x, matrix, count)
        operands = self._operands(name, matrix, False)
        return self.graph("BestChainedProducts", x, *operands, matrix.shape[1], count, domain=NATIVE_DOMAIN)

    def _operands(self, name: str, matrix: Floats, rectify: bool) -> list[str]:
        blocks, scales = chained(matrix, rectify)
        parts: dict[str, NDArray[Any]] = {f"{name}.blocks": blocks, f"{name}.block_scales": scales}
        return [self.graph.weight(own, array, "chained.bin") for own, array in parts.items()]


def _pool_dims(stack: Stack, caches: int, places: str) -> Dims:
    return [caches, places, stack.heads * stack.head_size // 2]


def build_native_encoder(layers: NativeLayers) -> None:
    g, stack, decoder = layers.graph, layers.checkpoint.encoder, layers.checkpoint.decoder
    ids, sentences, positions = (g.input(name, np.int64, ["tokens"]) for name in ("ids", "sentences", "positions"))
    lists = g.input("lists", np.int64, ["N", "L"])
    x = layers.embed(stack, ids, positions)
    for index, layer in enumerate(stack.layers):
        projected = layers.project(f"{index}.self", x, layer.self_attention)
        pool = layers.pack(projected, stack, 1)
        operands: list[str | int] = [projected, pool, 0, pool, lists, sentences, positions]
        x, _ = layers.attend_lists(f"{index}.self", x, layer.self_attention, operands, stack.distance_bias)
        x = layers.feed_forward(f"{index}.feed_forward", x, layer.feed_forward)
    states = layers.norm("final", x, stack.final_norm)
    g.output("states", states, np.float32, ["tokens", layers.checkpoint.shape.width])
    crossing = [layer.cross_attention for layer in decoder.layers if layer.cross_attention]
    for kind, parts in {"keys": [each.key for each in crossing], "values": [each.value for each in crossing]}.items():
        memory = layers.pack(layers.linear(f"memory.{kind}", states, side_by_side(parts)), decoder)
        g.output(f"memory_{kind}", memory, np.uint32, _pool_dims(decoder, len(crossing), "tokens"))


def build_native_step(layers: NativeLayers, head_mixes: Floats, spread: Floats | None) -> None:
    g, stack, caches = layers.graph, layers.checkpoint.decoder, 2 * layers.checkpoint.shape.layers
    tokens, sentences, positions = (g.input(name, np.int64, ["R"]) for name in ("tokens", "sentences", "positions"))
    source, target = (
        g.input(f"{side}_pool", np.uint32, _pool_dims(stack, caches, side)) for side in ("source", "target")
    )
    by_sentence = g.input("source_lists", np.int64, ["S", "L"]), sentences, positions
    by_row = g.input("target_lists", np.int64, ["R", "T"]), g("Range", 0, g.size(tokens, 0), 1), positions
    x, fresh, mixed = layers.embed(stack, tokens, positions), list[str](), list[str]()
    no_bias = np.zeros((1, stack.heads), np.float32)
    for index, layer in enumerate(stack.layers):
        projected = layers.project(f"{index}.self", x, layer.self_attention)
        fresh.append(layers.pack(projected, stack, 1))
        operands: list[str | int] = [projected, target, 2 * index, fresh[-1], *by_row]
        x, _ = layers.attend_lists(f"{index}.self", x, layer.self_attention, operands, stack.distance_bias)

        name, block, mixes = f"{index}.cross", layer.cross_attention, head_mixes[:, index]
        assert block
        queries = layers.linear(f"{name}.query", layers.block_input(name, x, block.norm), block.query)
        operands = [queries, source, 2 * index, source, *by_sentence]
        x, weights = layers.attend_lists(name, x, block, operands, no_bias, mixes if mixes.any() else None)
        mixed += [weights] if mixes.any() else []
        x = layers.feed_forward(f"{index}.feed_forward", x, layer.feed_forward)
    build_output(layers, layers.norm("final", x, stack.final_norm), spread)
    g.output("attention", g("Sum", *mixed), np.float32, ["R", len(head_mixes), "L"])
    g.output("fresh", g("Concat", *fresh, axis=0), np.uint32, _pool_dims(stack, caches, "R"))
