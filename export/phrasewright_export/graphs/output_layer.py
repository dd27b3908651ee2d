"""The step graph's output layer: the best next tokens, and the scores of the wanted ones.

In full, it is 40% of a step's arithmetic. Given the spread of the decoder's states, a low-rank first pass picks each
row's candidates from the whole vocabulary, and only those are scored exactly.
"""

import numpy as np

from phrasewright.search.protocol import Floats
from phrasewright_export.families.weights import Checkpoint, Linear
from phrasewright_export.graphs.layers import Layers

_RANK = 224
_CANDIDATES = 64  # at least the widest beam and its spare tokens
# The first pass favours a token by this many standard errors of its own approximation.
_BENEFIT_OF_DOUBT = 4.0
_LEAST_BIAS = -20.0  # a forbidden token's would leave no precision for the others


def gains_from_first_pass(checkpoint: Checkpoint) -> bool:
    width, vocabulary = checkpoint.output.matrix.shape
    return bool(width >= 2 * _RANK and vocabulary >= 16 * width)


def build_output(layers: Layers, x: str, spread: Floats | None) -> None:
    g = layers.graph
    wanted, top = g.input("wanted", np.int64, ["R", "wanted_count"]), g.input("top", np.int64, [1])
    if spread is None:
        scores = g("LogSoftmax", _from_state(layers, "output", x, layers.checkpoint.output), axis=-1)
        top_scores, top_tokens = g.several(2, "TopK", scores, top)
        wanted_scores = g("GatherElements", scores, wanted, axis=1)
    else:
        candidates = _first_pass(layers, x, spread)
        logits = _exact_logits(layers, x, candidates)
        # The other tokens hold about 1% of the probability, which is left out of the sum.
        total = g("Sub", g("ReduceMax", logits, axes=[1]), g("ReduceMax", g("LogSoftmax", logits), axes=[1]))
        top_scores, ranks = g.several(2, "TopK", g("Sub", logits, total), top)
        top_tokens = g("GatherElements", candidates, ranks, axis=1)
        wanted_scores = g("Min", g("Sub", _exact_logits(layers, x, wanted), total), 0.0)
    g.output("top_tokens", top_tokens, np.int64, ["R", "top_count"])
    g.output("top_scores", top_scores, np.float32, ["R", "top_count"])
    g.output("wanted_scores", wanted_scores, np.float32, ["R", "wanted_count"])


def _from_state(layers: Layers, name: str, x: str, layer: Linear) -> str:
    """A few of T5's features are huge and meet tiny weights. Fine-tuning grows them until int8 loses all the others.

    So each is scaled by the size of its weights.
    """
    if layers.precision != "int8":
        return layers.linear(name, x, layer)
    sizes = np.sqrt(np.square(layer.matrix).mean(axis=1)) + np.float32(1e-12)
    balanced = layers.graph("Mul", x, layers.graph.weight(f"{name}.balance", sizes))
    return layers.linear(name, balanced, Linear(layer.matrix / sizes[:, None], layer.bias))


def _low_rank_factors(checkpoint: Checkpoint, spread: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the two factors with the least error in logits, and each token's standard error.

    The states' second moment is proportional to spread @ spread.T. T5's final norm fixes its scale.
    """
    norm, output = checkpoint.decoder.final_norm, checkpoint.output.matrix
    if norm and norm.shift is None:
        spread = spread / np.sqrt(np.square(spread / norm.scale[:, None]).sum(axis=1).mean())
    # Adding one number to every logit changes nothing, so no rank is spent on their mean.
    whitened = spread.T @ (output - output.mean(axis=1, keepdims=True))
    energies, directions = np.linalg.eigh((whitened @ whitened.T).astype(np.float64))
    # Each factor takes half of a direction's scale, which keeps both within int8's range.
    basis, balance = directions[:, 1 - _RANK :], energies[1 - _RANK :] ** 0.25
    down = np.linalg.solve(spread.T.astype(np.float64), basis) * balance
    up = (basis / balance).T.astype(np.float32) @ whitened
    errors = np.linalg.norm(directions[:, : 1 - _RANK].T.astype(np.float32) @ whitened, axis=0)
    return down.astype(np.float32), up, errors


def _first_pass(layers: Layers, x: str, spread: Floats) -> str:
    """[R, candidates] token ids."""
    g = layers.graph
    down, up, errors = _low_rank_factors(layers.checkpoint, spread)
    # One constant feature carries the benefit of the doubt through the same product.
    bonus = _BENEFIT_OF_DOUBT * (errors - errors.mean())
    if (bias := layers.checkpoint.output.bias) is not None:
        bonus = bonus + np.maximum(bias - np.median(bias), _LEAST_BIAS)
    constant = float(np.abs(bonus).max() / np.abs(up).max(axis=0).mean())
    reduced = g("Pad", _from_state(layers, "output.down", x, Linear(down)), [0, 0, 0, 1], constant)
    up = np.vstack([up, bonus / np.float32(constant)])
    return layers.best_products("output.up", reduced, up, _CANDIDATES)


def _exact_logits(layers: Layers, x: str, tokens: str) -> str:
    table = layers.graph.weight("output.rows", layers.checkpoint.output.matrix.T.astype(np.float16))
    g, bias, products = layers.graph, layers.checkpoint.output.bias, layers.chosen_products(x, table, tokens)
    return products if bias is None else g("Add", products, g("Gather", g.weight("output.bias", bias), tokens))
