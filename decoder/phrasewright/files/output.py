"""Writes results to standard output, or to a file that appears only once it is complete.

No run destroys an input or another of its outputs, or reads what it writes. That is checked before the work.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from phrasewright.errors import InputError
from phrasewright.storage import draft_beside, naming_a_full_disk, replacing

Name = str | Path | None


@contextmanager
def open_output(name: Name) -> Iterator[BinaryIO]:
    is_standard = name is None or name == "-"
    with naming_a_full_disk("standard output" if is_standard else name):
        if name is None or is_standard:
            yield sys.stdout.buffer
        else:
            with _open_file(name) as file:
                yield file


@contextmanager
def _open_file(name: str | Path) -> Iterator[BinaryIO]:
    # Renaming would get round the file's own protection.
    if Path(name).is_file() and not Path(name).stat().st_mode & 0o222:
        raise InputError(f"cannot write {name}: it is read-only")
    # A device or a pipe cannot be replaced.
    is_special = Path(name).exists() and not Path(name).is_file()
    with ExitStack() as stack:
        try:
            file = (
                stack.enter_context(Path(name).open("wb")) if is_special else stack.enter_context(replacing(real(name)))
            )
        except OSError as error:
            raise InputError(f"cannot write {name}: {error.strerror}") from error
        yield file
        try:
            stack.close()
        except PermissionError as error:
            raise InputError(f"cannot replace {name}: {error.strerror}; is it open in another program?") from error


@contextmanager
def drafted_folder(destination: Path) -> Iterator[tuple[Path, Path]]:
    """The name of a folder to make, which takes the destination's place at the end, and a scratch folder."""
    with draft_beside(real(destination)) as scratch:
        scratch.mkdir(parents=True)
        yield scratch / "bundle", scratch
        (scratch / "bundle").replace(real(destination))


def real(name: str | Path) -> Path:
    return Path(os.path.realpath(name))


def check_outputs(outputs: Iterable[Name], inputs: Iterable[Name]) -> None:
    """For files to write. An input may be a folder, all of whose files are read."""
    read, written = [Path(each) for each in inputs if each and each != "-"], list[Path]()
    for name in (Path(each) for each in outputs if each and each != "-"):
        if name.is_dir() or not real(name).parent.is_dir():
            raise InputError(
                f"cannot write {name}: {'it is a folder' if name.is_dir() else 'its folder does not exist'}"
            )
        if name.exists() and not name.is_file():
            continue
        if any(_is_same(name, each) for each in read):
            raise InputError(f"{name}: the output would overwrite the input")
        if folder := next((each for each in read if real(name).is_relative_to(real(each))), None):
            raise InputError(f"{name}: the output would lie in {folder}, which is read")
        if any(_is_same(name, each) for each in written):
            raise InputError(f"{name}: two outputs would be this one file")
        written.append(name)


def check_new_folder(destination: Path, inputs: Iterable[Name] = ()) -> None:
    path = real(destination)
    if path.is_symlink() or (path.exists() and (not path.is_dir() or any(path.iterdir()))):
        raise InputError(f"{destination} exists already; choose a new or empty folder")
    if path == real(Path.cwd()) or os.path.ismount(path):
        raise InputError(f"{destination} is in use and cannot be replaced; name a new folder in it")
    if not (existing := next(each for each in path.parents if each.exists())).is_dir() or not os.access(
        existing, os.W_OK
    ):
        raise InputError(f"cannot write {destination}: {existing} is no folder that may be written to")
    if folder := next(
        (each for each in inputs if each and Path(each).is_dir() and path.is_relative_to(real(each))), None
    ):
        raise InputError(f"{destination}: the output would lie in {folder}, which is read")


def _is_same(first: Path, second: Path) -> bool:
    return real(first) == real(second) or (first.exists() and second.exists() and first.samefile(second))
