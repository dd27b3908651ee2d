"""What is to become of one file: its bytes, its records and the texts that it sets aside. Nothing is written here."""

from collections import Counter
from dataclasses import dataclass, field

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Unit
from phrasewright.jobs.sync.plan.operations import (
    FilePlan,
    Keep,
    Operation,
    Place,
    Reason,
    Remove,
    displaced_by,
    is_adapted_in_place,
)
from phrasewright.jobs.sync.reading.authors import News, Text, digest_of
from phrasewright.jobs.sync.reading.file_pair import is_blank
from phrasewright.jobs.sync.record.digests import digest, spelling
from phrasewright.jobs.sync.record.history import with_history
from phrasewright.jobs.sync.record.records import WHOLE_FILE, Aside, FileRecords, Record
from phrasewright.jobs.sync.writing.edited import Edited
from phrasewright.jobs.sync.writing.editing import edit
from phrasewright.jobs.sync.writing.translating import PlanWork

_ASIDE_REASONS = {
    Reason.AGAIN: "retranslated",
    Reason.REPLACED: "outdated",
    Reason.STALE: "outdated",
    Reason.REVIEWED: "corrected",
    Reason.APPLIED: "corrected",
    Reason.UNFIT: "unfit",
    Reason.PRUNED: "pruned",
    Reason.RESTORED: "restored",
}


@dataclass
class Change:
    plan: FilePlan
    data: bytes | None
    records: FileRecords
    aside: list[Aside] = field(default_factory=list)
    texts: dict[str, Unit] = field(default_factory=dict)  # as read back from `data`

    def has_arrived(self, key: str, text: str) -> bool:
        """Say whether the file has this text at that key, as a person's."""
        operation = self.plan.operations[key]
        if not operation.source or not operation.record or operation.record.is_ours or key not in self.texts:
            return False
        return spelling(text, operation.source).strip() == _bare(self.texts[key])

    def is_empty(self) -> bool:
        pair = self.plan.pair
        return self.data == pair.on_disk and self.records == pair.stored and not self.aside


def prepare(work: PlanWork, run: int) -> Change:
    """Raises InputError if the change would lose a person's text."""
    plan, pair = work.plan, work.plan.pair
    if plan.whole:
        data, record = _whole_file(work)
        return Change(plan, data, with_history(FileRecords({WHOLE_FILE: [record]}), pair.stored, run, ()))
    edited = edit(plan, work.outcomes, reads_all=work.is_for_review)
    if work.is_for_review:
        work.lines = {key: unit.line for key, unit in edited.texts.items()}
    moved = {key for key, each in plan.operations.items() if isinstance(each, Remove) and each.has_moved}
    change = Change(
        plan, edited.data, with_history(_records(plan, edited), pair.stored, run, moved), texts=edited.texts
    )
    to = pair.pairing.to
    for operation in plan.operations.values():
        if text := displaced_by(operation):
            change.aside.append(aside_of(text, to, _aside_reason(text, operation)))
    if not plan.is_untouched:
        change.aside += [aside_of(text, to, "duplicate") for text in plan.hidden if not text.record.is_ours]
    for line in edited.dropped_lines:
        change.aside.append(Aside(pair.name, to, WHOLE_FILE, "layout", line, Record("", digest(line), "person")))
    if edited.data != pair.read_from:
        _guard(plan, edited, change.aside)
    return change


def aside_of(text: Text, language: str, reason: str) -> Aside:
    return Aside(text.file, language, text.key, reason, text.text, text.record)


def _aside_reason(text: Text, operation: Operation) -> str:
    if text.fault:
        return str(text.fault)
    if operation.reason is Reason.MOVED and operation.record and operation.record.source == text.record.source:
        return "corrected"  # by an edit under its former key
    return _ASIDE_REASONS.get(operation.reason, "removed")


def _bare(unit: Unit) -> str:
    return spelling(unit.existing or "", unit).strip()


def _guard(plan: FilePlan, edited: Edited, aside: list[Aside]) -> None:
    """Each text that the file had is afterwards in it, or is set aside, or was ours.

    It counts the file's own texts and not the plan's, so that it also sees what the plan has overlooked.
    """
    after = Counter(map(_bare, edited.found_texts))
    before, known = plan.pair.found_texts, [*plan.texts.values(), *plan.hidden]
    if edited.excerpt_texts is not None:
        before = edited.excerpt_texts
        known = [plan.texts[unit.key] for unit in before if unit.key in plan.texts]
    may_go = Counter(text.text for text in known if text.record.is_ours)
    may_go.update(each.text for each in aside)
    may_go.update(
        each.old.text for each in plan.operations.values() if each.reason and each.old and is_adapted_in_place(each)
    )
    for unit in before:
        text = unit.existing or ""
        if may_go[text]:
            may_go[text] -= 1
        elif after[_bare(unit)]:
            after[_bare(unit)] -= 1
        elif not is_blank(text):
            name = f"of {unit.key[:200]!r}, " if plan.pair.has_keys else ""
            raise InputError(f"line {unit.line}: the text {name}{text[:200]!r}, would be lost, so nothing is written")


def _records(plan: FilePlan, edited: Edited) -> FileRecords:
    pair = plan.pair
    records = FileRecords(outlines=[edited.outline] if edited.outline else [])
    for key, operation in plan.operations.items():
        written = edited.texts.get(key)
        if written is None:
            continue
        if isinstance(operation, (Keep, Place)):
            is_untouched = isinstance(operation, Keep) and written is pair.texts.get(key)
            target = operation.old.record.target if is_untouched and operation.old else digest_of(written)
            record = operation.record
            if (record.target, record.is_marked) != (target, not written.is_reviewed):
                record = record._replace(target=target, is_marked=not written.is_reviewed)
            records.by_key[key] = [record]
        elif present := [each for each in pair.records.by_key.get(key, ()) if not each.left_in_run]:
            records.by_key[key] = present
        elif operation.old and operation.old.is_known and operation.old.news in (News.NONE, News.CAME_BACK):
            records.by_key[key] = [operation.old.record]
    # Both entries of one key stay in such a file. Unrecorded, the hidden one would later pass for a fresh edit.
    for text in plan.hidden if plan.is_untouched else ():
        if text.key in records.by_key and text.record.source:
            records.by_key[text.key] = list(dict.fromkeys([*records.by_key[text.key], text.record]))
    return records


def _whole_file(work: PlanWork) -> tuple[bytes, Record]:
    plan = work.plan
    if plan.whole and plan.whole.record and plan.pair.target:
        return plan.pair.target.data, plan.whole.record
    data = work.document.write(work.outcomes)
    has_failed = any(isinstance(outcome, str) for outcome in work.outcomes)
    return data, Record(plan.pair.source_digest, digest(data), "failed" if has_failed else "machine")
