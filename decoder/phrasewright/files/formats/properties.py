"""Java's resource bundles."""

import re
from functools import partial
from pathlib import Path

from phrasewright.files.formats.document import Entry, Unit
from phrasewright.files.formats.escapes import in_ascii, unescaped
from phrasewright.files.formats.keyed_tree import looks_like_a_locale_file
from phrasewright.files.formats.resource import Resource
from phrasewright.files.frameworks.framework import Leaf
from phrasewright_client.segments import Segment

_CONTINUED = r"\\(?:\r\n?|\n)[ \t\f]*+"
_SPACE = rf"(?:[ \t\f]|{_CONTINUED})*+"
_LINE = re.compile(
    r"\s*+(?:[#!](?P<comment>[^\r\n]*+)"
    rf"|(?P<key>(?:{_CONTINUED}|\\.|[^\s=:\\])*+){_SPACE}(?P<sign>[=:]?){_SPACE}(?P<value>(?:{_CONTINUED}|\\.?|[^\r\n\\])*+))"
)
_BAD_ESCAPE = re.compile(r"\\(?:(u(?![0-9a-fA-F]{4}))|.)")
_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", "\f": "\\f"})
_BUNDLE_NAME = re.compile(r"(?i)messages|bundle|strings|labels|texts|resources")


def _read(written: str) -> str:
    return unescaped(re.sub(rf"(\\[^\r\n])|{_CONTINUED}", r"\1", written)) if "\\" in written else written


class Properties(Resource):
    name = "properties"
    suffixes = (".properties",)

    @classmethod
    def is_for_translation(cls, path: Path) -> bool:
        return bool(_BUNDLE_NAME.search(path.stem)) or looks_like_a_locale_file(path)

    def spelling_habit(self, style: bytes) -> bool:
        """Say whether it keeps to ASCII. Java reads a file as UTF-8 or as Latin-1, and ASCII is right for both."""
        return (style or self.data).isascii() and (not style or b"\\u" in style or self.data.isascii())

    def read_strings(self) -> None:
        entries, comments = list[Entry](), list[str]()
        self.root = Entry("", self.first, len(self.text), children=entries, inner_start=self.first)
        keeps_ascii = self.spelling_habit(self.purpose.style)
        for line in _LINE.finditer(self.text, self.first):
            if line["comment"] is not None:
                comments.append(line["comment"].strip())
            elif line["key"]:
                if any(escape[1] for escape in _BAD_ESCAPE.finditer(line[0])):
                    raise self.broken(line.start("key"), "\\u needs four hexadecimal digits; write a backslash as \\\\")
                key, text = _read(line["key"]), _read(line["value"])
                entries.append(Entry(key, line.start("key"), line.end()))
                unit = Unit(Segment(text), self.line_at(line.start("key")), key, note=" ".join(comments), syntax="java")
                leaf = Leaf((key,), text, {}, self.purpose.path, self.name)
                self.add_string(unit, leaf, line.span("value"), partial(_written, keeps_ascii), entries[-1])
                comments = []


def _written(keeps_ascii: bool, text: str) -> str:
    escaped = re.sub(r"\A(?=[ =:])", r"\\", text.translate(_ESCAPES))
    return in_ascii(escaped) if keeps_ascii else escaped
