"""The one place where `sync` writes."""

from collections.abc import Sequence
from pathlib import Path

from phrasewright.errors import InputError, in_words, placed
from phrasewright.files.formats.registry import read_file
from phrasewright.files.frameworks.registry import FRAMEWORKS
from phrasewright.files.output import open_output
from phrasewright.jobs.checks.findings import Report
from phrasewright.jobs.sync.plan.operations import Place
from phrasewright.jobs.sync.project.boundary import inside
from phrasewright.jobs.sync.project.targets import Pairing
from phrasewright.jobs.sync.reading.authors import Text
from phrasewright.jobs.sync.record.lock import Lock
from phrasewright.jobs.sync.record.records import Aside, FileRecords
from phrasewright.jobs.sync.writing.changes import Change, aside_of


class Executor:
    def __init__(self, root: Path, lock: Lock, report: Report) -> None:
        self._root = root
        self._lock = lock
        self._report = report

    def carry_out(self, changes: Sequence[Change], language: str) -> list[Change]:
        """Write the changes, and return those that were written.

        The lock first has both the old and the new, so that a kill loses nothing.
        """
        before = dict(self._lock.files)
        aside_before = set(self._lock.aside)
        added = {}
        for change in changes:
            name = change.plan.pair.name, language
            self._lock.files[name] = change.plan.pair.stored.joined(change.records)
            added[name] = self._lock.files[name].without(before.get(name, FileRecords()))
            self._lock.aside.update(change.aside)
        if any(change.data != change.plan.pair.on_disk for change in changes):
            self._lock.save_additions(added, self._lock.aside - aside_before)

        done = []
        for change in changes:
            name = change.plan.pair.name, language
            try:
                with placed(change.plan.pair.name):
                    self._write(change)
            except (InputError, OSError) as error:
                self._report.fail(in_words(error))
                self._lock.files[name] = before.get(name, FileRecords())
                self._lock.aside -= set(change.aside) - aside_before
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
        if pair.on_disk is None:
            self._add_companions(pair.pairing)
        if change.plan.gives_up_predecessor:
            self._delete(change.plan.predecessor, pair.read_from)

    def _add_companions(self, pairing: Pairing) -> None:
        for framework in FRAMEWORKS:
            for name, data in framework.companions(pairing.target, pairing.own_name).items():
                if not inside(self._root, name).exists():
                    with open_output(self._root / name) as output:
                        output.write(data)

    def _delete(self, name: str, as_read: bytes | None) -> None:
        path = inside(self._root, name)
        if read_file(path) != as_read:
            raise InputError(f"{name} was changed during the run, and is left as it is")
        path.unlink()

    def remove_file(self, name: str, language: str, data: bytes, texts: Sequence[Text]) -> list[Aside]:
        """Delete a translation whose source is gone, and return the texts that were set aside."""
        aside = [aside_of(text, language, "removed") for text in texts if not text.record.is_ours]
        self._lock.aside.update(aside)
        self._lock.save()
        self._delete(name, data)
        del self._lock.files[name, language]
        return aside

    def _forget_what_arrived(self, done: Sequence[Change], language: str) -> None:
        """A text that moved was set aside on its way, in case its new file could not be written."""
        places = {(each.file, each.key) for each in self._lock.aside if each.language == language}
        arrived = set()
        for change in done if places else ():
            for key, operation in change.plan.operations.items():
                text = operation.new if isinstance(operation, Place) else operation.old
                if text and (text.file, text.key) in places and change.has_arrived(key, text.text):
                    arrived.add((text.file, language, text.key, text.text.strip()))
        self._lock.aside = {
            each for each in self._lock.aside if (each.file, each.language, each.key, each.text.strip()) not in arrived
        }
