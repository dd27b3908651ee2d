"""A plan for a file has one operation for each string. `--dry-run` prints it, and the executor carries it out."""

from dataclasses import dataclass, field
from typing import Literal

from phrasewright.files.formats.document import Outcome, Unit
from phrasewright.files.links import Relinker
from phrasewright.jobs.sync.authors import Text
from phrasewright.jobs.sync.lock import Record
from phrasewright.jobs.sync.pair import FilePair

Action = Literal[
    "keep",  # the text stays, with `record`
    "place",  # `new` is written
    "translate",  # the model's text is written
    "remove",
    "leave",  # nothing is written, and the lock keeps what it has
]


@dataclass
class Operation:
    action: Action
    key: str
    reason: str = ""  # one word, as the report has it. Empty where there is nothing to say.
    detail: str = ""
    source: Unit | None = None
    old: Text | None = None  # what the file has. Unless it is ours, it is set aside when it goes.
    new: Text | None = None
    record: Record | None = None  # of the text that is kept or placed
    must_go: bool = False  # `old` is wrong now, so it goes even if no translation comes
    is_redone: bool = False  # for a term that it lacks, so no memory may give it back
    outcome: Outcome = None  # the model's or the memory's

    @property
    def text(self) -> str | None:
        """What the file is to have, as far as that is known without the model."""
        if self.action == "place" and self.new:
            return self.new.text
        if self.action in ("keep", "leave") and self.old:
            return self.old.text
        return None

    @property
    def is_optional(self) -> bool:
        """A value that is no text, and that the target lacks, is added only along with something else."""
        return self.action == "place" and self.old is None and self.source is not None and self.source.is_constant

    @property
    def displaced(self) -> Text | None:
        """The text that leaves its place, if it is to be set aside."""
        if self.old is None or self.old.record.is_ours or not self.old.text.strip():
            return None
        return None if self.action in ("keep", "leave") else self.old

    @property
    def is_outdated(self) -> bool:
        return self.record is not None and self.record.is_outdated


@dataclass
class FilePlan:
    pair: FilePair
    texts: dict[str, Text]
    operations: dict[str, Operation] = field(default_factory=dict)  # by key
    predecessor: str = ""  # the name under which the lock has it, if it or its source has moved
    gives_up_predecessor: bool = False  # that file is deleted once this one is written
    relinker: Relinker | None = None

    def add(self, operation: Operation) -> None:
        self.operations[operation.key] = operation
