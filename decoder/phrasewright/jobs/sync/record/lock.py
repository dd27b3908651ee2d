"""phrasewright.lock: who wrote each translation and for which source, and the texts that were set aside.

Each line stands alone, so two branches' locks merge line by line.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.files.output import open_output
from phrasewright.jobs.sync.project.boundary import inside
from phrasewright.jobs.sync.record.lines import (
    NONE,
    SEVERAL,
    Line,
    details_of,
    ordinary_record,
    places_of,
    quoted,
    read_line,
    record_with,
    shared,
    unquoted,
)
from phrasewright.jobs.sync.record.migration import in_format_3
from phrasewright.jobs.sync.record.records import WHOLE_FILE, Aside, FileRecords, Outline, Record
from phrasewright.storage import refuse_newer_format

LOCK_NAME = "phrasewright.lock"
FORMAT_VERSION = 3

_HEADING = (
    f"# Phrasewright's lock, format {FORMAT_VERSION}. It may hold the only copy of a translation, so commit it.\n"
)
_NO_RECORD = ("#", "<<<<<<<", "=======", ">>>>>>>", "|||||||")

Files = dict[tuple[str, str], FileRecords]  # by target file and language


class LockChangedError(PhrasewrightError):
    """Something else, such as `git pull`, has written the lock since it was read."""


class Lock:
    def __init__(self, root: Path) -> None:
        self._path = inside(root, LOCK_NAME)
        self.files: Files = defaultdict(FileRecords)
        self.aside: set[Aside] = set()
        self.run = 1  # this run's number, which dates the states that it replaces
        self._sources: dict[str, str] = {}  # by digest
        self._stored = self._read()
        lines = self._stored.split("\n")
        numbers = [number for number, line in enumerate(lines) if line.strip() and not line.startswith(_NO_RECORD)]
        # Records refer to the sources, so those are read first.
        for number in sorted(numbers, key=lambda number: "\tsource\t" not in lines[number]):
            try:
                if not self._add_if_ordinary(lines[number]):
                    self._add(read_line(lines[number]))
            except (ValueError, IndexError) as error:
                message = f"{LOCK_NAME}, line {number + 1}: it is damaged; restore it from version control"
                raise InputError(message) from error

    def _read(self) -> str:
        try:
            text = self._path.read_text("utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            raise InputError(f"{LOCK_NAME}: it is not UTF-8 text; restore it from version control") from error
        if version := re.match(r"#.*?format (\d{1,9})", text):
            refuse_newer_format(LOCK_NAME, int(version[1]), FORMAT_VERSION)
        return text

    def _add_if_ordinary(self, written: str) -> bool:
        """Most lines are one text's present record. Those are read here, in half the time."""
        file, language, key, source, target, details = written.split("\t", 5)
        like = ordinary_record(details)
        if not like or language == SEVERAL or '"' in written:
            return False
        record = Record(source, target, like.author, like.confidence, self._sources.get(source), *like[5:])
        self.files[file, language].by_key.setdefault(key, []).append(record)
        return True

    def _add(self, line: Line) -> None:
        line = in_format_3(line, self._sources)
        kind = line.details[0]
        if kind == "source":
            self._sources[line.source] = unquoted(line.details[1])
        elif kind == "aside":
            _, reason, *details, text = line.details
            record = self._record(line._replace(details=tuple(details)))
            self.aside.add(Aside(line.file, line.language, line.key, reason, unquoted(text), record))
        elif kind == "outline":
            for place, target in places_of(line):
                left_in_run = 0 if target == NONE else int(target)
                self.files[place].outlines.append(Outline(line.source, tuple(line.details[1].split()), left_in_run))
                self.run = max(self.run, left_in_run + 1)
        else:
            record = self._record(line)
            rest = record[2:]
            for place, target in places_of(line):
                records = self.files[place].earlier if record.left_in_run else self.files[place].by_key
                records.setdefault(line.key, []).append(Record(line.source, target, *rest))
            self.run = max(self.run, record.left_in_run + 1)

    def _record(self, line: Line) -> Record:
        like = record_with(line.details)
        return Record(line.source, line.target, like.author, like.confidence, self._sources.get(line.source), *like[5:])

    def save(self) -> None:
        self._write(_HEADING + "".join(sorted(set(map(str, _lines_of(self.files, self.aside))))))

    def save_additions(self, files: Files, aside: set[Aside]) -> None:
        """Put these into the file beside what it has. It is valid so, and the next `save` sorts it."""
        if not self._stored.startswith(_HEADING) or not self._stored.endswith("\n"):
            self.save()
        else:
            self._write(self._stored + "".join(map(str, _lines_of(files, aside))))

    def _write(self, text: str) -> None:
        if text == self._stored:
            return
        if self._read() != self._stored:
            raise LockChangedError(f"{LOCK_NAME} was changed during the run, and is left as it is; run sync again")
        with open_output(self._path) as output:
            output.write(text.encode())
        self._stored = text


def _lines_of(files: Files, set_aside: set[Aside]) -> Iterator[Line]:
    sources: dict[str, str] = {}

    def line_of(file: str, language: str, key: str, record: Record) -> Line:
        if record.source_text is not None:
            sources[record.source] = record.source_text
        return Line(file, language, key, record.source, record.target, details_of(record))

    yield from shared(
        line_of(*name, key, record)
        for name, records in files.items()
        for key, several in (*records.by_key.items(), *records.earlier.items())
        for record in several
    )
    yield from shared(
        Line(*name, WHOLE_FILE, each.source, str(each.left_in_run or NONE), ("outline", " ".join(each.items) or NONE))
        for name, records in files.items()
        for each in records.outlines
    )
    for aside in set_aside:
        line = line_of(aside.file, aside.language, aside.key, aside.record)
        yield line._replace(details=("aside", aside.reason, *line.details, quoted(aside.text)))
    # Sorted by their digests, two branches' new sources seldom fall on the same place.
    yield from (Line(NONE, NONE, NONE, name, NONE, ("source", quoted(text))) for name, text in sources.items())
