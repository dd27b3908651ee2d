"""Fits the empty model's sigmoid layer: from a token's encoder state, whether its word will have no link."""

import logging
from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from phrasewright.aligner import links_from, read_attention
from phrasewright.bundle import AlignmentHeads
from phrasewright.engine.feeds import encoder_feeds
from phrasewright.search.protocol import LINK, Floats
from phrasewright_export.calibration import head_mixes
from phrasewright_export.heads import EncodedPair
from phrasewright_export.inspection import Inspection

log = logging.getLogger("phrasewright")

_PRIOR_PRECISION = 1.0
_NEWTON_STEPS = 8
_ENCODED_TOGETHER = 32


def fit_empty_layer(
    inspection: Inspection, heads: AlignmentHeads, pairs: Sequence[EncodedPair]
) -> tuple[list[float], float]:
    mix = head_mixes(heads, inspection.shape)[LINK].reshape(-1)
    linked: dict[int, set[int]] = {}
    read = tqdm(read_attention(inspection.engine, pairs), "Aligning", len(pairs), leave=False, disable=None)
    for index, attention in read:
        source, target = pairs[index]
        linked[index] = {word for word, _ in links_from(source, target, mix @ attention)}
    states, labels = [], []
    for start in range(0, len(pairs), _ENCODED_TOGETHER):
        sources = [source for source, _ in pairs[start : start + _ENCODED_TOGETHER]]
        encoded = inspection.engine.encoder.run(["states"], encoder_feeds([source.ids for source in sources]))[0]
        for offset, source in enumerate(sources):
            states.append(encoded[offset, source.words[0].start : source.words[-1].stop].copy())
            labels += [place not in linked[start + offset] for place, word in enumerate(source.words) for _ in word]
    weights = _fit_sigmoid(np.concatenate(states), np.array(labels, np.float32))
    return [round(weight, 4) for weight in weights[:-1].tolist()], round(float(weights[-1]), 4)


def _fit_sigmoid(states: Floats, labels: Floats) -> Floats:
    """Logistic regression by Newton's method; the last weight is the bias. A tenth is held out, to check it."""
    features = np.hstack([states, np.ones((len(states), 1), np.float32)])
    held_out = len(labels) // 10
    x, y = features[held_out:], labels[held_out:]
    constant = np.zeros(features.shape[1], np.float32)
    constant[-1] = np.log((y.sum() + 1) / (len(y) - y.sum() + 1))
    # A stronger prior where there are few tokens for each weight.
    prior = _PRIOR_PRECISION * max(1, 50 * len(constant) / len(y)) ** 2 * np.square(states).mean() / 0.04
    weights = constant.copy()
    for _ in range(_NEWTON_STEPS):
        p = np.exp(-np.logaddexp(0, -x @ weights))
        curvature = (x * (p * (1 - p))[:, None]).T @ x + prior * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (p - y) + prior * (weights - constant)).astype(np.float32)

    def loss(candidate: Floats) -> float:
        logits = features[:held_out] @ candidate
        return float(np.mean(np.logaddexp(0, logits) - labels[:held_out] * logits))

    log.info("The empty model's held-out log loss is %.3f, against %.3f for a constant", loss(weights), loss(constant))
    return min(weights, constant, key=loss)
