"""What a job's shards share: one numbering of the inputs, and one report.

An input keeps its number for good, so a file that is added or removed between two shards moves no other.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

from phrasewright.errors import InputError
from phrasewright.files.output import open_output
from phrasewright.jobs.batch.report import Report
from phrasewright.storage import refuse_newer_format

FORMAT_VERSION = 1
MERGED_REPORT = "report.json"


class _Ledger(BaseModel):
    format_version: int = FORMAT_VERSION
    numbers: dict[str, int] = {}  # by input and language
    present: list[str] = []
    known: dict[int, int] = {}  # how many inputs had a number when each shard's last run began
    reports: dict[int, dict[str, Any]] = {}


class Shard:
    def __init__(self, folder: Path, index: int, count: int, inputs: Iterable[str]) -> None:
        self._path, self._index, self._count = folder / f"{count}-shards.json", index, count
        with self._ledger() as ledger:
            ledger.present = list(inputs)
            for name in ledger.present:
                ledger.numbers.setdefault(name, len(ledger.numbers))
            ledger.reports.pop(index, None)
            ledger.known[index], self._numbers = len(ledger.numbers), ledger.numbers
            self._merge(ledger)

    def has(self, name: str) -> bool:
        return name in self._numbers and self._numbers[name] % self._count == self._index

    def finish(self, report: Report) -> None:
        with self._ledger() as ledger:
            for name, shard in self._missed(ledger):
                report.warning(Path(name), None, f"it came after shard {shard} had begun; run that shard again")
            ledger.reports[self._index] = report.content()
            self._merge(ledger)

    def _missed(self, ledger: _Ledger) -> Iterator[tuple[str, int]]:
        for name in ledger.present:
            if (number := ledger.numbers[name]) >= ledger.known.get(number % self._count, number + 1):
                yield name.rpartition(":")[0], number % self._count

    def _merge(self, ledger: _Ledger) -> None:
        merged = Report()
        for content in ledger.reports.values():
            merged.include(content)
        unfinished = {*range(self._count)} - ledger.reports.keys() | {shard for _, shard in self._missed(ledger)}
        with open_output(str(self._path.with_name(MERGED_REPORT))) as file:
            file.write(merged.render(ok=merged.is_ok and not unfinished, unfinished_shards=sorted(unfinished)))

    @contextmanager
    def _ledger(self) -> Iterator[_Ledger]:
        with FileLock(self._path.with_suffix(".lock")):
            try:
                ledger = _Ledger.model_validate(json.loads(self._path.read_bytes()) if self._path.exists() else {})
            except ValueError as error:
                raise InputError(f"{self._path} is damaged; delete it while no shard runs") from error
            refuse_newer_format(self._path, ledger.format_version, FORMAT_VERSION)
            yield ledger
            with open_output(str(self._path)) as file:
                file.write(json.dumps(ledger.model_dump()).encode())  # which can write any file's name
