"""A file in the middle of a merge holds two versions, and several formats would read the markers as text."""

import re

from phrasewright.errors import InputError
from phrasewright.files.encoding import as_ascii

_MARKERS = (b"<<<<<<< ", b"=======", b">>>>>>> ")
_FENCE = re.compile(rb"\s*(?:```|~~~)")


def refuse_conflict_markers(data: bytes, may_be_quoted: bool = False) -> None:
    """With `may_be_quoted`, markers in a fenced block of code are an example."""
    plain = as_ascii(data)
    if _MARKERS[0] not in plain:
        return
    is_quoted = False
    found: list[int] = []
    for number, line in enumerate(plain.splitlines(), 1):
        if may_be_quoted and not found and _FENCE.match(line):
            is_quoted = not is_quoted
        elif not is_quoted and line.startswith(_MARKERS[len(found)]):
            found.append(number)
        if len(found) == len(_MARKERS):
            raise InputError(f"line {found[0]}: it has the markers of a merge conflict; resolve that first")
