"""The alignments and warnings of our own texts, for the review pages of later runs.

They would double the lock, so they lie in the cache. What that lacks, the model aligns again.
"""

import json
import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from phrasewright.errors import PhrasewrightError
from phrasewright.files.formats.document import Unit
from phrasewright.files.output import open_output
from phrasewright.jobs.review.page import MAX_ROWS
from phrasewright.jobs.route import Route
from phrasewright.jobs.sync.record.digests import digest
from phrasewright.jobs.sync.writing.translating import PlanWork
from phrasewright_client.segments import Link, Segment, Translation

log = logging.getLogger("phrasewright")


class Alignments:
    """For one language. A run appends to the file, and a review drops what no text has any more."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def keep(self, works: Sequence[PlanWork]) -> None:
        results = (each for work in works for each in work.results())
        entries = {
            _name(unit, result.text): _entry(result)
            for unit, result in results
            if isinstance(result, Translation) and (result.alignment or result.warnings)
        }
        if entries:
            self._store(entries, is_whole=False)

    def recover(self, works: Sequence[PlanWork], open_route: Callable[[], Route]) -> None:
        texts = {_name(unit, text): (unit, text) for unit, text in _by_a_model(works)}
        lacking = [name for name in texts if name not in self._entries][:MAX_ROWS]
        try:
            submit = open_route().align if lacking else None
            futures = {name: submit(_as_draft(*texts[name])) for name in lacking} if submit else {}
        except PhrasewrightError as error:
            log.warning("warning: the review page lacks some alignments: %s", error)
            futures = {}
        for name, future in futures.items():
            if not future.exception():
                is_aligned = future.result().text == texts[name][1]
                self._entries[name] = _entry(future.result()) if is_aligned else [[], []]
        if futures or len(self._entries) > 2 * len(texts):
            self._store({name: self._entries[name] for name in texts if name in self._entries}, is_whole=True)

    def of(self, unit: Unit, text: str) -> Translation:
        links, warnings = self._entries.get(_name(unit, text), ([], []))
        alignment = (Link(source and tuple(source), target and tuple(target), kind) for source, target, kind in links)
        return Translation(text, 0, tuple(alignment), tuple(warnings))

    @cached_property
    def _entries(self) -> dict[str, Any]:
        entries = {}
        try:
            for line in self._path.read_bytes().splitlines():
                entries.update(json.loads(line))
        except (OSError, ValueError):
            pass  # it is only a cache
        return entries

    def _store(self, entries: dict[str, Any], is_whole: bool) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with open_output(self._path) if is_whole else self._path.open("ab") as file:
                file.write(json.dumps(entries, separators=(",", ":")).encode() + b"\n")
        except (OSError, PhrasewrightError):
            pass  # a cache that cannot be written must not fail a run


def _name(unit: Unit, text: str) -> str:
    return digest(f"{unit.segment.text}\0{text}")


def _entry(translation: Translation) -> list[Any]:
    return [[(link.source, link.target, link.kind) for link in translation.alignment], translation.warnings]


def _by_a_model(works: Sequence[PlanWork]) -> Iterator[tuple[Unit, str]]:
    for work in works:
        for operation in work.plan.operations.values():
            if operation.source and operation.record and operation.record.is_by_a_model and operation.text:
                yield operation.source, operation.text


def _as_draft(unit: Unit, text: str) -> Segment:
    """A sound draft comes back as it is, with its alignment."""
    return replace(unit.segment, syntax=unit.segment.syntax or unit.syntax, draft=text)
