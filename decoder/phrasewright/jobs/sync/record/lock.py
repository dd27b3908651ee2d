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
from phrasewright.jobs.sync.record.lines import NONE, Line, details_of, quoted, read_line, record_with, shared, unquoted
from phrasewright.jobs.sync.record.migration import in_format_3
from phrasewright.jobs.sync.record.records import WHOLE_FILE, Aside, FileRecords, Outline, Record
from phrasewright.storage import refuse_newer_format

LOCK_NAME = "phrasewright.lock"
FORMAT_VERSION = 3

_HEADING = (
    f"# Phrasewright's lock, format {FORMAT_VERSION}. It may hold the only copy of a translation, so commit it.\n"
)
_NO_RECORD = ("#", "<<<<<<<", "=======", ">>>>>>>", "|||||||")


class LockChangedError(PhrasewrightError):
    """Something else, such as `git pull`, has written the lock since it was read."""


class Lock:
    def __init__(self, root: Path) -> None:
        self._path = inside(root, LOCK_NAME)
        self.files: dict[tuple[str, str], FileRecords] = defaultdict(FileRecords)  # by target file and language
        self.aside: set[Aside] = set()
        self.run = 1  # this run's number, which dates the states that it replaces
        self._sources: dict[str, str] = {}  # by digest
        self._stored = self._read()
        lines = self._stored.split("\n")
        numbers = [number for number, line in enumerate(lines) if line.strip() and not line.startswith(_NO_RECORD)]
        # Records refer to the sources, so those are read first.
        for number in sorted(numbers, key=lambda number: "\tsource\t" not in lines[number]):
            try:
                for line in read_line(lines[number]):
                    self._add(line)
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
            left_in_run = 0 if line.target == NONE else int(line.target)
            outline = Outline(line.source, tuple(line.details[1].split()), left_in_run)
            self.files[line.file, line.language].outlines.append(outline)
            self.run = max(self.run, left_in_run + 1)
        else:
            record = self._record(line)
            records = self.files[line.file, line.language]
            (records.earlier if record.left_in_run else records.by_key).setdefault(line.key, []).append(record)
            self.run = max(self.run, record.left_in_run + 1)

    def _record(self, line: Line) -> Record:
        like = record_with(line.details)
        return Record(line.source, line.target, like.author, like.confidence, self._sources.get(line.source), *like[5:])

    def save(self) -> None:
        text = _HEADING + "".join(sorted(set(map(str, self._lines()))))
        if text == self._stored:
            return
        if self._read() != self._stored:
            raise LockChangedError(f"{LOCK_NAME} was changed during the run, and is left as it is; run sync again")
        with open_output(self._path) as output:
            output.write(text.encode())
        self._stored = text

    def _lines(self) -> Iterator[Line]:
        sources: dict[str, str] = {}

        def line_of(file: str, language: str, key: str, record: Record) -> Line:
            if record.source_text is not None:
                sources[record.source] = record.source_text
            return Line(file, language, key, record.source, record.target, details_of(record))

        yield from shared(
            line_of(*name, key, record)
            for name, records in self.files.items()
            for key, several in (*records.by_key.items(), *records.earlier.items())
            for record in several
        )
        yield from shared(
            Line(
                *name, WHOLE_FILE, each.source, str(each.left_in_run or NONE), ("outline", " ".join(each.items) or NONE)
            )
            for name, records in self.files.items()
            for each in records.outlines
        )
        for aside in self.aside:
            line = line_of(aside.file, aside.language, aside.key, aside.record)
            yield line._replace(details=("aside", aside.reason, *line.details, quoted(aside.text)))
        # Sorted by their digests, two branches' new sources seldom fall on the same place.
        yield from (Line(NONE, NONE, NONE, name, NONE, ("source", quoted(text))) for name, text in sources.items())
