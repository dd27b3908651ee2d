"""SubRip and WebVTT. A cue's lines are one sentence, unless each is another speaker's."""

import html
import re
from collections.abc import Iterator
from functools import partial

from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.resource import Resource
from phrasewright.files.formats.subtitle_lines import CODE, joined, wrapped
from phrasewright.text.edits import Span
from phrasewright_client.segments import Segment

_BLOCK = re.compile(r"(?:[^\S\r\n]*+\S[^\r\n]*+(?:\r\n?|\n|\Z))++")
_TIME = r"(?:\d++:)?\d\d?:\d\d?[,.:]\d{1,3}"
_TIMING = re.compile(rf"[^\S\r\n]*+{_TIME}\s*+-->\s*+{_TIME}[^\r\n]*+\s*+")
_SPEAKER = re.compile(rf"[\r\n]++(?=(?:{CODE})*+\s?[-–—]|<v[ .])")
_END_OF_CUE = re.compile(r"[^\S\r\n]*+(?:(?>\r\n?|\n)[^\S\r\n]*+)?(?:[\r\n]|\Z)")
_LEAD = re.compile(r"(?:\{\\[^{}]*+\}|\s)*+")
_KEPT = re.compile(rf"<{_TIME}>|\{{\\[^{{}}]{{0,200}}+\}}")


class SubRip(Resource):
    name = "srt"
    suffixes = (".srt",)
    has_keys = False

    def read_strings(self) -> None:
        has_cue = False
        for block in _BLOCK.finditer(self.text, self.first):
            lines = re.compile(r"(?:[^\r\n]*+(?:\r\n?|\n))??(?=[^\r\n]*-->)").match(self.text, *block.span())
            timing = lines and _TIMING.match(self.text, lines.end(), block.end())
            if self.is_no_cue(block[0]):
                continue
            if not timing and (lines or not has_cue or re.match(r"\s*\d+\s+\d", block[0])):
                raise self.broken(
                    lines.end() if lines else block.start(),
                    "expected a cue's times, such as 00:00:01,000 --> 00:00:02,000",
                )
            has_cue = True
            start = timing.end() if timing else block.start()  # text after an empty line belongs to the cue before
            for span in self._speeches(start, block.start() + len(block[0].rstrip())):
                self._add_speech(span)

    def is_no_cue(self, block: str) -> bool:
        return False

    def _speeches(self, start: int, end: int) -> Iterator[Span]:
        for change in _SPEAKER.finditer(self.text, start, end):
            yield start, change.start()
            start = change.end()
        yield start, max(start, end)

    def _add_speech(self, span: Span) -> None:
        start = _LEAD.match(self.text, *span).end()  # type: ignore[union-attr]
        lines = [line.strip() for line in self.text[start : span[1]].splitlines()]
        text = self.as_html(joined(lines))
        segment = Segment(text, "html", protected=[match.span() for match in _KEPT.finditer(text)])
        may_grow = bool(_END_OF_CUE.match(self.text, span[1])) and not re.match(rf"(?:{CODE})*[-–—]", text)
        self.add(
            Unit(segment, self.line_at(start), syntax="plain"),
            (start, span[1]),
            partial(self._written, len(lines), may_grow),
        )

    def as_html(self, text: str) -> str:
        """SubRip has tags, but no entities."""
        return text.replace("&", "&amp;")

    def from_html(self, text: str) -> str:
        return html.unescape(text).replace("-->", "->")

    def _written(self, lines: int, may_grow: bool, text: str) -> str:
        return self.newline.join(wrapped(self.from_html(text), lines, may_grow, self.purpose.to))


class WebVtt(SubRip):
    name = "vtt"
    suffixes = (".vtt",)

    def read_strings(self) -> None:
        if not self.text.startswith("WEBVTT", self.first):
            raise self.broken(0, "a WebVTT file begins with WEBVTT")
        header = _BLOCK.search(self.text, self.first)
        if header and (language := re.compile(r"(?m)^Language: *([\w-]+)").search(self.text, *header.span())):
            self.source_languages = {language[1]}
            self.fixed_edits.append((*language.span(1), self.purpose.to))
        super().read_strings()

    def is_no_cue(self, block: str) -> bool:
        return bool(re.match(r"(?:WEBVTT|NOTE|STYLE|REGION)\b", block)) and "-->" not in block

    def as_html(self, text: str) -> str:
        return text

    def from_html(self, text: str) -> str:
        return text.replace("-->", "--&gt;")
