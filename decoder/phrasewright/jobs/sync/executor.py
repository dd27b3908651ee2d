"""The one place where `sync` writes, and the guard that stands before it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phrasewright.errors import InputError, placed
from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.registry import read_file
from phrasewright.files.output import open_output
from phrasewright.jobs.checks.findings import Report
from phrasewright.jobs.sync.authors import Text, digests_of
from phrasewright.jobs.sync.editing import Edited, edit
from phrasewright.jobs.sync.lock import WHOLE_FILE, Aside, FileRecords, Lock, Record, digest
from phrasewright.jobs.sync.operations import FilePlan, Operation
from phrasewright.jobs.sync.translating import PlanWork, whole_file
from phrasewright.jobs.sync.wording import spelling

# Text that was set aside for one of these reasons comes back by itself, when its source does.
RETURNING = ("removed", "pruned", "unfit", "outdated")

_ASIDE_REASONS = {"again": "retranslated", "replaced": "outdated", "stale": "outdated", "reviewed": "corrected"}


@dataclass
class Change:
    """What is to become of one file."""

    plan: FilePlan
    data: bytes | None
    records: FileRecords
    aside: dict[Text, Aside] = field(default_factory=dict)
    arrived: set[tuple[str, str]] = field(default_factory=set)  # the keys and texts of people's that it has


def prepare(work: PlanWork) -> Change:
    plan, pair = work.plan, work.plan.pair
    if not pair.has_keys and not pair.has_paragraphs:
        return _change_of_whole_file(work)
    edited = edit(plan, work.outcomes)
    change = Change(plan, edited.data, _records(plan, edited))
    for operation in plan.operations.values():
        if text := operation.displaced:
            change.aside[text] = aside_of(text, pair.pairing.to, _aside_reason(operation))
        is_a_persons = operation.record is not None and not operation.record.is_ours
        if is_a_persons and operation.key in edited.texts:
            change.arrived.add((operation.key, _bare(edited.texts[operation.key])))
    for line in edited.dropped_lines:
        text = Text(pair.name, WHOLE_FILE, line, Record("", digest(line), "person"))
        change.aside[text] = aside_of(text, pair.pairing.to, "layout")
    _guard(plan, edited, change)
    return change


def aside_of(text: Text, language: str, reason: str) -> Aside:
    return Aside(text.file, language, text.key, reason, text.text, text.record)


def _aside_reason(operation: Operation) -> str:
    if operation.old and operation.old.fault:
        return operation.old.fault
    if operation.reason in ("unfit", "pruned", "restored"):
        return operation.reason
    return _ASIDE_REASONS.get(operation.reason, "removed")


def _bare(unit: Unit) -> str:
    return spelling(unit.existing or "", unit).strip()


def _guard(plan: FilePlan, edited: Edited, change: Change) -> None:
    """Every text that is not ours is afterwards in the file or set aside."""
    if edited.texts is plan.pair.texts:
        return
    after = Counter(map(_bare, edited.texts.values()))
    for key, text in plan.texts.items():
        before = _bare(plan.pair.texts[key])
        if text.record.is_ours or text in change.aside or not before:
            continue
        if not after[before]:
            name = plan.pair.label(key)
            raise InputError(
                f"line {text.line}: the text of {name!r}, {text.text[:200]!r}, would be lost, so nothing is written"
            )
        after[before] -= 1


def _records(plan: FilePlan, edited: Edited) -> FileRecords:
    pair = plan.pair
    records = FileRecords(outlines=[edited.outline] if edited.outline else [])
    for key, operation in plan.operations.items():
        written = edited.texts.get(key)
        if written is None:
            continue
        if operation.record and operation.action in ("keep", "place"):
            is_untouched = written is pair.texts.get(key) and operation.action == "keep" and operation.old
            target = operation.old.record.target if operation.old and is_untouched else digests_of(written)[0]
            records.by_key[key] = [operation.record._replace(target=target, is_marked=not written.is_reviewed)]
        elif key in pair.records.by_key:
            records.by_key[key] = pair.records.by_key[key]
        elif operation.old and operation.old.is_known and not operation.old.news:
            records.by_key[key] = [operation.old.record]
    # A file that was only absent may come back, and its authors with it.
    return records if pair.target else records.joined(pair.stored)


def _change_of_whole_file(work: PlanWork) -> Change:
    plan = work.plan
    if translated := whole_file(work):
        data, record = translated
        return Change(plan, data, FileRecords({WHOLE_FILE: [record._replace(target=digest(data))]}))
    kept = plan.operations[WHOLE_FILE].record
    assert plan.pair.target and kept
    return Change(plan, plan.pair.target.data, FileRecords({WHOLE_FILE: [kept]}))


class Executor:
    def __init__(self, root: Path, lock: Lock, report: Report) -> None:
        self._root = root
        self._lock = lock
        self._report = report

    def carry_out(self, changes: Sequence[Change], language: str) -> list[Change]:
        """Those that were written. The lock first has both the old and the new, so that a kill loses nothing."""
        before = dict(self._lock.files)
        aside_before = set(self._lock.aside)
        for change in changes:
            pair = change.plan.pair
            self._lock.files[pair.name, language] = pair.stored.joined(change.records)
            self._lock.aside.update(change.aside.values())
        if any(change.data != change.plan.pair.on_disk for change in changes):
            self._lock.save()

        done = []
        for change in changes:
            name = change.plan.pair.name, language
            try:
                with placed(change.plan.pair.name):
                    self._write(change)
            except (InputError, OSError) as error:
                self._report.fail(str(error))
                self._lock.files[name] = before.get(name, FileRecords())
                self._lock.aside -= set(change.aside.values()) - aside_before
            else:
                self._lock.files[name] = change.records
                self._lock.files.pop((change.plan.predecessor, language), None)
                done.append(change)
        self._forget_what_arrived(done, language)
        return done

    def _write(self, change: Change) -> None:
        pair = change.plan.pair
        if change.data is None or change.data == pair.on_disk:
            return
        if (read_file(pair.path) if pair.path.exists() else None) != pair.on_disk:
            raise InputError("it was changed during the run, and is left as it is")
        pair.path.parent.mkdir(parents=True, exist_ok=True)
        with open_output(pair.path) as output:
            output.write(change.data)
        if change.plan.gives_up_predecessor:
            self._delete(change.plan.predecessor, pair.read_from)

    def _delete(self, name: str, as_read: bytes | None) -> None:
        if read_file(self._root / name) != as_read:
            raise InputError(f"{name} was changed during the run, and is left as it is")
        (self._root / name).unlink()

    def remove_file(self, name: str, language: str, data: bytes, texts: Sequence[Text]) -> list[Aside]:
        """For a translation whose source is gone."""
        aside = [aside_of(text, language, "removed") for text in texts if not text.record.is_ours]
        self._lock.aside.update(aside)
        self._lock.save()
        self._delete(name, data)
        del self._lock.files[name, language]
        return aside

    def _forget_what_arrived(self, done: Sequence[Change], language: str) -> None:
        """A text that moved was set aside on its way, in case its new file could not be written."""
        arrived = set()
        for change in done:
            for key, operation in change.plan.operations.items():
                text = operation.new if operation.action == "place" else operation.old
                if text and operation.source and (key, spelling(text.text, operation.source).strip()) in change.arrived:
                    arrived.add((text.file, language, text.key, text.text.strip()))
        self._lock.aside = {
            each for each in self._lock.aside if (each.file, each.language, each.key, each.text.strip()) not in arrived
        }
