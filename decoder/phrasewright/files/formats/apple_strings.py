"""Apple's .strings files."""

import re

from phrasewright.files.formats.document import Entry, Unit
from phrasewright.files.formats.escapes import unescaped
from phrasewright.files.formats.resource import Resource
from phrasewright.text.messages.c import printf_syntax
from phrasewright_client.segments import Segment

_BLANK = r"(?:\s++|/\*.*?\*/|//[^\r\n]*+)*+"
_STRING = r'"(?:[^"\\]|\\.)*+"|[\w.$:/-]++'
_SKIP = re.compile(_BLANK, re.DOTALL)
_ENTRY = re.compile(rf"({_STRING}){_BLANK}(?:={_BLANK}({_STRING}){_BLANK})?;(?:[ \t]*+//[^\r\n]*+)?", re.DOTALL)
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def _read(written: str) -> str:
    return unescaped(written[1:-1].replace("\r\n", "\n")) if written.startswith('"') else written


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


class AppleStrings(Resource):
    name = "strings"
    has_verbatim_lines = True
    shows_key_if_missing = True
    suffixes = (".strings",)

    def read_strings(self) -> None:
        entries: list[Entry] = []
        self.root, position = (
            Entry("", self.first, len(self.text), children=entries, inner_start=self.first),
            self.first,
        )
        while (blank := _SKIP.match(self.text, position)) and blank.end() < len(self.text):
            if not (found := _ENTRY.match(self.text, blank.end())):
                raise self.broken(blank.end(), 'expected "key" = "value"; is a quotation mark or a semicolon missing?')
            key, text, position = _read(found[1]), _read(found[2] or found[1]), found.end()
            entries.append(Entry(key, *found.span()))
            note = " ".join(re.split(r"/\*|//", blank[0])[-1].replace("*/", "").split())
            unit = Unit(Segment(text), self.line_at(found.start()), key, note=note, syntax=printf_syntax(text))
            if found[2]:
                self.add(unit, found.span(2), _quoted, entries[-1])
            else:  # a key alone is its own value
                self.add(unit, (found.end(1), found.end(1)), lambda text: f" = {_quoted(text)}", entries[-1])
