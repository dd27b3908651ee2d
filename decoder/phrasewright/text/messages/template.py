"""What a syntax makes of a message: stretches to translate, each as a whole, and the syntax between them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phrasewright.text.codes import Code
from phrasewright.text.edits import Span

Part = Span | Code  # a span is text


@dataclass(frozen=True)
class Branch:
    parts: Sequence[Part]
    is_in_selector: bool = False
    is_in_plural: bool = False


class Written(NamedTuple):
    text: str
    source: Span | None = None


@dataclass
class Template:
    pieces: list[Written | Branch] = field(default_factory=list)
    has_other_forms: bool = False  # than the source has


def cut(span: Span, codes: Sequence[Code]) -> Iterator[Part]:
    """Cut a stretch of the message into text and codes."""
    position, end = span
    for index in range(bisect_left(codes, position, key=lambda code: code.start), len(codes)):
        code = codes[index]
        if code.end > end:
            break
        if position < code.start:
            yield position, code.start
        yield code
        position = code.end
    if position < end:
        yield position, end
