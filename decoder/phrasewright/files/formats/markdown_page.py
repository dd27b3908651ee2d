"""Markdown. markdown-it finds the blocks, and a unit is the text of a paragraph, a heading or a table's cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar

from phrasewright.files.formats.document import Outcome, Purpose, Unit
from phrasewright.files.formats.html_page import HtmlPage
from phrasewright.files.formats.markdown_anchors import Slugs, linked_fragments
from phrasewright.files.formats.resource import Resource
from phrasewright.files.formats.yaml_tree import read_yaml
from phrasewright.text.edits import Edit, Span, edited
from phrasewright_client.segments import Segment

_BREAK = r"(?:\r\n?|\n)"
_FRONT_MATTER = re.compile(rf"(?s)(---|\+\+\+)[ \t]*{_BREAK}(.*?)(?<=[\r\n])\1[ \t]*(?:{_BREAK}|\Z)")
_VISIBLE_MATTER = ("title", "description", "sidebar_label", "subtitle", "summary")
_DIRECTIVE = re.compile(r"(?m)^[ \t]*+:{3,}+(?:[ ]?[\w-]++(?:\[([^\]\r\n]*+)\]|[ \t]++([^{\r\n]*[^{\s]))?)?[^\r\n]*+")
_ADMONITION = re.compile(  # and a tab, as MkDocs writes them
    r'(?m)^([ \t]*+)(?:(?:!!!|\?\?\?\+?)(?: ?[\w-]++){1,5}|===[!+]?(?= "))'
    r'(?: ++"([^\r\n]*)"|(?=\s++(?:(?<=    )|(?<=\t))))[ \t]*+(?=\r?$)'  # it has a title or a body
)
_MATH = re.compile(r"(?ms)^[ \t]*\$\$[ \t\r]*$.{1,20000}?^[ \t]*\$\$[ \t\r]*$")
_HIGHLIGHTED = re.compile(  # code between the tags of Hugo, Jekyll, Hexo or Eleventy
    r"(?ms)^[ \t]*\{(?:\{[<%]|%)-?\s*(highlight|code(?:block)?|mermaid|katex|math|script|comment)\b[^\r\n]*$"
    r".{0,50000}?\{(?:\{[<%]\s*/\s*|%-?\s*end)\1\s*-?[>%]\}\}?"
)
_LEAD = re.compile(r"\[[ xX]\]\s+|\[\^[^\s\]]+\]:\s+|\[![A-Z]+\]\s+|")
_CELL = re.compile(r"(?:\\.|[^|\r\n])+")
_STARTS_A_BLOCK = re.compile(r"(?m)^(?:\d{1,9}(?=[.)]\s)|(?=[-+*]\s|#{1,6}\s|>|=+$|:::))")
_BRACKETED = re.compile(r"(?<![\]\\])\[([^\[\]]{1,400})\](?:\[\]|(?![(\[]))")


class MarkdownPage(Resource):
    name = "markdown"
    suffixes: ClassVar[tuple[str, ...]] = (".md", ".markdown")
    has_code_fences = True
    has_keys = False
    has_links = True
    switched_off: tuple[str, ...] = ()  # rules of markdown-it

    def read_strings(self) -> None:
        self._slugs, self._linked = Slugs(), linked_fragments(self.text, self.purpose.folder)
        self._pages: list[tuple[Span, HtmlPage]] = []
        self._lines = [self.first, *(match.end() for match in re.finditer(_BREAK, self.text)), len(self.text)]
        matter = _FRONT_MATTER.match(self.text, self.first)
        hidden = [(0, matter.end() if matter else self.first)]
        if matter and matter[1] == "---":
            self._read_front_matter(*matter.span(2))
        # What only an extension knows is hidden from the parser, unless it stands in code.
        code = [self._span(token.map) for token in self._parse(hidden)[0] if token.type in ("fence", "code_block")]
        outside = _blanked(self.text, hidden + code)
        directives = list(_DIRECTIVE.finditer(outside))
        hidden += [
            match.span() for match in (*directives, *_MATH.finditer(outside), *_HIGHLIGHTED.finditer(outside))
        ] + self.code_spans(outside)
        tokens, references = self._parse(hidden)
        self._labels, self._visible = {label.lower() for label in references}, _blanked(self.text, hidden)
        for title in (match.span(match.lastindex) for match in directives if match.lastindex):
            self._add_text([title])
        for title in (match.span(2) for match in _ADMONITION.finditer(outside) if match[2]):
            self._add_text([title])
        for before, token in zip([None, *tokens], tokens, strict=False):
            self._read_token(token, before)
        self._sort_units()

    def code_spans(self, outside: str) -> list[Span]:
        return []

    def protected(self, text: str) -> list[Span]:
        """A link that is only a label must keep it."""
        return [
            match.span() for match in _BRACKETED.finditer(text) if " ".join(match[1].lower().split()) in self._labels
        ]

    def _parse(self, hidden: list[Span]) -> tuple[list[Any], dict[str, Any]]:
        from markdown_it import MarkdownIt  # slow to import

        parser, found = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table"), dict[str, Any]()
        # An admonition's body is indented like that of a list item, so the parser is shown one with an empty heading.
        shown = _ADMONITION.sub(r"\1-   #", _blanked(self.text, hidden))
        tokens = parser.disable(["inline", *self.switched_off]).parse(shown, found)
        return tokens, found.get("references", {})

    def _span(self, lines: Sequence[int]) -> Span:
        return self._lines[lines[0]], self._lines[min(lines[1], len(self._lines) - 1)]

    def _read_front_matter(self, start: int, end: int) -> None:
        for value in (
            (item for document in read_yaml(self.text, start, end) for item in document.items) if start < end else ()
        ):
            if value.entry.name in _VISIBLE_MATTER and value.text:
                self.add(
                    Unit(Segment(value.text), self.line_at(value.span[0]), syntax="auto"), value.span, value.encode
                )

    def _read_token(self, token: Any, before: Any) -> None:
        if token.type == "html_block":
            start, end = self._span(token.map)
            page = HtmlPage(self.text[start:end].encode(), Purpose(self.purpose.to, self.purpose.source))
            self._pages.append(((start, end), page))
        elif token.type == "tr_open":
            start, end = self._span(token.map)
            start += len(self._visible[start:end]) - len(self._visible[start:end].lstrip("> \t"))
            for cell in _CELL.finditer(self._visible, start, end):
                self._add_text([_trimmed(cell[0], cell.start())])
        elif token.type == "inline" and before.type in ("paragraph_open", "heading_open") and token.content:
            self._add_text(
                list(self._line_spans(token)),
                self._slugs.next(token.content) if before.type == "heading_open" else None,
            )

    def _line_spans(self, token: Any) -> Iterator[Span]:
        """The parser gives a block's text without the marks of its containers."""
        for number, line in enumerate(token.content.split("\n"), token.map[0]):
            words = line.strip()
            if (start := self._visible.rfind(words, *self._span((number, number + 1)))) < 0:
                raise self.broken(self._lines[number], "it has a character that Markdown does not allow")
            yield start, start + len(words)

    def _add_text(self, lines: list[Span], slug: str | None = None) -> None:
        """A wrapped line is a space. The translation has a line for each hard break."""
        text, hard_break = self.text[slice(*lines[0])], ""
        for (_, end), (start, last) in pairwise(lines):
            is_hard = text.endswith("\\") or self.text.startswith("  ", end) or re.fullmatch(r"\[![A-Z]+\]", text)
            hard_break = self.text[end:start] if is_hard else hard_break
            text += ("\n" if is_hard else " ") + self.text[start:last]
        lead = _LEAD.match(text).end()  # type: ignore[union-attr]
        start = lines[1][0] if lead and text[lead - 1] == "\n" else lines[0][0] + lead
        text = text[lead:]
        anchor = f'<a id="{slug}"></a>' if slug in self._linked and "{#" not in text and "<a " not in text else ""
        unit = Unit(Segment(text, protected=self.protected(text)), self.line_at(start), syntax="markdown")
        self.add(unit, (start, lines[-1][1]), partial(_written, text, hard_break, anchor))

    def _sort_units(self) -> None:
        order = sorted(range(len(self.units)), key=lambda index: self._slots[index].value)
        self.units, self._slots = [self.units[index] for index in order], [self._slots[index] for index in order]
        self._own = len(self.units)
        for (start, _), page in self._pages:
            self.units += [replace(unit, line=unit.line + self.line_at(start) - 1) for unit in page.units]

    def places(self) -> list[Span]:
        in_html = [(start + first, start + last) for (start, _), page in self._pages for first, last in page.places()]
        return super().places() + in_html

    def edits(self, outcomes: Sequence[Outcome]) -> list[Edit]:
        edits, first = super().edits(outcomes), self._own
        for span, page in self._pages:
            edits.append((*span, page.write(outcomes[first : first + len(page.units)]).decode(page.encoding)))
            first += len(page.units)
        return edits


def _blanked(text: str, spans: list[Span]) -> str:
    edits, position = list[Edit](), 0
    for start, end in sorted(spans):
        start, position = max(start, position), max(end, position)
        edits.append((start, position, re.sub(r"[^\r\n]", " ", text[start:position])))
    return edited(text, edits)


def _trimmed(text: str, start: int) -> Span:
    first = start + len(text) - len(text.lstrip())
    return first, first + len(text.strip())


def _written(source: str, hard_break: str, anchor: str, text: str) -> str:
    """A translation that begins like a list or a heading must not become one."""
    escaped = text if _STARTS_A_BLOCK.search(source) else _STARTS_A_BLOCK.sub(r"\g<0>\\", text)
    return anchor * ("<a id=" not in text) + escaped.replace("\n", hard_break or " ")
