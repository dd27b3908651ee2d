"""What the lock knows of a text, and of a file."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

WHOLE_FILE = "*"  # the key of what is recorded for all of a file

# "unknown" is text that is marked for review and that we cannot show to be ours. "failed" is the source, standing in.
Author = Literal["person", "machine", "unknown", "failed"]

_EXPLANATIONS = {
    "unfit": "it would break or mislead beside the new source",
    "removed": "its string has left the source",
    "outdated": "its source has changed",
    "pruned": "the source has no such key",
    "duplicate": "its key stood twice",
    "copy": "it only repeats the source",
    "stub": "a tool wrote it as a placeholder",
    "guess": "a tool took it from another string",
    "layout": "it stood between paragraphs, where the source has changed",
}


class Record(NamedTuple):
    source: str  # the digest of the source that the text translates
    target: str  # the digest of the text
    author: Author
    confidence: float | None = None
    source_text: str | None = None  # an older lock may lack it
    is_marked: bool = False  # for review, in its file
    is_approved: bool = False  # its state in the file is one that only people give
    is_outdated: bool = False  # a run has reported that its source changed
    is_broken: bool = False  # a person's edit that the checks refuse, so that to undo it loses nothing
    reviewed_at: float = 0  # when the reviewer decided on it, if it came from the review page
    is_draft: bool = False  # a language model wrote it
    is_searched: bool = False  # a model with no confidence wrote it
    is_format_1: bool = False  # it awaits its migration, which needs the file
    left_in_run: int = 0  # for an earlier state: the number of the run that replaced it
    has_moved: bool = False  # for an earlier state: its text went on to another key

    @property
    def is_ours(self) -> bool:
        return self.author in ("machine", "failed")

    @property
    def is_by_a_model(self) -> bool:
        """A copy has no confidence, and a guess has 0."""
        return self.author == "machine" and (bool(self.confidence) or self.is_draft or self.is_searched)

    @property
    def state(self) -> tuple[str, str]:
        return self.source, self.target


class Aside(NamedTuple):
    """A text that left its file."""

    file: str
    language: str
    key: str
    reason: str
    text: str
    record: Record

    @property
    def explanation(self) -> str:
        return f"{self.reason}: {_EXPLANATIONS[self.reason]}" if self.reason in _EXPLANATIONS else self.reason


class Outline(NamedTuple):
    """A source with no keys, as it was once seen: its paragraphs' keys, and digests of what lies between them."""

    source: str
    items: tuple[str, ...]
    left_in_run: int = 0


@dataclass(frozen=True)
class FileRecords:
    """A key has several records after a merge or a killed run. The one whose text the file has is the true one."""

    by_key: dict[str, list[Record]] = field(default_factory=dict)
    outlines: list[Outline] = field(default_factory=list)
    earlier: dict[str, list[Record]] = field(default_factory=dict)  # states that git may bring back

    def without(self, other: "FileRecords") -> "FileRecords":
        outlines = [each for each in self.outlines if each not in other.outlines]
        return FileRecords(_differing(self.by_key, other.by_key), outlines, _differing(self.earlier, other.earlier))

    def joined(self, other: "FileRecords") -> "FileRecords":
        by_key = _joined(self.by_key, other.by_key)
        return FileRecords(by_key, self.outlines + other.outlines, _joined(self.earlier, other.earlier))


def _differing(first: dict[str, list[Record]], second: dict[str, list[Record]]) -> dict[str, list[Record]]:
    return {key: records for key, records in first.items() if records != second.get(key)}


def _joined(first: dict[str, list[Record]], second: dict[str, list[Record]]) -> dict[str, list[Record]]:
    both = dict(first)
    for key, records in second.items():
        if records != both.get(key):
            both[key] = both.get(key, []) + records
    return both
