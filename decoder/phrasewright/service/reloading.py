"""Reads files again when they change, and on SIGHUP. A bad one is reported."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from prometheus_client import Gauge

from phrasewright.errors import InputError

log = logging.getLogger("phrasewright")

_SECONDS = 0.5


def _state(paths: Sequence[Path]) -> list[object]:
    """Links are followed, since Kubernetes swaps a link to update a volume."""
    state: list[object] = []
    for path in paths:
        with suppress(OSError):
            for file in sorted(path.iterdir()) if path.is_dir() else [path]:
                with suppress(OSError):
                    found = file.stat()
                    state.append((file, found.st_ino, found.st_size, found.st_mtime_ns))
    return state


@dataclass
class Watched:
    name: str
    paths: Sequence[Path]
    load: Callable[[], object]  # it decides what holds if it raises


async def keep_loaded(watched: Watched, hang_up: asyncio.Event, failing: Gauge) -> None:
    """A change is read once it has stood still, so that a file that is being written is not taken for whole."""
    loaded = seen = await asyncio.to_thread(_state, watched.paths)
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(hang_up.wait(), _SECONDS)
        before, seen = seen, await asyncio.to_thread(_state, watched.paths)
        if hang_up.is_set() or before == seen != loaded:
            hang_up.clear()
            loaded = seen
            failing.labels(watched.name).set(not await asyncio.to_thread(_load, watched))


def _load(watched: Watched) -> bool:
    try:
        watched.load()
    except (InputError, OSError) as error:
        log.error("not reloaded in full", extra={"files": watched.name, "problem": str(error)})
        return False
    log.info("reloaded", extra={"files": watched.name})
    return True
