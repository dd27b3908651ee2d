"""The empty model's graph: each source token's probability of having no translation."""

import numpy as np

from phrasewright_export.calibration import Calibration
from phrasewright_export.graph import Graph


def build_empty(g: Graph, calibration: Calibration, width: int) -> None:
    g.input("ids", np.int64, ["N", "L"])
    mask = g.input("mask", np.int64, ["N", "L"])
    states = g.input("states", np.float32, ["N", "L", width])
    # Not MatMul, whose kernel, and so whose last bit, would depend on the batch's size.
    weighted = g("Mul", states, g.weight("layer", np.array(calibration.empty_weights or [0] * width, np.float32)))
    logits = g("Add", g("ReduceSum", weighted, [2], keepdims=0), calibration.empty_bias)
    g.output("empty", g("Mul", g("Sigmoid", logits), g.cast(mask, np.float32)), np.float32, ["N", "L"])
