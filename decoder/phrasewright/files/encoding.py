"""Turns a file's bytes into text by what the file itself declares."""

import codecs
import re

from phrasewright.errors import InputError

MARK = "\ufeff"

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def decode(data: bytes, declaration: bytes | None = None) -> tuple[str, str]:
    """Return the text, with any byte-order mark still in it, and its encoding.

    `declaration` is a pattern for its name.
    """
    marked = next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)
    declared = re.search(declaration, data, re.IGNORECASE) if declaration else None
    encoding = marked or (declared[1].decode() if declared else "UTF-8")
    try:
        return data.decode(encoding), encoding
    except LookupError as error:
        raise InputError(f"line 1: unknown encoding {encoding!r}") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"line {line}: not {encoding}; save the file as UTF-8, and declare no other") from error


def content_start(text: str) -> int:
    """Return the place after any byte-order mark. A file that is edited keeps its own."""
    return int(text.startswith(MARK))


def as_ascii(data: bytes) -> bytes:
    """Enough of a file to find ASCII in it, in any encoding that it may have."""
    return data.removeprefix(next(filter(data.startswith, _MARKS), b"")).replace(b"\0", b"")
