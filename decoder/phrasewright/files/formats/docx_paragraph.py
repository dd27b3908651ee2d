"""A Word paragraph as one segment. Formatting and links become pairs of tags, and all else an empty one."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from phrasewright.files.formats.xml_file import XmlFile, local_name
from phrasewright.text.edits import Span
from phrasewright.text.entities import unescape
from phrasewright.text.read.tags import split_at_tags

_WRAPPERS = frozenset("hyperlink ins moveTo smartTag customXml sdt sdtContent dir bdo".split())
_UNSEEN = re.compile("bookmark|comment|perm|move(?!To$)|del$|sdt.*Pr|.*Pr$|annotationRef|(?:foot|end)noteRef")
_DROPPED = frozenset(["proofErr", "lastRenderedPageBreak"])  # Word works these out again
_CHARACTERS = {"noBreakHyphen": "\u2011", "softHyphen": ""}
_BREAKS = {"tab": "hr", "ptab": "hr", "br": "br", "cr": "br"}
_NOT_FORMATTING = re.compile(r"<\w+:(?:lang|noProof)\b[^>]*/>|</?\w+:rPr\s*/?>|\s+")

Raw = list[str | Span]  # markup to write, and stretches of the file


class _Item(NamedTuple):
    kind: str  # text, open, close, or the name of an empty tag
    raw: Raw
    text: str = ""
    properties: str = ""
    field: str = ""  # begin, separate, end, or a field's instruction


class Paragraph:
    def __init__(self, file: XmlFile, element: Element) -> None:
        self._file, self._prefix = file, file.start_tag(element)[1:].partition("p")[0]
        content = [child for child in element if local_name(child) != "pPr"]
        self.span = (file.places[content[0]].start, file.places[content[-1]].end) if content else (0, 0)
        items = list(_with_fields([item for child in content for item in self._items(child)]))
        looks = Counter[str]()
        for item in items:
            looks[_look(item.properties)] += len(item.text)
        usual = max(looks, key=lambda look: (bool(looks[look]) and not look, looks[look]), default="")
        self._usual = next((item.properties for item in items if item.text and _look(item.properties) == usual), "")
        self._codes: list[tuple[Raw, Raw] | str] = []  # by id: what opens and closes it, or a run's properties
        self.text = "".join(self._markup(items, usual)) if any(item.text.strip() for item in items) else ""

    def _items(self, element: Element) -> Iterator[_Item]:
        name, place = local_name(element), self._file.places[element]
        if name in _WRAPPERS and len(element):
            own = [child for child in element if local_name(child).endswith("Pr")]
            yield _Item("open", [(place.start, self._file.places[own[-1]].end if own else place.inner_start)])
            yield from (item for child in element if child not in own for item in self._items(child))
            yield _Item("close", [(place.inner_end, place.end)])
        elif name == "r" and "/math" not in element.tag:
            yield from self._run_items(element)
        elif name not in _DROPPED:
            yield _Item("mark" if _UNSEEN.match(name) else "x", [(place.start, place.end)])

    def _run_items(self, run: Element) -> Iterator[_Item]:
        places, file = self._file.places, self._file
        properties = "".join(
            file.text[places[each].start : places[each].end] for each in run if local_name(each) == "rPr"
        )
        for child in run:
            name, span = local_name(child), (places[child].start, places[child].end)
            raw: Raw = [file.start_tag(run) + properties, span, f"</{self._prefix}r>"]
            if name == "t" or name in _CHARACTERS:
                yield _Item("text", raw, _CHARACTERS.get(name, child.text or ""), properties)
            elif name in ("fldChar", "instrText"):
                kind = next(
                    (value for key, value in child.attrib.items() if key.endswith("fldCharType")), child.text or " "
                )
                yield _Item("mark", raw, field=kind)
            elif name != "rPr" and name not in _DROPPED:
                yield _Item(_BREAKS.get(name, "mark" if _UNSEEN.match(name) else "x"), raw)

    def _markup(self, items: list[_Item], usual: str) -> Iterator[str]:
        unclosed: list[Raw] = []
        for (kind, look), group in groupby(items, lambda item: (item.kind, _look(item.properties))):
            run = list(group)
            if kind == "text":
                text = escape("".join(item.text for item in run))
                yield text if look == usual else f'<g id="{self._code(run[0].properties)}">{text}</g>'
                continue
            for item in run:
                closing: Raw = []
                if kind == "close":
                    unclosed.pop().extend(item.raw)
                    yield "</g>"
                    continue
                number = self._code((item.raw, closing))
                unclosed += [closing] * (kind == "open")
                yield {"open": f'<g id="{number}">', "mark": f"<!--{number}-->"}.get(kind, f'<{kind} id="{number}"/>')

    def _code(self, code: tuple[Raw, Raw] | str) -> int:
        self._codes.append(code)
        return len(self._codes) - 1

    def written(self, translation: str, stretch: Callable[[Span], str]) -> str:
        """`stretch` gives a stretch of the file, with the translations of any text boxes in it."""
        parts, unclosed, w = Raw(), list[tuple[Raw, Raw] | str](), self._prefix
        for words, tag in split_at_tags(translation, "xml"):
            if words:
                properties = next((code for code in reversed(unclosed) if isinstance(code, str)), self._usual)
                parts.append(f'<{w}r>{properties}<{w}t xml:space="preserve">{escape(unescape(words))}</{w}t></{w}r>')
            if tag and tag.form == "close":
                parts += code[1] if isinstance(code := unclosed.pop(), tuple) else []
            elif tag:
                code = self._codes[int(tag.attributes.get("id") or translation[tag.start + 4 : tag.end - 3])]
                parts += code[0] if isinstance(code, tuple) else []
                unclosed += [code] * (tag.form == "open")
        return "".join(part if isinstance(part, str) else stretch(part) for part in parts)


def _look(properties: str) -> str:
    return _NOT_FORMATTING.sub("", properties)


def _with_fields(items: list[_Item]) -> Iterator[_Item]:
    """A link's field is a pair around its words. Any other that ends in the paragraph is copied, result and all."""
    ends, unclosed = {}, list[int]()
    for index, item in enumerate(items):
        if item.field == "begin":
            unclosed.append(index)
        elif item.field == "end" and unclosed:
            ends[unclosed.pop()] = index
    index = 0
    while index < len(items):
        field = items[index : ends.get(index, index) + 1]
        depths = [0]
        for item in field:
            depths.append(depths[-1] + (item.kind == "open") - (item.kind == "close"))
        if len(field) == 1 or depths[-1] or min(depths) < 0:
            yield items[index]
            index += 1
            continue
        index += len(field)
        result = next((place + 1 for place, item in enumerate(field) if item.field == "separate"), 0)
        if result and not depths[result] and "HYPERLINK" in "".join(item.field for item in field[:result]):
            yield _Item("open", [part for item in field[:result] for part in item.raw])
            yield from (item._replace(kind="mark") if item.field else item for item in field[result:-1])
            yield _Item("close", field[-1].raw)
        else:
            yield _Item("x", [part for item in field for part in item.raw])
