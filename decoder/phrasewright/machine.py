"""What the machine offers, and how much of it may be used. Commands that load no model need this too."""

import os
from typing import Literal

Device = Literal["cpu", "cuda"]
Precision = Literal["int8", "float16", "float32"]

DEFAULT_MEGABYTES = 1500  # of the models that one process keeps loaded


def limit_cores(count: int | None) -> None:
    """Limit this process and its children. The limit reaches torch only if that is not yet imported."""
    if count:
        os.environ["PHRASEWRIGHT_CORES"] = os.environ["OMP_NUM_THREADS"] = str(count)


def usable_cores() -> int:
    if (limit := os.environ.get("PHRASEWRIGHT_CORES", "")).isdecimal() and int(limit):
        return int(limit)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
