"""Files with one segment a line: text, and JSON Lines."""

import re
from collections.abc import Sequence

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Outcome, Target, Unit
from phrasewright.files.streams import jsonl
from phrasewright.text.edits import Span, edited
from phrasewright_client.segments import Segment


class PlainText(Document):
    name = "text"
    suffixes = (".txt", ".text")
    has_keys = False

    def read(self) -> None:
        text, markup = self.text, self.purpose.markup
        if "\0" in text:
            raise InputError(f"line {self.line_at(text.index(chr(0)))}: not UTF-8 text; it has a NUL character")
        self._spans = [line.span() for line in re.compile(r"\S[^\r\n]*").finditer(text, self.first)]
        self.units = [Unit(Segment(text[start:end], markup), self.line_at(start)) for start, end in self._spans]

    def places(self) -> list[Span]:
        return self._spans

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        edits = [(*span, o.text) for span, o in zip(self._spans, outcomes, strict=True) if isinstance(o, Target)]
        return edited(self.text, edits).encode(self.encoding)


class JsonLines(Document):
    name = "jsonl"
    suffixes = (".jsonl", ".ndjson")
    has_keys = False
    has_portable_texts = False
    takes_memory = False  # a memory has no alignment to give

    def read(self) -> None:
        text, markup = self.text[self.first :], self.purpose.markup
        for number, line in enumerate(text.removesuffix("\n").split("\n") if text else (), 1):
            try:
                self.units.append(Unit(jsonl.parse_segment(line, markup), number))
            except InputError as error:
                self.units.append(Unit(Segment(""), number, error=str(error)))

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        lines = (
            jsonl.format_translation(outcome.translation, outcome.is_doubtful)
            if isinstance(outcome, Target) and outcome.translation
            else jsonl.format_error(f"line {number}: {outcome}")
            for number, outcome in enumerate(outcomes, 1)
        )
        return "".join(f"{line}\n" for line in lines).encode()
