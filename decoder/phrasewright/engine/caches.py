"""The embedded CPU engine's caches, which change in place between steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from phrasewright.bundle import Shape
from phrasewright.engine.feeds import Feeds, source_span, target_span
from phrasewright.search.protocol import Ints, StepRequest


class TokenPool:
    """Self-attention keys and values, stored once for each token fed in.

    A row is a list of pool entries (its ancestry), so reordering the beam moves indices and no cache.
    """

    def __init__(self, shape: Shape, dtype: DTypeLike) -> None:
        self._shape = shape
        self._entries = np.zeros((2 * shape.layers, 64, shape.heads * shape.head_size), dtype)
        self._ancestry = np.zeros((1, 1), np.int64)  # [R, T]; entry 0 stays zero and pads it
        self._free: Ints = np.arange(1, self._entries.shape[1], dtype=np.int64)

    def feeds(self, request: StepRequest) -> Feeds:
        ancestry = np.zeros((len(request.tokens), target_span(request)), np.int64)
        running = request.positions > 0
        shared = min(ancestry.shape[1], self._ancestry.shape[1])
        ancestry[running, :shared] = self._ancestry[request.parents[running], :shared]
        self._ancestry = ancestry
        pools = self._entries.reshape(len(self._entries), -1, self._shape.head_size)
        return {"ancestry": ancestry} | {f"pool.{index}": pool for index, pool in enumerate(pools)}

    def append(self, request: StepRequest, fresh: NDArray[Any]) -> None:
        """Store this step's keys and values, [2 * layers, R, heads * head_size]."""
        rows = len(request.tokens)
        if len(self._free) < rows:
            self._reclaim(rows)
        taken, self._free = self._free[:rows], self._free[rows:]
        self._entries[:, taken] = fresh
        self._ancestry[np.arange(rows), request.positions] = taken

    def _reclaim(self, rows: int) -> None:
        live = np.union1d(self._ancestry, [0])
        kinds, capacity, size = self._entries.shape
        if capacity < len(live) + 4 * rows:
            grown = np.zeros((kinds, 2 * (len(live) + 4 * rows), size), self._entries.dtype)
            grown[:, :capacity] = self._entries
            self._entries = grown
        self._free = np.setdiff1d(np.arange(self._entries.shape[1], dtype=np.int64), live, assume_unique=True)


class SourceMemory:
    """Cross-attention keys and values, one slot for each sentence. The slots in use are always the first ones."""

    def __init__(self, shape: Shape, dtype: DTypeLike) -> None:
        self._keys = np.zeros((shape.layers, 0, shape.heads, shape.head_size, 0), dtype)
        self._values = np.zeros((shape.layers, 0, shape.heads, 0, shape.head_size), dtype)
        self.slots: list[int] = []  # by sentence
        self.lengths: list[int] = []  # by slot

    def keep(self, kept: Sequence[int]) -> None:
        self.slots = [self.slots[index] for index in kept]
        holes = sorted(set(range(len(kept))) - set(self.slots))
        for sentence, slot in enumerate(self.slots):
            if slot >= len(kept):
                hole = self.slots[sentence] = holes.pop()
                self._keys[:, hole], self._values[:, hole] = self._keys[:, slot], self._values[:, slot]
                self.lengths[hole] = self.lengths[slot]
        del self.lengths[len(kept) :]

    def add(self, lengths: Sequence[int], keys: NDArray[Any], values: NDArray[Any]) -> None:
        first = len(self.slots)
        self.slots += range(first, first + len(lengths))
        self.lengths += lengths
        if first == 0:
            self._keys, self._values = keys, values
            return
        if len(self.slots) > self._keys.shape[1] or source_span(self.lengths) != self._keys.shape[4]:
            self._resize(first)
        span = keys.shape[4]
        self._keys[:, first : len(self.slots), :, :, :span] = keys
        self._values[:, first : len(self.slots), :, :span] = values

    def feeds(self) -> Feeds:
        used = len(self.slots)
        return {f"memory_keys.{layer}": keys[:used] for layer, keys in enumerate(self._keys)} | {
            f"memory_values.{layer}": values[:used] for layer, values in enumerate(self._values)
        }

    def _resize(self, used: int) -> None:
        layers, _, heads, head_size, old_span = self._keys.shape
        capacity, span = len(self.slots) + 4, source_span(self.lengths)
        keys = np.zeros((layers, capacity, heads, head_size, span), self._keys.dtype)
        values = np.zeros((layers, capacity, heads, span, head_size), self._keys.dtype)
        shared = min(span, old_span)
        keys[:, :used, :, :, :shared] = self._keys[:, :used, :, :, :shared]
        values[:, :used, :, :shared] = self._values[:, :used, :, :shared]
        self._keys, self._values = keys, values
