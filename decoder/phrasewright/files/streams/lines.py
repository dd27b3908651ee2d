"""Reads UTF-8 text a line at a time, so that a bad line can be named and the others go on."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from phrasewright.errors import InputError

# Room for a segment at its limit with every character escaped, and for its terms.
MAX_LINE_BYTES = 4_000_000


@dataclass(frozen=True)
class Line:
    number: int
    content: bytes
    ending: str

    def text(self) -> str:
        if len(self.content) > MAX_LINE_BYTES:
            raise InputError(f"the line is too long; the limit is {MAX_LINE_BYTES:,} bytes")
        try:
            text = self.content.decode("utf-8-sig" if self.number == 1 else "utf-8")
        except UnicodeDecodeError as error:
            byte = error.object[error.start]
            raise InputError(f"not UTF-8 at byte {error.start + 1} (0x{byte:02x}); save the file as UTF-8") from error
        if "\0" in text:
            raise InputError(f"not UTF-8 text: character {text.index(chr(0)) + 1} is NUL; save the file as UTF-8")
        return text


def open_input(path: str | None) -> BinaryIO:
    """Standard input gets a reader of its own: at exit, Python waits for the lock of `sys.stdin`'s."""
    try:
        return open(sys.stdin.fileno(), "rb", closefd=False) if path in (None, "-") else open(str(path), "rb")  # noqa: PTH123
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def read_lines(file: BinaryIO) -> Iterator[Line]:
    number = 0
    while raw := file.readline(MAX_LINE_BYTES + 2):
        number += 1
        content = raw.removesuffix(b"\n").removesuffix(b"\r")
        yield Line(number, content, "\r\n" if raw.endswith(b"\r\n") else "\n")
        while not raw.endswith(b"\n") and (raw := file.readline(MAX_LINE_BYTES)):
            pass  # the rest of an overlong line
