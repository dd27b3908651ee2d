"""A plan for a file has one operation for each string. `--dry-run` prints it, and the executor carries it out."""

from dataclasses import dataclass, field
from enum import StrEnum

from phrasewright.files.formats.document import Outcome, Unit
from phrasewright.files.links import Relinker
from phrasewright.jobs.sync.reading.authors import Text
from phrasewright.jobs.sync.reading.file_pair import FilePair
from phrasewright.jobs.sync.record.records import Record


class Reason(StrEnum):
    """Why an operation is done. The value is the word that reports use."""

    NONE = ""
    # A text stays.
    ADOPTED = "adopted"
    EDITED = "edited"
    APPROVED = "approved"
    CONFLICT = "conflict"
    OUTDATED = "outdated"
    FAILED = "failed"
    # A text that exists is put in its place.
    COPIED = "copied"
    MOVED = "moved"
    RETURNED = "returned"
    RESTORED = "restored"
    REVIEWED = "reviewed"
    APPLIED = "applied"
    ADAPTED = "adapted"
    # A translation is needed.
    MISSING = "missing"
    STALE = "stale"
    BROKEN = "broken"
    UNFIT = "unfit"
    REPLACED = "replaced"
    AGAIN = "again"
    # A text goes.
    REMOVED = "removed"
    PRUNED = "pruned"


@dataclass(slots=True)
class Keep:
    """The text stays, and gets this record. A translator's own paragraph has no source."""

    source: Unit | None
    old: Text
    record: Record
    reason: Reason = Reason.NONE
    detail: str = ""

    @property
    def text(self) -> str:
        return self.old.text


@dataclass(slots=True)
class Place:
    """The new text is written."""

    source: Unit
    old: Text | None
    new: Text
    record: Record
    reason: Reason = Reason.NONE
    detail: str = ""

    @property
    def text(self) -> str:
        return self.new.text

    @property
    def is_optional(self) -> bool:
        """A value that is no text, and that the target lacks, is added only along with something else."""
        return self.old is None and self.source.is_constant


@dataclass(slots=True)
class Translate:
    """A translation is asked for. Once that has come or failed, another operation takes this one's place."""

    source: Unit
    old: Text | None
    reason: Reason
    detail: str = ""
    must_go: bool = False  # the old text is wrong now, so it goes even if no translation comes
    lacks_a_term: bool = False  # so no memory may give the old text back
    record = None
    text = None


@dataclass(slots=True)
class Remove:
    source: Unit | None
    old: Text
    reason: Reason = Reason.NONE
    detail: str = ""
    has_moved: bool = False  # to another key
    record = None
    text = None


@dataclass(slots=True)
class Leave:
    """Nothing is written, and the lock keeps what it has."""

    source: Unit | None
    old: Text | None = None
    reason: Reason = Reason.NONE
    detail: str = ""
    record = None

    @property
    def text(self) -> str | None:
        return self.old.text if self.old else None


# Each has its string's `source`, the `old` text that the file has, and the `text` that it is to have, if that is known.
Operation = Keep | Place | Translate | Remove | Leave


def is_outdated(operation: Operation) -> bool:
    return operation.record is not None and operation.record.is_outdated


def standing_text(operation: Operation) -> Text | None:
    """Return the translation that a string has before anything is translated or decided."""
    if isinstance(operation, Place):
        return operation.new
    # The text at its key may be a copy of the source, or another string's that is about to move.
    is_missing = operation.reason is Reason.MISSING or operation.old is None or operation.old.fault
    return None if is_missing else operation.old


def is_adapted_in_place(operation: Operation) -> bool:
    """Say whether a text keeps its place and all of its words, and only has other variables or tags."""
    if not isinstance(operation, Place) or operation.reason is not Reason.ADAPTED or operation.old is None:
        return False
    return (operation.new.file, operation.new.key) == (operation.old.file, operation.old.key)


def displaced_by(operation: Operation) -> Text | None:
    """Return the text that leaves its place, if it is to be set aside. Only our own is not."""
    old = operation.old
    if isinstance(operation, (Keep, Leave)) or old is None or old.record.is_ours or not old.text.strip():
        return None
    return None if is_adapted_in_place(operation) else old


@dataclass
class WholeFile:
    """What happens to a file that is one text, such as a Word document. With no record, it is translated."""

    record: Record | None
    reason: Reason = Reason.NONE
    detail: str = ""


@dataclass
class FilePlan:
    pair: FilePair
    texts: dict[str, Text] = field(default_factory=dict)
    hidden: list[Text] = field(default_factory=list)  # they leave the file, since another entry has their key
    gaps: set[str] = field(default_factory=set)  # the keys that people have left untranslated on purpose
    vanished: list[str] = field(default_factory=list)  # the keys whose text by a person is gone from the file
    operations: dict[str, Operation] = field(default_factory=dict)  # by key
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # of the translations that were asked for
    whole: WholeFile | None = None
    predecessor: str = ""  # the name under which the lock has it, if it or its source has moved
    gives_up_predecessor: bool = False  # that file is deleted once this one is written
    is_upkeep: bool = False  # nothing is translated
    is_untouched: bool = False  # its file keeps every byte
    relinker: Relinker | None = None
