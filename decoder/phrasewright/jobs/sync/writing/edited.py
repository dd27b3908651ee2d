"""What comes of editing a translated file, and what the two editors share."""

from dataclasses import dataclass, field

from phrasewright.files.formats.document import Document, Target, Unit
from phrasewright.jobs.sync.plan.operations import FilePlan, Place
from phrasewright.jobs.sync.reading.file_pair import FilePair
from phrasewright.jobs.sync.record.records import Outline


@dataclass
class Edited:
    data: bytes | None  # None if there is no file, and none is to be
    texts: dict[str, Unit]  # as read back from `data`
    found_texts: list[Unit]  # the same, with those whose key another has too
    outline: Outline | None = None
    dropped_lines: list[str] = field(default_factory=list)  # what people wrote between paragraphs, and is gone
    excerpt_texts: list[Unit] | None = None  # from before the edit, if `found_texts` are only an excerpt's


def target_of(plan: FilePlan, key: str) -> Target | None:
    operation = plan.operations[key]
    outcome = plan.outcomes.get(key)
    if isinstance(outcome, Target) and isinstance(operation, Place):
        return outcome
    record = operation.record or (operation.old and operation.old.record)
    if operation.text is None or not record:
        return None
    is_reviewed = not record.is_marked
    is_approved = record.is_approved and is_reviewed
    return Target(operation.text, is_reviewed, is_approved=is_approved, is_outdated=record.is_outdated)


def reread(pair: FilePair, document: Document, data: bytes) -> Document:
    return document if data == document.data else pair.read_translation(data)
