"""Runs an engine in a process of its own, so that its memory and start-up are its alone."""

import multiprocessing
import platform
import re
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from benchmarks.engines import Run, load
from phrasewright_client.segments import Segment


@dataclass(frozen=True)
class Timing:
    outputs: list[list[str]]  # for each call
    seconds: list[float]
    processor_seconds: float
    first_translation: float  # from before the engine's import
    peak_megabytes: float


def run_isolated(folder: Path, run: Run, calls: Sequence[Sequence[Segment]]) -> Timing:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run, folder, run, calls).result()


def _run(folder: Path, run: Run, calls: Sequence[Sequence[Segment]]) -> Timing:
    start = time.perf_counter()
    translate = load(folder, run)
    translate([Segment("This sentence is the first.")])
    first_translation = time.perf_counter() - start
    outputs, seconds, processor_start = [], [], time.process_time()
    for segments in calls:
        start = time.perf_counter()
        outputs.append(translate(segments))
        seconds.append(time.perf_counter() - start)
    return Timing(outputs, seconds, time.process_time() - processor_start, first_translation, peak_megabytes())


def peak_megabytes() -> float:
    """Not from getrusage, whose peak a process inherits from its parent."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def processor() -> str:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    flags = [flag for flag in ("avx2", "avx512_vnni", "avx_vnni") if flag in info.split()]
    return f"{name[1] if name else platform.machine()}, {multiprocessing.cpu_count()} cores, {' '.join(flags)}"
