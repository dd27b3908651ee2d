"""Mozilla's Fluent files. A unit is a message's value or one of its attributes."""

import re

from fluent.syntax import ast

from phrasewright.files.formats.document import Entry, Unit
from phrasewright.files.formats.resource import Resource
from phrasewright.text.messages.fluent import parse_fluent, span_of
from phrasewright_client.segments import Segment

_NO_TEXT = re.compile(r"(?i).*(?:access-?key|keycode|^key|^style|^href|^src)$")


class FluentResource(Resource):
    name = "fluent"
    suffixes = (".ftl",)

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        """FreeMarker's templates have the suffix too."""
        return not re.search(rb"(?m)^[ \t]*+<[#@!]", head)

    def read_strings(self) -> None:
        if alone := re.search(r"\r(?!\n)", self.text):
            raise self.broken(alone.start(), "a line ends in CR alone, which Fluent does not read as a line's end")
        entries: list[Entry] = []
        self.root = Entry("", self.first, len(self.text), children=entries, inner_start=self.first)
        for node in parse_fluent("\n" * self.first + self.text[self.first :]).body:
            if isinstance(node, ast.Junk):
                raise self.broken(span_of(node.annotations[0])[0], f"broken Fluent: {node.annotations[0].message}")
            if not isinstance(node, ast.Message | ast.Term):
                continue
            is_term = isinstance(node, ast.Term)
            name, (start, end) = "-" * is_term + node.id.name, span_of(node)
            entries.append(Entry(name, span_of(node.id)[0] - is_term, start + len(self.text[start:end].rstrip())))
            note = " ".join(((node.comment and node.comment.content) or "").split())
            # A brand keeps its name, and a term's attributes are grammar for selectors.
            if node.value:
                self._add_pattern(node.value, name, note, entries[-1], is_text=not (is_term and "brand" in name))
            for each in node.attributes:
                is_text = not is_term and not _NO_TEXT.match(each.id.name)
                self._add_pattern(each.value, f"{name}.{each.id.name}", note, entries[-1], is_text)

    def _add_pattern(self, pattern: ast.Pattern, key: str, note: str, entry: Entry, is_text: bool) -> None:
        start, end = span_of(pattern)
        written = self.text[start:end]
        text = written.strip()
        start += len(written) - len(written.lstrip())
        unit = Unit(Segment(text.replace("\r\n", "\n")), self.line_at(start), key, note=note, syntax="fluent")
        add = self.add if is_text else self.add_constant
        add(unit, (start, start + len(text)), lambda text: text.replace("\n", self.newline), entry)
