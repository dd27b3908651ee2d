"""Whole HTML pages. A unit is a run of text and inline elements, or an attribute that readers see."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from phrasewright.files.encoding import decode
from phrasewright.files.formats.document import Document, Outcome, Target, Unit
from phrasewright.files.formats.html_tree import HtmlNode, read_tree
from phrasewright.language.codes import base_language
from phrasewright.language.table import is_right_to_left
from phrasewright.text.edits import Edit, Span, edited
from phrasewright.text.entities import unescape
from phrasewright.text.read.markup import is_protected
from phrasewright.text.read.tags import ATTRIBUTE, Tag, scan_tags
from phrasewright_client.segments import Segment

_CHARSET = rb"""(?s)\A.{0,4096}?<(?:meta[^>]*charset|\?xml[^>]*encoding)\s*=\s*["']?([\w.-]+)"""
_VISIBLE = frozenset(
    "title alt placeholder label abbr summary aria-label aria-description aria-placeholder aria-roledescription "
    "aria-valuetext caption description".split()
)
_VISIBLE_META = re.compile(r"(?:og:|twitter:)?(?:description|title|keywords|image:alt)", re.IGNORECASE)
_VERBATIM = ("pre", "textarea")


class HtmlPage(Document):
    name = "html"
    suffixes = (".html", ".htm", ".xhtml")
    has_keys = False
    has_links = True

    def decoded(self) -> tuple[str, str]:
        return decode(self.data, _CHARSET)

    def read(self) -> None:
        self._to, root = self.purpose.to.replace("_", "-"), read_tree(self.text)
        self._page = next((node.tag for node in root.children if node.tag.name == "html"), None)
        self._language = base_language(self._page.attributes.get("lang", "")) if self._page else ""
        self.source_languages = {self._language} - {""}
        self._places: list[Span | tuple[Tag, str]] = []  # by unit: a run, or an attribute
        self._labelled: list[Tag] = []
        self._read(root, translated=True, is_in_run=False)

    def _is_translated(self, tag: Tag, inherited: bool) -> bool:
        language = base_language(tag.attributes.get("lang", ""))
        if is_protected(tag) or (language and language != (self._language or base_language(self.purpose.source))):
            return False
        return inherited or tag.attributes.get("translate", "no").lower() in ("yes", "")

    def _read(self, node: HtmlNode, translated: bool, is_in_run: bool) -> None:
        translated = self._is_translated(node.tag, translated)
        if translated:
            self._read_attributes(node.tag)
        translated = translated and node.tag.name not in _VERBATIM
        for start, end, children in self._runs(node):
            edges = [start, *(edge for child in children for edge in (child.tag.start, child.end)), end]
            own_text = "".join(self.text[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
            # Links with no words between them, as in a menu, are no sentence.
            is_run = translated and not is_in_run and any(map(str.isalpha, unescape(own_text)))
            if is_run:
                foreign = [(first - start, last - start) for first, last in self._foreign(children)]
                line = self.line_at(end - len(self.text[start:end].lstrip()))
                self.units.append(Unit(Segment(self.text[start:end], "html", protected=foreign), line, syntax="auto"))
                self._places.append((start, end))
            for child in children:
                self._read(child, translated, is_in_run or is_run)

    @staticmethod
    def _runs(node: HtmlNode) -> Iterator[tuple[int, int, list[HtmlNode]]]:
        start, inline = node.tag.end, list[HtmlNode]()
        for child in node.children:
            if child.holds_block:
                yield from ((start, child.tag.start, inline), (child.tag.start, child.end, [child]))
                start, inline = child.end, []
            else:
                inline.append(child)
        yield start, node.inner_end, inline

    def _foreign(self, nodes: list[HtmlNode]) -> Iterator[Span]:
        """Elements in another language. The translator knows the other kinds of protected element."""
        for node in nodes:
            if self._is_translated(node.tag, True):
                yield from self._foreign(node.children)
            elif not is_protected(node.tag):
                yield node.tag.start, node.end

    def _read_attributes(self, tag: Tag) -> None:
        attributes = tag.attributes
        kind = attributes.get("name") or attributes.get("property", "")
        for name, value in attributes.items():
            is_button = tag.name == "input" and attributes.get("type", "").lower() in ("submit", "button", "reset")
            is_described = tag.name == "meta" and name == "content" and _VISIBLE_META.fullmatch(kind)
            is_named = name in _VISIBLE or name in self.purpose.text_names
            if value.strip() and (is_named or is_described or (is_button and name == "value")):
                self.units.append(Unit(Segment(unescape(value)), self.line_at(tag.start), syntax="auto"))
                self._places.append((tag, name))
        if tag is self._page or attributes.keys() & {"lang", "xml:lang", "dir"}:
            self._labelled.append(tag)

    def places(self) -> list[Span]:
        """A run's outer spaces are layout. An attribute's place has its sign and its quotes."""
        spans = []
        for place in self._places:
            if isinstance(place[0], Tag):
                spans.append(self._value_of(place[0], str(place[1])))
            else:
                run = self.text[place[0] : int(place[1])]
                spans.append((place[0] + len(run) - len(run.lstrip()), place[0] + len(run.rstrip())))
        return spans

    def _value_of(self, tag: Tag, name: str) -> Span:
        attributes = ATTRIBUTE.finditer(self.text, tag.start + 1 + len(tag.name), tag.end - 1)
        return next((match.end(1), match.end()) for match in attributes if match[1].lower() == name)

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        changes: dict[Tag, dict[str, str]] = defaultdict(dict)
        for tag in self._labelled:
            changes[tag] = self._labels(tag)
        runs: list[Edit] = []
        for unit, place, outcome in zip(self.units, self._places, outcomes, strict=True):
            if isinstance(outcome, Target) and outcome.text != unit.segment.text:
                if isinstance(place[0], Tag):
                    changes[place[0]][str(place[1])] = outcome.text
                else:
                    runs.append((place[0], int(place[1]), outcome.text))
        retagged = {tag.start: (tag.end, self._with_attributes(tag, values)) for tag, values in changes.items()}
        edits = [(start, end, self._retag_run(start, end, text, retagged)) for start, end, text in runs]
        edits += [(start, end, text) for start, (end, text) in retagged.items()]
        return self.encoded(edited(self.text, edits))

    def _labels(self, tag: Tag) -> dict[str, str]:
        labels = {name: self._to for name in ("lang", "xml:lang") if name in tag.attributes}
        labels |= {"lang": self._to} if tag is self._page or labels else {}
        source = self._language or self.purpose.source
        before, after = ("rtl" if is_right_to_left(language) else "ltr" for language in (source, self._to))
        old = tag.attributes.get("dir", "").lower()
        is_stale = old == before != after or (tag is self._page and old != after and (old == "rtl" or after == "rtl"))
        return labels | ({"dir": after} if is_stale else {})

    def _retag_run(self, start: int, end: int, text: str, retagged: dict[int, tuple[int, str]]) -> str:
        """A run's tags come back byte for byte, so they are found again by their text. Takes them from `retagged`."""
        inside = [tag for tag in scan_tags(self.text, "html", start, end) if tag.start in retagged]
        new = {self.text[tag.start : tag.end]: retagged.pop(tag.start)[1] for tag in inside}
        return re.sub("|".join(map(re.escape, new)), lambda match: new[match[0]], text) if new else text

    def _with_attributes(self, tag: Tag, values: dict[str, str]) -> str:
        edits, missing, position = [], dict(values), tag.start + 1 + len(tag.name)
        for match in ATTRIBUTE.finditer(self.text, position, tag.end - 1):
            if match[1].lower() in missing:
                edits.append((match.end(1), match.end(), f'="{html.escape(missing.pop(match[1].lower()))}"'))
        edits += [(position, position, f' {name}="{html.escape(value)}"') for name, value in missing.items()]
        return edited(self.text, edits, tag.start, tag.end)
