"""What the formats that are XML have in common."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Entry
from phrasewright.files.formats.xml_file import XmlFile, local_name

_COMMENT = re.compile(r"(?s)<!--(.*?)-->\s*\Z")


def has_root(head: bytes, name: str) -> bool:
    """By a file's first bytes, in any encoding that has ASCII in it."""
    plain = re.sub(rb"(?s)<!--.*?-->|<[?!][^>]*>", b"", head.replace(b"\0", b""))
    return bool(re.match(rb"[^<]{0,400}<(?:\w+:)?" + name.encode() + rb"[\s>/]", plain))


class XmlDocument(Document):
    root_name = ""
    has_verbatim_lines = True

    def decoded(self) -> tuple[str, str]:
        self.file = XmlFile(self.data)
        if (found := local_name(self.file.root)) != self.root_name:
            line = self.file.text.count("\n", 0, self.file.places[self.file.root].start) + 1
            raise InputError(f"line {line}: not {self.name.upper()}: its root element is <{found}>")
        return self.file.text, self.file.encoding

    def entry(self, element: Element, name: str, parent: Entry | None = None, holds_entries: bool = False) -> Entry:
        place = self.file.places[element]
        entry = Entry(
            name, place.start, place.end, children=[] if holds_entries else None, inner_start=place.inner_start
        )
        if parent and parent.children is not None:
            parent.children.append(entry)
        return entry

    def line_of(self, element: Element) -> int:
        return self.line_at(self.file.places[element].start)

    def with_comments(self, parent: Element) -> Iterator[tuple[Element, str]]:
        """Yield each child with the comment right before it."""
        position = self.file.places[parent].inner_start
        for child in parent:
            between = self.text[position : self.file.places[child].start]
            found = _COMMENT.match(between, max(between.rfind("<!--"), 0))
            yield child, " ".join(found[1].split()) if found else ""
            position = self.file.places[child].end

    def content_span(self, element: Element) -> tuple[int, int]:
        return self.file.places[element].inner_start, self.file.places[element].inner_end

    def escaped(self, text: str) -> str:
        """Escape a text as an element's content."""
        return escape(text, {"\r": "&#13;"}).replace("\n", self.newline)
