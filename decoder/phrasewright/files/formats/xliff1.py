"""XLIFF 1.x."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from xml.etree.ElementTree import Element

from phrasewright.files.formats.document import Entry, Outcome, Target, Unit
from phrasewright.files.formats.xliff import ORIGIN, XML, Xliff, confidence_attributes, has_content, is_locked
from phrasewright.files.formats.xml_file import element_text
from phrasewright.text.edits import Edit, edited
from phrasewright_client.segments import Translation

_NOT_BEGUN = ("new", "needs-translation")
_APPROVED = ("final", "signed-off")
_OUTDATED = {"state": "needs-review-translation", "state-qualifier": None}
_MACHINE = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}
_REUSED = {"state": "translated", "state-qualifier": "exact-match"}


def _marked_segments(element: Element | None) -> dict[str, Element]:
    markers = () if element is None else element.iterfind(".//{*}mrk[@mtype='seg']")
    return {marker.get("mid", str(index)): marker for index, marker in enumerate(markers)}


def _state(targets: Sequence[Target], is_whole: bool) -> Mapping[str, str | None]:
    if any(each.is_outdated for each in targets):
        return _OUTDATED
    if not is_whole or not all(each.is_reviewed for each in targets):
        return _MACHINE
    if all(each.is_approved for each in targets):
        return {"state": "final", "state-qualifier": None}
    if any(each.translation for each in targets):
        return _MACHINE | {"state": "translated"}
    return _REUSED


class Xliff1(Xliff):
    def read_files(self, root: Entry) -> None:
        parts = self.file.root.findall("{*}file")
        for part in parts:
            language = part.get("target-language", "")
            self.source_languages |= {part.get("source-language", "")} - {""}
            self.fixed_edits.append(self.file.retagged(part, {"target-language": self.label_for(language, self.to)}))
            for unit, entry, translated, preserved in self.walk(part, "trans-unit", root):
                key = f"{part.get('original', '')}/" * (len(parts) > 1) + (unit.get("id") or unit.get("resname", ""))
                if (source := self.child(unit, "source")) is not None and has_content(source):
                    first, read = len(self.units), []
                    for each, new in self._read_unit(unit, source, key, (translated, preserved), language):
                        self.add_unit(new, entry)
                        read.append((each, new.existing))
                    self.add_writer(first, partial(self._write_unit, unit, source, read))

    def _read_unit(
        self, unit: Element, source: Element, key: str, inherited: tuple[bool, bool], language: str
    ) -> Iterator[tuple[Element, Unit]]:
        segmented, target = self.child(unit, "seg-source"), self.child(unit, "target")
        state = "" if target is None else target.get("state", "")
        language = language if target is None else target.get(f"{XML}lang", language)
        # Each part of the source with its part of the target. A target that was translated whole is one part.
        parts, done = _marked_segments(segmented), _marked_segments(target)
        locked = {each.get("id") for each in unit.iterfind("{*}seg-defs/{*}seg") if is_locked(each)}
        pairs = [(f"{key}/{name}", part, done.get(name)) for name, part in parts.items() if name not in locked]
        if not parts or (not done and target is not None and "".join(target.itertext()).strip()):
            pairs = [] if locked else [(key, source, target)]
        is_final = (
            bool(state or unit.get("approved") == "yes" or self.purpose.is_translation) and state not in _NOT_BEGUN
        )
        limit = unit.get("maxwidth", "") if unit.get("size-unit", "char") == "char" else ""
        for name, part, old in pairs:
            existing = self.file.inner(old) if old is not None and has_content(old) else None
            is_own = old is not None and existing and self.holds_source(language)
            segment, translatable = self.read_content(
                old if old is not None and is_own else part, inherited[1], {unit: inherited[0]}
            )
            if is_own or (self.is_copy(existing, part) and not is_final):
                existing = None
            if translatable:
                self.target_languages |= {language} - {""} if existing is not None else set()
                yield (
                    part,
                    Unit(
                        segment,
                        self.line_of(part),
                        name,
                        unit.get("resname") or unit.get("id", ""),
                        note=" ".join(each.text or "" for each in unit.iterfind("{*}note")),
                        existing=existing,
                        is_reviewed=not state.startswith("needs-") and state != "new",
                        is_approved=state in _APPROVED or (unit.get("approved") == "yes" and not state),
                        source_spans=tuple(self.content_span(each) for each in (source, segmented) if each is not None),
                        max_length=int(limit) if limit.isdecimal() and len(limit) < 9 else 0,
                    ),
                )

    def _write_unit(
        self, unit: Element, source: Element, parts: list[tuple[Element, str | None]], outcomes: Sequence[Outcome]
    ) -> Iterator[Edit]:
        new = [outcome for outcome in outcomes if isinstance(outcome, Target)]
        if not new:
            return
        places, segmented, content = self.file.places, self.child(unit, "seg-source"), new[0].text
        if segmented is not None and parts[0][0] is not source:
            texts = [o.text if isinstance(o, Target) else old for o, (_, old) in zip(outcomes, parts, strict=True)]
            edits = [
                (places[part].start, places[part].end, element_text(self.file.start_tag(part), text or ""))
                for (part, _), text in zip(parts, texts, strict=True)
            ]
            done = _marked_segments(self.child(unit, "target"))
            for name, part in _marked_segments(segmented).items():  # a locked segment keeps what the target had
                if name in done and all(part is not each for each, _ in parts):
                    edits.append(
                        (
                            places[part].start,
                            places[part].end,
                            self.text[places[done[name]].start : places[done[name]].end],
                        )
                    )
            content = edited(self.text, edits, places[segmented].inner_start, places[segmented].inner_end)
        last = source if segmented is None else segmented
        attributes = {**_state(new, is_whole=len(new) == len(outcomes)), **confidence_attributes(outcomes)}
        start, end, target = self.put_target(last, self.child(unit, "target"), content, attributes)
        for (part, _), outcome in zip(parts, outcomes, strict=True):
            if isinstance(outcome, Target):
                target += "".join(self._alternative(source, part, each) for each in outcome.alternatives)
                for old in unit.iterfind(f"{{*}}alt-trans[@origin='{ORIGIN}']"):
                    yield from [self.removal(old)] if old.get("mid") == part.get("mid") else ()
        yield start, end, target
        if unit.get("approved") == "yes":
            yield self.file.retagged(unit, {"approved": "no"})

    def _alternative(self, source: Element, part: Element, translation: Translation) -> str:
        content = self.new_element("source", source, self.file.inner(part), {})
        content += self.new_element("target", source, translation.text, {"xml:lang": self.to})
        attributes = {"mid": part.get("mid"), "origin": ORIGIN, "extradata": f"plan {translation.plan}"}
        attributes["xml:space"] = source.get(f"{XML}space")
        return self.indentation(source) + self.new_element("alt-trans", source, content, attributes)
