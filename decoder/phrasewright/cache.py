"""Where what is built on first use is kept, and the lock that lets one process build it."""

import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

log = logging.getLogger("phrasewright")


def cache_folder() -> Path:
    return Path(os.environ.get("PHRASEWRIGHT_CACHE") or platformdirs.user_cache_dir("phrasewright"))


def build_once(destination: Path, build: Callable[[], None], is_whole: Callable[[], bool] = lambda: True) -> None:
    """`build` makes `destination` from a draft beside it, whose name is a dot, its own name and a dot, and more."""
    if destination.exists() and is_whole():
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(f"{destination}.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        log.info("Waiting for another process that is building %s", destination.name)
        lock.acquire()
    try:
        if destination.exists() and not is_whole():
            log.info("%s is damaged or cannot be verified, so it is built again", destination)
            shutil.rmtree(destination)
        if not destination.exists():
            for interrupted in destination.parent.glob(f".{destination.name}.*"):
                shutil.rmtree(interrupted)
            build()
    finally:
        lock.release()
