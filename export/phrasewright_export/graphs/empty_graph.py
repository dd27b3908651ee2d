"""The empty model's graph: each source token's probability of having no translation."""

from dataclasses import dataclass

import numpy as np

from phrasewright.search.protocol import Floats, Ints
from phrasewright_export.families.calibration import Calibration
from phrasewright_export.families.weights import Linear, Stack, Style
from phrasewright_export.graphs.encoder_graph import Encoding
from phrasewright_export.graphs.graph import Graph
from phrasewright_export.graphs.layers import Blocks


@dataclass(frozen=True)
class EmptyEncoder(Style):
    """The paper's empty model, which has an encoder of its own."""

    rows: Ints  # of the embedding, by token id
    stack: Stack
    output: Linear


def build_empty(g: Graph, calibration: Calibration, width: int) -> None:
    """Build a sigmoid layer over the translation model's encoder states."""
    g.input("ids", np.int64, ["N", "L"])
    mask = g.input("mask", np.int64, ["N", "L"])
    states = g.input("states", np.float32, ["N", "L", width])
    _sigmoid_layer(
        g, states, mask, np.array(calibration.empty_weights or [0] * width, np.float32), calibration.empty_bias
    )


def build_empty_encoder(g: Graph, model: EmptyEncoder) -> None:
    """It is small, so it stays in float32 in every bundle."""
    ids, mask = g.input("ids", np.int64, ["N", "L"]), g.input("mask", np.int64, ["N", "L"])
    rows = g("Gather", g.weight("rows", model.rows), g("Min", ids, len(model.rows) - 1))
    states = Encoding(Blocks(g, model, "float32"), model.stack, rows, mask).states()
    assert model.output.bias is not None
    _sigmoid_layer(g, states, mask, model.output.matrix[:, 0], model.output.bias.item())


def _sigmoid_layer(g: Graph, states: str, mask: str, weights: Floats, bias: float) -> None:
    # Not MatMul, whose kernel, and so whose last bit, would depend on the batch's size.
    logits = g("Add", g("ReduceSum", g("Mul", states, g.weight("layer", weights)), [2], keepdims=0), bias)
    g.output("empty", g("Mul", g("Sigmoid", logits), g.cast(mask, np.float32)), np.float32, ["N", "L"])
