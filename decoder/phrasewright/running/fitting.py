"""Fits the weights of the evidence for a translation's confidence."""

from collections.abc import Sequence

import numpy as np

from phrasewright.search.protocol import Floats

CLOSE = 80  # the chrF from which a translation counts as close to a person's
LEAST_OF_EACH = 30  # translations that are close, and that are not
_RIDGE = 2.0
_STEPS = 25


def logistic_weights(rows: Floats, labels: Sequence[bool]) -> list[float]:
    """Newton's method on standardized columns. The first column is the constant."""
    mean, spread = rows.mean(axis=0), rows.std(axis=0) + 1e-6
    mean[0], spread[0] = 0, 1
    scaled, weights = (rows - mean) / spread, np.zeros(rows.shape[1])
    ridge = np.diag([1e-6, *[_RIDGE] * (len(weights) - 1)])
    for _ in range(_STEPS):
        chances = 1 / (1 + np.exp(-scaled @ weights))
        curvature = scaled.T @ (scaled * (chances * (1 - chances))[:, None]) + ridge
        weights += np.linalg.solve(curvature, scaled.T @ (np.array(labels) - chances) - ridge @ weights)
    weights /= spread
    weights[0] -= weights @ mean
    return [round(float(weight), 5) for weight in weights]
