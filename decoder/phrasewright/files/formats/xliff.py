"""What XLIFF 1.2 and 2.x share: which text of a source is translatable, and how a target is put beside it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from phrasewright.files.formats.document import Entry, Outcome, Target, Unit
from phrasewright.files.formats.xml_document import XmlDocument
from phrasewright.files.formats.xml_file import element_text, local_name, with_attributes
from phrasewright.language.codes import base_language
from phrasewright.text.edits import Edit, edited
from phrasewright_client.segments import Segment

XML = "{http://www.w3.org/XML/1998/namespace}"
ORIGIN = "phrasewright"  # of alternative translations

_CONTAINERS = ("file", "body", "group", "bin-unit")
_NATIVE_CODE = frozenset("bpt ept it ph".split())
_WRAPPED_LINE = re.compile(r"(?s)<!\[CDATA\[.*?\]\]>|(?P<wrap>[ \t]*+\r?\n[ \t\r\n]*+)|[ \t]++")


def is_translated(element: Element, inherited: bool) -> bool:
    return element.get("translate", "yes" if inherited else "no") != "no"


def is_locked(element: Element) -> bool:
    """Say whether Trados, memoQ or Phrase has locked it, each with an attribute in its own namespace."""
    return any(
        name.rpartition("}")[2] == "locked" and value in ("true", "locked", "1") for name, value in element.items()
    )


def confidence_attributes(outcomes: Sequence[Outcome]) -> dict[str, str]:
    """Return attributes for the lowest confidence of a unit's segments."""
    found = (each.translation.confidence for each in outcomes if isinstance(each, Target) and each.translation)
    lowest = min((confidence for confidence in found if confidence is not None), default=None)
    return {} if lowest is None else {"xmlns:pw": "urn:phrasewright:xliff:1", "pw:confidence": f"{lowest:.2f}"}


def has_content(element: Element | None) -> bool:
    return element is not None and (len(element) > 0 or bool((element.text or "").strip()))


class Xliff(XmlDocument):
    name = root_name = "xliff"
    suffixes = (".xlf", ".xliff", ".sdlxliff", ".mxliff", ".mqxliff")
    is_bilingual = True

    def read(self) -> None:
        self.to, self._namespace = self.purpose.to.replace("_", "-"), self.file.root.tag.removesuffix("xliff")
        self._writers: list[tuple[slice, Callable[[Sequence[Outcome]], Iterator[Edit]]]] = []
        self.fixed_edits: list[Edit] = []
        self.root = self.entry(self.file.root, "", holds_entries=True)
        self.read_files(self.root)
        self.choose_syntax()

    def read_files(self, root: Entry) -> None:
        raise NotImplementedError

    def holds_source(self, language: str) -> bool:
        """In the source language's own catalogue, a source may be only a key, and the text is in the target."""
        is_own = base_language(language) == base_language(self.purpose.source) != base_language(self.to)
        self.holds_source_text |= is_own
        return is_own

    def is_copy(self, existing: str | None, source: Element) -> bool:
        """Tools fill a new job's targets so. In a finished translation, a copy may be meant."""
        return existing is not None and existing.strip() == self.file.inner(source).strip()

    def add_unit(self, unit: Unit, entry: Entry) -> None:
        self.units.append(unit)
        entry.keys.append(unit.key)

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        edits = [edit for units, writer in self._writers for edit in writer(outcomes[units])]
        return self.encoded(edited(self.text, [*self.fixed_edits, *edits]))

    def add_writer(self, first_unit: int, writer: Callable[[Sequence[Outcome]], Iterator[Edit]]) -> None:
        """It gets the outcomes of the units from that one to the newest."""
        self._writers.append((slice(first_unit, len(self.units)), writer))

    def child(self, element: Element, name: str) -> Element | None:
        return element.find(self._namespace + name)

    def walk(
        self, element: Element, name: str, parent: Entry, translated: bool = True, preserved: bool = False
    ) -> Iterator[tuple[Element, Entry, bool, bool]]:
        """Yield the units of that name, each with whether it is to be translated and whether its spaces are
        significant.
        """
        translated, preserved = is_translated(element, translated), self.preserves(element, preserved)
        kind = element.tag.removeprefix(self._namespace)
        label = next(filter(None, map(element.get, ("original", "id", "resname", "name"))), "")
        entry = self.entry(element, f"{kind} {label}", parent, holds_entries=kind in _CONTAINERS)
        if kind == name:
            is_open = translated and not is_locked(element)
            entry.is_frozen = not is_open and any(map(has_content, element.iterfind(".//{*}target")))
            yield element, entry, is_open, preserved
        for child in element if kind in _CONTAINERS else ():
            yield from self.walk(child, name, entry, translated, preserved)

    @staticmethod
    def preserves(element: Element, inherited: bool) -> bool:
        return element.get(f"{XML}space", "preserve" if inherited else "") == "preserve"

    def read_content(self, element: Element, preserved: bool, states: dict[object, bool]) -> tuple[Segment, bool]:
        """Return its segment, and whether anything in it is to be translated.

        `states` says whether text is translated, for the unit and then for each marker that is still open.
        """
        place, text, protected, translatable = self.file.places[element], "", [], False
        position = place.inner_start
        for start, end, translated in self._stretches(element, states):
            stretch = self.text[start:end]
            if translated and not self.preserves(element, preserved):
                stretch = _WRAPPED_LINE.sub(lambda match: " " if match["wrap"] else match[0], stretch)
            text, position = text + self.text[position:start], end
            if stretch.strip() and not translated:
                protected.append((len(text) + len(stretch) - len(stretch.lstrip()), len(text + stretch.rstrip())))
            text, translatable = text + stretch, translatable or (translated and bool(stretch.strip()))
        only_codes = len(element) > 0 and not protected and [*states.values()][-1]
        return Segment(text, "xml", protected=protected), translatable or only_codes

    def _stretches(self, element: Element, states: dict[object, bool]) -> Iterator[tuple[int, int, bool]]:
        places = self.file.places
        position = places[element].inner_start
        for child in element:
            yield position, places[child].start, [*states.values()][-1]
            position, name = places[child].end, local_name(child)
            if name == "sm" and "translate" in child.attrib:
                states[child.get("id")] = is_translated(child, True)
            elif name == "em":
                states.pop(child.get("startRef", ""), None)
            # The translator itself keeps native code, and a marked element with all that is in it.
            elif name not in _NATIVE_CODE and is_translated(child, True) and child.get("mtype") != "protected":
                states |= {child: True} if "translate" in child.attrib else {}
                yield from self._stretches(child, states)
                states.pop(child, None)
        yield position, places[element].inner_end, [*states.values()][-1]

    def put_target(
        self, source: Element, target: Element | None, content: str, attributes: Mapping[str, str | None]
    ) -> Edit:
        """Replace the target, or add one after the source and indented like it."""
        if target is not None:
            language = (
                {"xml:lang": self.label_for(target.attrib[f"{XML}lang"], self.to)}
                if f"{XML}lang" in target.attrib
                else {}
            )
            start, _, tag = self.file.retagged(target, {**attributes, **language})
            return start, self.file.places[target].end, element_text(tag, content)
        end = self.file.places[source].end
        attributes = {"xml:space": source.get(f"{XML}space"), **attributes}
        return end, end, self.indentation(source) + self.new_element("target", source, content, attributes)

    def new_element(self, name: str, like: Element, content: str, attributes: Mapping[str, str | None]) -> str:
        """In the namespace of `like`, and written as that is."""
        source_tag = self.file.start_tag(like)
        declarations = "".join(re.findall(r"""\sxmlns(?::[\w.-]+)?\s*=\s*(?:"[^"]*"|'[^']*')""", source_tag))
        return element_text(with_attributes(f"<{self.prefix(like)}{name}{declarations}>", attributes), content)

    def prefix(self, element: Element) -> str:
        return "".join(re.split(r"[\s/>]", self.file.start_tag(element)[1:], maxsplit=1)[0].rpartition(":")[:2])

    def indentation(self, element: Element) -> str:
        start = self.file.places[element].start
        found = re.search(r"\r?\n[ \t]*\Z", self.text[max(start - 200, 0) : start])
        return found[0] if found else ""

    def removal(self, element: Element) -> Edit:
        place = self.file.places[element]
        return place.start - len(self.indentation(element)), place.end, ""
