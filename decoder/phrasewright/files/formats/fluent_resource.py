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
        for node in parse_fluent(self.text.replace("\ufeff", "\n", self.first)).body:
            if isinstance(node, ast.Junk):
                raise self.broken(span_of(node.annotations[0])[0], f"broken Fluent: {node.annotations[0].message}")
            if not isinstance(node, ast.Message | ast.Term):
                continue
            is_term = isinstance(node, ast.Term)
            name, (start, end) = "-" * is_term + node.id.name, span_of(node)
            entries.append(Entry(name, span_of(node.id)[0] - is_term, start + len(self.text[start:end].rstrip())))
            # A term's attributes are grammar for selectors, and a brand keeps its name.
            patterns = {} if is_term and "brand" in name else {name: node.value}
            patterns |= {
                f"{name}.{each.id.name}": each.value
                for each in node.attributes
                if not is_term and not _NO_TEXT.match(each.id.name)
            }
            for key, pattern in patterns.items():
                if pattern:
                    self._add_pattern(
                        pattern, key, " ".join(((node.comment and node.comment.content) or "").split()), entries[-1]
                    )

    def _add_pattern(self, pattern: ast.Pattern, key: str, note: str, entry: Entry) -> None:
        start, end = span_of(pattern)
        written = self.text[start:end]
        start, text = start + len(written) - len(written.lstrip()), written.strip()
        unit = Unit(Segment(text.replace("\r\n", "\n")), self.line_at(start), key, note=note, syntax="fluent")
        self.add(unit, (start, start + len(text)), lambda text: text.replace("\n", self.newline), entry)
