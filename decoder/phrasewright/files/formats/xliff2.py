"""XLIFF 2.x."""

from collections.abc import Iterator, Sequence
from functools import partial
from xml.etree.ElementTree import Element

from phrasewright.files.formats.document import Edit, Outcome, Target, Unit
from phrasewright.files.formats.xliff import Xliff, has_content
from phrasewright.files.xml_file import XmlFile, local_name
from phrasewright.languages import relabelled

_MACHINE = "phrasewright:machine-translation"


class Xliff2(Xliff):
    def __init__(self, file: XmlFile, to: str) -> None:
        super().__init__(file, to)
        self.source_languages = {file.root.get("srcLang", "")} - {""}
        self.fixed_edits.append(
            file.retagged(file.root, {"trgLang": relabelled(file.root.get("trgLang", ""), self.to)})
        )
        for unit, translated, preserved in self.walk(file.root, "unit", True, False):
            self._read_unit(unit, translated, preserved)
        if any(unit.existing is not None for unit in self.units):
            self.target_languages = {file.root.get("trgLang", "")} - {""}

    def _read_unit(self, unit: Element, translated: bool, preserved: bool) -> None:
        first, parts = len(self.units), []
        states: dict[object, bool] = {unit: translated}  # a marker may span several segments
        for part in unit:
            source, target = self.child(part, "source"), self.child(part, "target")
            if source is None:
                continue
            segment, protected, translatable = self.read_content(source, preserved, states)
            if not translatable or local_name(part) != "segment":
                continue
            existing = self.file.inner(target) if target is not None and has_content(target) else None
            if existing == self.file.inner(source) and part.get("state") == "initial":
                existing = None
            line, name = self.line_at(self.file.places[source].start), unit.get("name") or unit.get("id", "")
            is_reviewed = part.get("state") in ("reviewed", "final") or part.get("subState") != _MACHINE
            self.units.append(Unit(segment, line, name, None, existing, is_reviewed, False, True, protected))
            parts.append((part, source))
        self.add_writer(first, partial(self._write_unit, unit, parts))

    def _write_unit(
        self, unit: Element, parts: list[tuple[Element, Element]], outcomes: Sequence[Outcome]
    ) -> Iterator[Edit]:
        # Once every target is new, the order that a translator gave the old ones means nothing.
        is_all_new = bool(parts) and all(isinstance(outcome, Target) for outcome in outcomes)
        attributes: dict[str, str | None] = {"order": None} if is_all_new else {}
        for (part, source), outcome in zip(parts, outcomes, strict=True):
            if isinstance(outcome, Target):
                state = {"state": "translated", "subState": None if outcome.is_reviewed else _MACHINE}
                yield self.file.retagged(part, state)
                yield self.put_target(source, self.child(part, "target"), outcome.text, attributes)
        for other in set(unit) - {part for part, _ in parts} if is_all_new else ():
            if (target := self.child(other, "target")) is not None:
                yield self.file.retagged(target, attributes)
