"""Qt Linguist's .ts files."""

import re
from collections.abc import Collection, Iterator, Sequence
from xml.etree.ElementTree import Element

from phrasewright.files.encoding import as_ascii
from phrasewright.files.formats.document import Entry, Outcome, Target, Unit
from phrasewright.files.formats.plural_forms import form_key
from phrasewright.files.formats.xml_document import XmlDocument, has_root
from phrasewright.files.formats.xml_file import element_text, with_attributes
from phrasewright.language.codes import base_language
from phrasewright.language.framework_plurals import qt_forms
from phrasewright.text.edits import Edit, edited
from phrasewright.text.messages.showing_count import singular_with_count, with_sample
from phrasewright_client.segments import Segment

_OPTIONAL_ENDING = re.compile(r"(?<=\w)\((e?s)\)")


def _key(context: str, message: Element) -> str:
    parts = context, message.findtext("source"), message.findtext("comment")
    return message.get("id") or "/".join(filter(None, parts))


class QtLinguist(XmlDocument):
    name = "qt"
    suffixes = (".ts",)
    root_name = "TS"
    is_bilingual = True

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        return has_root(head, "TS") and as_ascii(head).lstrip().startswith(b"<")

    def read(self) -> None:
        root, to = self.file.root, self.purpose.to
        language = root.get("language", "")
        self.source_languages = {root.get("sourcelanguage", "")} - {""}
        # The source language's own file holds its plural forms, and the text of messages that have only an id.
        self.holds_source_text = base_language(language) == base_language(self.purpose.source) != base_language(to)
        self._forms = qt_forms(to)
        self._messages: list[tuple[Element, int, int]] = []
        self.root = self.entry(root, "", holds_entries=True)
        for context in root.iterfind("context"):
            name = context.findtext("name") or ""
            holder = self.entry(context, name, self.root, holds_entries=True)
            for element in context:
                first = len(self.units)
                key = _key(name, element)
                entry = self.entry(element, key if element.tag == "message" else f"<{element.tag}>", holder)
                self._read_message(element, key, name, entry)
                self._messages.append((element, first, len(self.units)))
        if any(unit.existing is not None for unit in self.units):
            self.target_languages = {language} - {""}

    def _read_message(self, message: Element, key: str, context: str, entry: Entry) -> None:
        source, translation = message.find("source"), message.find("translation")
        state = "" if translation is None else translation.get("type", "")
        entry.is_local = state in ("vanished", "obsolete")
        if source is None or entry.is_local:
            return
        is_plural = message.get("numerus") == "yes"
        holders = [] if translation is None else translation.findall("numerusform") if is_plural else [translation]
        written = [each.findtext("lengthvariant") or ("" if len(each) else each.text or "") for each in holders]
        own, written = (list(filter(None, written)), []) if self.holds_source_text else ([], written)
        text = source.text or ""
        singular, plural = (
            (own[0], own[-1]) if own else (_OPTIONAL_ENDING.sub("", text), _OPTIONAL_ENDING.sub(r"\1", text))
        )
        segments = [with_sample(Segment(singular), Segment(plural), form) for form in self._forms]
        note = " ".join(filter(None, (message.findtext("comment"), message.findtext("extracomment"))))
        for index, segment in enumerate(segments if is_plural else [Segment(own[0] if own else text)]):
            unit = Unit(
                segment,
                self.line_of(source),
                form_key(key, index) if is_plural else key,
                f"{context} {message.findtext('comment') or ''}".strip(),
                index if is_plural else None,
                note,
                "interface",
                existing=written[index] if any(written[index : index + 1]) else None,
                is_reviewed=state != "unfinished",
                general_source=plural if is_plural else "",
                needs_count=is_plural and self._forms[index].needs_count,
                with_count=singular_with_count(segment, Segment(plural), self._forms[index]) if is_plural else None,
                source_spans=(self.content_span(source),) if source.text else (),
                error="a source with <byte> elements is not translated" if len(source) else "",
            )
            if segment.text.strip():
                self.units.append(unit)
                entry.keys.append(unit.key)

    def revived(self, keys: Collection[str]) -> bytes:
        """As lupdate does: what vanished was finished, and what is obsolete was not."""
        edits = []
        for context in self.file.root.iterfind("context"):
            for message in context.iterfind("message"):
                translation = message.find("translation")
                if translation is None or _key(context.findtext("name") or "", message) not in keys:
                    continue
                if translation.get("type") == "vanished":
                    edits.append(self.file.retagged(translation, {"type": None}))
                elif translation.get("type") == "obsolete":
                    edits.append(self.file.retagged(translation, {"type": "unfinished"}))
        return self.encoded(edited(self.text, edits)) if edits else self.data

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        language = self.label_for(self.file.root.get("language", ""), self.purpose.to.replace("-", "_"))
        edits = [self.file.retagged(self.file.root, {"language": language})]
        for message, first, last in self._messages:
            edits += self._write_message(message, self.units[first:last], outcomes[first:last])
        return self.encoded(edited(self.text, edits))

    def _write_message(self, message: Element, units: Sequence[Unit], outcomes: Sequence[Outcome]) -> Iterator[Edit]:
        if not any(isinstance(outcome, Target) for outcome in outcomes) and not (units and self.holds_source_text):
            return
        texts = [
            o.text if isinstance(o, Target) else unit.existing or "" for unit, o in zip(units, outcomes, strict=True)
        ]
        old, last = message.find("translation"), self.file.places[message[-1]]
        indentation = self.indentation_at(last.start if old is None else self.file.places[old].start)
        content = self._escaped(texts[0])
        if message.get("numerus") == "yes":
            inner = indentation and f"{indentation}    "
            content = (
                "".join(f"{inner}<numerusform>{self._escaped(text)}</numerusform>" for text in texts) + indentation
            )
        is_finished = all(isinstance(outcome, Target) and outcome.is_reviewed for outcome in outcomes)
        state = {"type": None if is_finished else "unfinished", "variants": None}
        new = element_text(
            with_attributes("<translation>" if old is None else self.file.start_tag(old), state), content
        )
        yield (
            (last.end, last.end, indentation + new)
            if old is None
            else (self.file.places[old].start, self.file.places[old].end, new)
        )

    def _escaped(self, text: str) -> str:
        """As Linguist does, so that saving the file there changes nothing."""
        return self.escaped(text).replace('"', "&quot;").replace("'", "&apos;")
