"""Measures how the decoder's final states spread while it translates, which gives `output_layer` its first pass."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from phrasewright.alignment.aligner import encode_source
from phrasewright.search.protocol import Floats, Ints
from phrasewright.text.read.words import word_tokens
from phrasewright_export.calibrating.inspection import Inspection, inspect
from phrasewright_export.families.weights import Checkpoint
from phrasewright_export.graphs.output_layer import gains_from_first_pass

log = logging.getLogger("phrasewright")

_MOST_TARGETS = 8  # each language needs sentences of its own
_SENTENCES, _HELD_OUT, _BATCH = 400, 64, 64  # for each language
_LEAST_STATES_PER_FEATURE = 8
_LEAST_AGREEMENT = 0.995


def learn_spread(checkpoint: Checkpoint, source: str, texts: Sequence[str], scratch: Path) -> list[float]:
    """Return a Cholesky factor's lower triangle, row by row.

    It is empty where a first pass would not pay, or would err.
    """
    targets, width = [pair.target for pair in checkpoint.languages], checkpoint.shape.width
    is_covered = len({pair.source for pair in checkpoint.languages}) == 1 and len(targets) <= _MOST_TARGETS
    held_out, learned_on = texts[:_HELD_OUT], texts[_HELD_OUT:][:_SENTENCES]
    is_enough = len(targets) * sum(len(word_tokens(text)) for text in learned_on) >= _LEAST_STATES_PER_FEATURE * width
    if not (gains_from_first_pass(checkpoint) and is_covered and is_enough):
        return []
    log.info("Learning the output layer's first pass")
    with inspect(checkpoint, source, targets[0], scratch) as inspection:
        states = _decode(inspection, source, targets, learned_on)[0].astype(np.float64)
    moment = states.T @ states / len(states)
    # A layer norm leaves one direction without any spread.
    factor = np.linalg.cholesky(moment + np.diag(1e-4 * moment.diagonal() + 1e-12))
    spread = [float(f"{value:.4g}") for value in factor[np.tril_indices(width)]]
    with inspect(checkpoint, source, targets[0], scratch, spread) as inspection:
        agreement = _agreement(checkpoint, *_decode(inspection, source, targets, held_out))
    if agreement < _LEAST_AGREEMENT:
        log.info("It finds only %.1f%% of the best tokens, so the whole output layer is kept", 100 * agreement)
        return []
    return spread


def _agreement(checkpoint: Checkpoint, states: Floats, chosen: Ints) -> float:
    layer = checkpoint.output
    blocks = np.array_split(states, len(states) // 256 + 1)
    best = [(block @ layer.matrix + (0 if layer.bias is None else layer.bias)).argmax(axis=1) for block in blocks]
    return float(np.mean(np.concatenate(best) == chosen))


def _decode(inspection: Inspection, source: str, targets: list[str], texts: Sequence[str]) -> tuple[Floats, Ints]:
    """Return each step's final state, and the token that it chose."""
    inspection.engine.step = tape = _Tape(inspection.engine.step)
    texts = sorted(texts, key=len)
    for target in targets:
        direction = inspection.directions.get(source, target)
        sources = [encode_source(word_tokens(text), direction) for text in texts]
        for start in range(0, len(sources), _BATCH):
            inspection.translate_greedily(sources[start : start + _BATCH], direction)
    return np.concatenate(tape.states), np.concatenate(tape.chosen)


class _Tape:
    """Stands in for the step graph's session, and keeps what passes."""

    def __init__(self, session: Any) -> None:
        self._session = session
        self.states: list[Floats] = []
        self.chosen: list[Ints] = []

    def run(self, names: list[str], feeds: dict[str, Any]) -> list[Any]:
        outputs: list[Any] = self._session.run([*names, "states"], feeds)
        self.states.append(outputs.pop())
        self.chosen.append(outputs[names.index("top_tokens")][:, 0])
        return outputs
