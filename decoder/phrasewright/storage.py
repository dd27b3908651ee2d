"""What all stored files share: they appear whole or not at all, and one of a newer format is refused."""

import errno
import glob
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from phrasewright.errors import InputError, PhrasewrightError


def refuse_newer_format(place: object, found: int, known: int, error: type[PhrasewrightError] = InputError) -> None:
    if found > known:
        raise error(f"{place}: format {found} needs a newer Phrasewright; this one reads up to {known}")


@contextmanager
def naming_a_full_disk(name: object) -> Iterator[None]:
    """The system's own message for a failed write names no file."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG) or error.filename:
            raise
        raise OSError(error.errno, error.strerror, str(name)) from error


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[BinaryIO]:
    """Open a file that takes the path's place once it is complete. A caller that holds a lock may name the draft."""
    with naming_a_full_disk(path), draft_beside(path, draft) as free:
        with free.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, free)
        free.replace(path)


@contextmanager
def draft_beside(path: Path, draft: Path | None = None) -> Iterator[Path]:
    """A free name. The drafts of runs that were killed are cleared."""
    if draft is None:
        prefix = f".{path.name[:100]}."
        for stale in path.parent.glob(f"{glob.escape(prefix)}*.part"):
            owner = stale.name.removeprefix(prefix).removesuffix(".part")
            if owner.isdecimal() and not _is_running(int(owner)):
                _remove(stale)
        draft = path.with_name(f"{prefix}{os.getpid()}.part")
    try:
        _remove(draft)
        yield draft
    finally:
        _remove(draft)


def _is_running(process: int) -> bool:
    if os.name != "posix":
        return True  # on Windows, asking with a signal would end it
    try:
        os.kill(process, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
    return True


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
