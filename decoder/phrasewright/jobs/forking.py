"""Runs one function on several items, in a forked process for each core."""

import multiprocessing
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

from phrasewright.machine import usable_cores

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_PROCESSES = 8
_inherited: list[Callable[[Any], Any]] = []  # so that the function and all that it holds need no pickling


def side_by_side(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Return the function's result for each item. Where a fork is not safe, they run one after the other."""
    # One more than the cores, so that three items on two cores end together.
    count = min(len(items), usable_cores() + 1, _MOST_PROCESSES)
    if count < 2 or usable_cores() < 2 or sys.platform != "linux" or threading.active_count() > 1:
        return [function(item) for item in items]
    with ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _inherited.append, (function,)) as pool:
        return list(pool.map(_call, items))


def _call(item: object) -> Any:
    return _inherited[-1](item)
