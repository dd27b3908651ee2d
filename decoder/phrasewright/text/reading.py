"""A caller's own rules for a segment's tags and sentences, as DeepL's API lets one give them."""

from dataclasses import dataclass
from typing import Literal

from phrasewright_client.segments import Segment


@dataclass(frozen=True)
class Reading:
    """Tag names are in lower case."""

    ignored: frozenset[str] = frozenset()  # copied with their content
    splitting: frozenset[str] = frozenset()
    non_splitting: frozenset[str] = frozenset()
    detects_outline: bool = False  # elements with no text between them are blocks
    sentences: Literal["usual", "one", "every line", "punctuation"] = "usual"


USUAL = Reading()


@dataclass(frozen=True)
class RuledSegment(Segment):
    reading: Reading = USUAL


def reading_of(segment: Segment) -> Reading:
    return segment.reading if isinstance(segment, RuledSegment) else USUAL
