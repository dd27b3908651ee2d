"""Writes results to standard output, or to a file that appears only once it is complete."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from phrasewright.errors import InputError


@contextmanager
def open_output(name: str | None) -> Iterator[BinaryIO]:
    if name is None or name == "-":
        yield sys.stdout.buffer
        return
    if Path(name).exists() and not Path(name).is_file():  # a device or a pipe cannot be replaced
        with _create(Path(name), name) as file:
            yield file
        return
    path = Path(name).resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with _create(draft, name) as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def refuse_to_replace(name: str | None, inputs: Iterable[str | Path | None]) -> None:
    if (
        name
        and Path(name).is_file()
        and any(each and Path(each).exists() and Path(name).samefile(each) for each in inputs)
    ):
        raise InputError(f"{name}: the output would overwrite the input")


def _create(path: Path, name: str) -> BinaryIO:
    try:
        return path.open("wb")
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from error
