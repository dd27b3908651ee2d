"""The graph inputs that every engine derives from a step request in the same way."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phrasewright.bundle import Manifest
from phrasewright.search.protocol import Ints, StepRequest

Feeds = dict[str, NDArray[Any]]

STEP_OUTPUTS = ["top_tokens", "top_scores", "wanted_scores", "attention"]

# With these paddings the kernels add numbers in the same order whatever else is in the batch. That matters in int8,
# where rounding turns a difference in the last bit into another translation.
_SOURCE_MULTIPLE = 8
_TARGET_MULTIPLE = 4
_WANTED_MULTIPLE = 4
_MIN_GRID_WIDTH = 2


def source_span(lengths: Sequence[int]) -> int:
    return -(-max(lengths) // _SOURCE_MULTIPLE) * _SOURCE_MULTIPLE


def target_span(request: StepRequest) -> int:
    return (int(request.positions.max()) // _TARGET_MULTIPLE + 1) * _TARGET_MULTIPLE


def encoder_feeds(sources: Sequence[Sequence[int]]) -> Feeds:
    ids = np.zeros((len(sources), source_span([len(source) for source in sources])), np.int64)
    mask = np.zeros_like(ids)
    for index, source in enumerate(sources):
        ids[index, : len(source)] = source
        mask[index, : len(source)] = 1
    return {"ids": ids, "mask": mask}


def no_joining_memory(manifest: Manifest) -> Feeds:
    """Return what the stateful step takes for the encoder's outputs when no sentence joins."""
    shape, dtype = manifest.shape, manifest.cache_type
    return {
        "memory_keys": np.zeros((shape.layers, 0, shape.heads, shape.head_size, 1), dtype),
        "memory_values": np.zeros((shape.layers, 0, shape.heads, 1, shape.head_size), dtype),
    }


def row_feeds(request: StepRequest, slots: Ints, lengths: Sequence[int]) -> Feeds:
    """`slots` [S] says where each sentence's encoder memory lies, and `lengths` what each slot holds.

    Cross-attention runs on a grid of slots by rows, so that a sentence's rows share one copy of its memory.
    """
    counts = request.row_counts
    width = max(int(counts.max()), _MIN_GRID_WIDTH)
    rows = np.arange(len(request.tokens), dtype=np.int64)
    cells = rows + np.repeat(slots * width - (counts.cumsum() - counts), counts)
    grid = np.zeros(len(slots) * width, np.int64)
    grid[cells] = rows
    return {
        "tokens": request.tokens,
        "positions": request.positions,
        "wanted": np.pad(request.wanted, ((0, 0), (0, -request.wanted.shape[1] % _WANTED_MULTIPLE))),
        "top": np.array([request.top], np.int64),
        "grid": grid.reshape(-1, width),
        "cells": cells,
        "lengths": np.array(lengths, np.int64),
    }


class StatefulFeeds:
    """Inputs of the step graph that carries its caches as state, apart from that state and the joining memory."""

    def __init__(self) -> None:
        self._lengths: list[int] = []

    def advance(self, request: StepRequest) -> Feeds:
        self._lengths = [self._lengths[index] for index in request.kept] + [len(ids) for ids in request.joining]
        return row_feeds(request, np.arange(len(self._lengths), dtype=np.int64), self._lengths) | {
            "kept": np.array(request.kept, np.int64),
            "parents": np.where(request.positions > 0, request.parents, 0),
            "spans": np.array([source_span(self._lengths), target_span(request)], np.int64),
        }
