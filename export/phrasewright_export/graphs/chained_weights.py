"""int8 weights for `engine/operators/products.c`, which explains the chains."""

import numpy as np
from numpy.typing import NDArray

from phrasewright.search.protocol import Floats

DEPTH = 32  # features in a block
_COLUMNS = 16  # in a panel
_LONGEST_CHAIN = 202  # rounding adds 2 at most
_TINY = 1e-20


def chained(matrix: Floats, is_rectified: bool) -> tuple[NDArray[np.uint8], Floats]:
    """Return the blocks [panels, depth, 576], and a scale for each column. The matrix's rows fill whole blocks."""
    matrix = np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % _COLUMNS)))
    columns = matrix.shape[1]
    by_chain = matrix.reshape(-1, 8, 2, 2, columns)  # block, step, chain, feature, column
    # One multiplication adds a pair's products with saturation, so each pair is bounded too.
    reach = np.maximum(np.abs(by_chain.sum(axis=3)).max(axis=(0, 1, 2)), np.abs(matrix).max(axis=0))
    longest = np.sqrt(np.square(by_chain).sum(axis=(1, 3)).max(axis=(0, 1)))
    scales = np.maximum(np.maximum(reach / 127, longest / _LONGEST_CHAIN), _TINY).astype(np.float32)
    weights = np.rint(by_chain / scales).astype(np.int8).reshape(-1, 8, 2, 2, columns // _COLUMNS, _COLUMNS)
    weights = np.ascontiguousarray(weights.transpose(4, 0, 1, 5, 2, 3))  # panel, block, step, column, chain, feature
    offset = 0 if is_rectified else 128
    starts = (-offset * weights.sum(axis=(2, 5), dtype=np.int32)).astype("<i2")
    parts = [each.view(np.uint8).reshape(*weights.shape[:2], -1) for each in (starts, weights)]
    return np.concatenate(parts, axis=2), scales
