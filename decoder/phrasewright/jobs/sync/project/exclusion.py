"""One run at a time in a project, whoever starts it and wherever their cache lies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from phrasewright.jobs.sync.project.boundary import inside


@contextmanager
def alone_in(root: Path) -> Iterator[None]:
    """A second run waits. Nothing is left in the project that could be committed."""
    if sys.platform == "win32":
        with FileLock(inside(root, "phrasewright.busy")):  # there the file goes with the lock
            yield
        return
    import fcntl

    folder = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
