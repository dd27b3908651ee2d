"""XLIFF 2.x."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from xml.etree.ElementTree import Element

from phrasewright.files.formats.document import Entry, Outcome, Target, Unit
from phrasewright.files.formats.xliff import ORIGIN, XML, Xliff, confidence_attributes, has_content
from phrasewright.files.formats.xml_file import element_text, local_name, with_attributes
from phrasewright.text.edits import Edit
from phrasewright_client.segments import Translation

_MACHINE = "phrasewright:machine-translation"
_OUTDATED = "phrasewright:outdated"
_MATCHES = "urn:oasis:names:tc:xliff:matches:2.0"


def _state(target: Target) -> dict[str, str | None]:
    if target.is_outdated:
        return {"state": "translated", "subState": _OUTDATED}
    if not target.is_reviewed:
        return {"state": "translated", "subState": _MACHINE}
    return {"state": "final" if target.is_approved else "translated", "subState": None}


class Xliff2(Xliff):
    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        return bool(re.search(rb"""<(?:\w+:)?xliff\s(?:[^>]*\s)?version\s*=\s*["']2""", head.replace(b"\0", b"")))

    def read_files(self, root: Entry) -> None:
        top, parts = self.file.root, self.file.root.findall("{*}file")
        self.source_languages = {top.get("srcLang", "")} - {""}
        self.fixed_edits.append(self.file.retagged(top, {"trgLang": self.label_for(top.get("trgLang", ""), self.to)}))
        for part in parts:
            for unit, entry, *inherited in self.walk(part, "unit", root, True, self.preserves(top, False)):
                self._read_unit(
                    unit, f"{part.get('id', '')}/" * (len(parts) > 1) + unit.get("id", ""), entry, *inherited
                )
        if any(unit.existing is not None for unit in self.units):
            self.target_languages = {top.get("trgLang", "")} - {""}

    def _read_unit(self, unit: Element, key: str, entry: Entry, translated: bool, preserved: bool) -> None:
        first, parts = len(self.units), list[tuple[Element, Element]]()
        states: dict[object, bool] = {unit: translated}  # a marker may span several segments
        for part in unit:
            source, target = self.child(part, "source"), self.child(part, "target")
            if source is None:
                continue
            existing, state = (
                self.file.inner(target) if target is not None and has_content(target) else None,
                part.get("state"),
            )
            is_own = existing and self.holds_source(self.file.root.get("trgLang", ""))
            segment, translatable = self.read_content(
                target if target is not None and is_own else source, preserved, states
            )
            if not translatable or local_name(part) != "segment":
                continue
            is_begun = state not in (None, "initial") or (state is None and self.purpose.is_translation)
            is_approved = state in ("reviewed", "final")
            new = Unit(
                segment,
                self.line_of(source),
                f"{key}/{len(parts)}" if parts else key,
                unit.get("name") or unit.get("id", ""),
                note=" ".join(each.text or "" for each in unit.iterfind("{*}notes/{*}note")),
                existing=None if is_own or (self.is_copy(existing, source) and not is_begun) else existing,
                is_reviewed=is_approved or (state != "initial" and part.get("subState") not in (_MACHINE, _OUTDATED)),
                is_approved=is_approved,
                source_spans=(self.content_span(source),),
            )
            self.add_unit(new, entry)
            parts.append((part, source))
        self.add_writer(first, partial(self._write_unit, unit, parts))

    def _write_unit(
        self, unit: Element, parts: list[tuple[Element, Element]], outcomes: Sequence[Outcome]
    ) -> Iterator[Edit]:
        # Once every target is new, the order that a translator gave the old ones means nothing.
        is_all_new = bool(parts) and all(isinstance(outcome, Target) for outcome in outcomes)
        attributes: dict[str, str | None] = {"order": None} if is_all_new else {}
        taken = {element.get("id") for element in unit.iter()}
        new_ids = (name for name in map("s{}".format, count(1)) if name not in taken)
        matches: dict[str, list[str]] = {}  # by the reference to their segment
        for (part, source), outcome in zip(parts, outcomes, strict=True):
            if isinstance(outcome, Target):
                name = part.get("id") or (next(new_ids) if outcome.alternatives else None)
                matches[f"#{name}"] = [self._match(unit, source, f"#{name}", each) for each in outcome.alternatives]
                yield self.file.retagged(part, {**_state(outcome), "id": name})
                yield self.put_target(source, self.child(part, "target"), outcome.text, attributes)
        if confidence := confidence_attributes(outcomes):
            yield self.file.retagged(unit, confidence)
        yield from self._put_matches(unit, matches)
        for other in set(unit) - {part for part, _ in parts} if is_all_new else ():
            if (target := self.child(other, "target")) is not None:
                yield self.file.retagged(target, attributes)

    def _match(self, unit: Element, source: Element, reference: str, translation: Translation) -> str:
        """Return a candidate of the Translation Candidates module.

        Its codes need their own copy of the original data.
        """
        data, content = self.child(unit, "originalData"), ""
        if data is not None and "dataRef" in translation.text:
            content = self.text[self.file.places[data].start : self.file.places[data].end]
        for name, text in (("source", self.file.inner(source)), ("target", translation.text)):
            content += self.new_element(name, source, text, {"xml:space": source.get(f"{XML}space")})
        core = {f"xmlns:{self.prefix(source)}".rstrip(":"): source.tag[1:].partition("}")[0]}
        kind = {"type": "mt", "subType": f"{ORIGIN}:plan-{translation.plan.replace(' ', '_')}", "origin": ORIGIN}
        return element_text(
            with_attributes("<mtc:match>", {"ref": reference, **kind, **core, "xmlns:mtc": _MATCHES}), content
        )

    def _put_matches(self, unit: Element, matches: dict[str, list[str]]) -> Iterator[Edit]:
        """They replace those of an earlier run. A unit may hold one list of them, which may not be empty."""
        indentation, listed = self.indentation(unit[0]) if len(unit) else "", unit.find(f"{{{_MATCHES}}}matches")
        new = "".join(f"{indentation}{' ' * 2 * bool(indentation)}{each}" for all in matches.values() for each in all)
        if listed is None:
            start = self.file.places[unit].inner_start
            wrapped = f'{indentation}<mtc:matches xmlns:mtc="{_MATCHES}">{new}{indentation}</mtc:matches>'
            yield from [(start, start, wrapped)] if new else ()
            return
        old = [match for match in listed if match.get("origin") == ORIGIN and match.get("ref") in matches]
        if old and len(old) == len(listed) and not new:
            yield self.removal(listed)
        elif len(listed):
            yield from map(self.removal, old)
            yield self.file.places[listed[-1]].end, self.file.places[listed[-1]].end, new
