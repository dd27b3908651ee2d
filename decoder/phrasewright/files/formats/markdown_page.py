"""Markdown. markdown-it finds the blocks, and a unit is the text of a paragraph, a heading or a table's cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar

from phrasewright.files.formats.document import Outcome, Purpose, Unit
from phrasewright.files.formats.html_page import HtmlPage
from phrasewright.files.formats.markdown_anchors import Slugs, linked_fragments, with_anchor
from phrasewright.files.formats.page_properties import Property, of_front_matter, of_tag, titles_of_links
from phrasewright.files.formats.resource import Resource
from phrasewright.files.frameworks.registry import site_of
from phrasewright.language.codes import base_language
from phrasewright.text.edits import Edit, Span, edited
from phrasewright.text.messages.markdown import ATTRIBUTES
from phrasewright.text.messages.template_tags import TEMPLATE_TAG
from phrasewright_client.segments import Segment

_CODE_SPAN = r"(?P<ticks>`++)(?s:.{1,2000}?)(?P=ticks)"
_BREAK = r"(?:\r\n?|\n)"
_FRONT_MATTER = re.compile(rf"(?s)(---|\+\+\+)[ \t]*{_BREAK}(.*?)(?<=[\r\n])\1[ \t]*(?:{_BREAK}|\Z)")
_DIRECTIVE = re.compile(r"(?m)^[ \t]*+:{3,}+(?:[ ]?[\w-]++(?:\[([^\]\r\n]*+)\]|[ \t]++([^{\r\n]*[^{\s]))?)?[^\r\n]*+")
_ADMONITION = re.compile(  # and a tab, as MkDocs writes them
    r'(?m)^([ \t]*+)(?:(?:!!!|\?\?\?\+?)(?: ?[\w-]++){1,5}|===[!+]?(?= "))'
    r'(?: ++"([^\r\n]*)"|(?=\s++(?:(?<=    )|(?<=\t))))[ \t]*+(?=\r?$)'  # it has a title or a body
)
_MATH = re.compile(
    r"(?ms)^[ \t]*(?:\$\$(?:[^$\r\n]|\r?\n(?![ \t\r]*$)|(?<=\$\$)\s+){1,20000}?\$\$|\$\$[ \t\r]*$.{1,20000}?^[ \t]*\$\$"
    r"|\\\[[ \t\r]*$.{1,20000}?\\\])[ \t\r]*$"
)
# VitePress and MkDocs include a file or a table of contents with such a line.
_INCLUSION = re.compile(r"(?mi)^[ \t]*+(?:<<< ?[@./\w][^\r\n]*+|-+8<-+ [^\r\n]*+|\[\[?_?toc_?\]\]?[ \t]*+(?=\r?$))")
_TEMPLATE_TAG = re.compile(TEMPLATE_TAG)
_TEMPLATE_LINE = re.compile(rf"(?m)^[ \t]*+(?:(?>{TEMPLATE_TAG})[ \t]*+)++(?=\r?$)")
_TAG = re.compile(
    rf"""{_CODE_SPAN}|(?P<tag>{TEMPLATE_TAG}|<[A-Za-z][\w.:-]*+(?:"[^"]*+"|'[^']*+'|=\{{[^{{}}]*+\}}|[^<>"'])*+>)"""
)
_ALERT = re.compile(r"\[![A-Za-z]+\][+-]?[ \t]+\S")
_ANCHOR = re.compile(r"\{ ?#[\w:.-]+ ?\}")
_HIGHLIGHTED = re.compile(  # code between the tags of Hugo, Jekyll, Hexo or Eleventy
    r"(?ms)^[ \t]*\{(?:\{[<%]|%)-?\s*(highlight|code(?:block)?|mermaid|katex|math|script|comment)\b[^\r\n]*$"
    r".{0,50000}?\{(?:\{[<%]\s*/\s*|%-?\s*end)\1\s*-?[>%]\}\}?"
)
_FILE_TREE = re.compile(r"(?ms)^[ \t]*<FileTree>.{0,20000}?</FileTree>")  # Starlight's
# A list of attributes for the block beside it, and the long form of an abbreviation.
_OWN_LINE = re.compile(rf"(?mx) ^ [ \t]*+ (?: {ATTRIBUTES} | \*\[ [^\]\r\n]{{1,80}} \]: [^\r\n]*+ ) [ \t]*+ (?= \r?$ )")
_VERBATIM = _MATH, _HIGHLIGHTED, _INCLUSION, _FILE_TREE, _OWN_LINE
_BLOCK = re.compile(r"(?m)^[ \t]*+/{3,}+(?: ?[\w-]++(?: ?\| ?([^\r\n]*\S))?)?[ \t]*+(?=\r?$)")  # PyMdown's
_DEFINITION = re.compile(r"(?m)^([ \t]*+):(?=[ \t]++\S)")  # it is shown to the parser as an item of a list
_LEAD = re.compile(r"\[[ xX]\]\s+|\[\^[^\s\]]+\]:\s+|\[![A-Za-z]+\][+-]?\s+|")
_CELL = re.compile(r"(?:\\.|[^|\r\n])+")
_STARTS_A_BLOCK = re.compile(r"(?m)^(?:\d{1,9}(?=[.)]\s)|(?=[-+*]\s|#{1,6}\s|>|=+$|:::))")
_BRACKETED = re.compile(rf"{_CODE_SPAN}(?!\])|(?<![\]\\])\[(?P<label>[^\[\]]{{1,400}})\](?:(?P<empty>\[\])|(?![(\[]))")


class MarkdownPage(Resource):
    name = "markdown"
    suffixes: ClassVar[tuple[str, ...]] = (".md", ".markdown")
    has_code_fences = True
    has_keys = False
    has_links = True
    switched_off: tuple[str, ...] = ()  # rules of markdown-it

    def read_strings(self) -> None:
        self._slugs, self._linked = Slugs(), linked_fragments(self.text, self.purpose.folder)
        self._generator, self._site = site_of(self.purpose.folder and self.purpose.folder.absolute())
        self._pages: list[tuple[Span, HtmlPage]] = []
        self._lines = [self.first, *(match.end() for match in re.finditer(_BREAK, self.text)), len(self.text)]
        matter = _FRONT_MATTER.match(self.text, self.first)
        hidden = [(0, matter.end() if matter else self.first)]
        self._inner: dict[Span, Span] = {}  # each property within a paragraph, by its value
        if matter:
            for each in of_front_matter(self.text, matter.span(2), matter[1] == "+++", self.purpose.text_names):
                self._add_property(each)
                self._localize(each)
                self.title = each.text if each.name == "title" else self.title
        # What only an extension knows is hidden from the parser, unless it stands in code.
        code = [self._span(token.map) for token in self._parse(hidden)[0] if token.type in ("fence", "code_block")]
        outside = _blanked(self.text, hidden + code)
        directives = [*_DIRECTIVE.finditer(outside), *_BLOCK.finditer(outside)]
        verbatim = [match.span() for each in _VERBATIM for match in each.finditer(outside)]
        outside = _blanked(outside, verbatim)
        # A line of nothing but tags ends a paragraph, so that no word moves past it.
        tag_lines = [match.span() for match in _TEMPLATE_LINE.finditer("\n" * self.first + outside[self.first :])]
        tag_lines += self.code_spans(_blanked(outside, tag_lines))
        hidden += [*(match.span() for match in directives), *verbatim, *tag_lines]
        tokens, references = self._parse(hidden)
        for start, end in tag_lines:
            if not self.text.startswith(("import", "export"), start):
                self._read_tags((start, end), is_inner=False)
        self._labels, self._visible = {label.lower() for label in references}, _blanked(self.text, hidden)
        # After `/// html |` comes a selector.
        for title in (each.span(each.lastindex) for each in directives if each.lastindex and "/ html" not in each[0]):
            self._add_text([title])
        for title in (match.span(2) for match in _ADMONITION.finditer(outside) if match[2]):
            self._add_text([title])
        for before, token in zip([None, *tokens], tokens, strict=False):
            self._read_token(token, before)
        self._sort_units()

    def code_spans(self, outside: str) -> list[Span]:
        return []

    def protected(self, text: str) -> list[Span]:
        return []

    def _with_full_references(self, text: str) -> str:
        """`[words]` is read as `[words][words]`, so that its words can change while its label stays."""

        def full(found: re.Match[str]) -> str:
            label = found["label"] or ""
            is_a_link = found["empty"] or " ".join(label.lower().split()) in self._labels
            has_words = any(map(str.isalpha, re.sub(_CODE_SPAN, "", label))) and not label.startswith("^")
            return f"[{label}][{label}]" if is_a_link and has_words else found[0]

        return _BRACKETED.sub(full, text) if "[" in text else text

    def _parse(self, hidden: list[Span]) -> tuple[list[Any], dict[str, Any]]:
        from markdown_it import MarkdownIt  # slow to import

        parser, found = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table"), dict[str, Any]()
        # An admonition's body is indented like that of a list item, so the parser is shown one with an empty heading.
        shown = _ADMONITION.sub(r"\1-   #", _blanked(self.text, hidden))
        shown = _DEFINITION.sub(r"\1-", shown)
        tokens = parser.disable(["inline", *self.switched_off]).parse(shown, found)
        return tokens, found.get("references", {})

    def _span(self, lines: Sequence[int]) -> Span:
        return self._lines[lines[0]], self._lines[min(lines[1], len(self._lines) - 1)]

    def _add_property(self, found: Property, is_inner: bool = False) -> None:
        line = self.line_at(found.span[0])
        if found.is_text and any(map(str.isalpha, found.text)):
            self.add(Unit(Segment(found.text), line, syntax="auto"), found.span, found.encode)
            if is_inner:
                self._inner[found.span] = found.whole
        elif found.looks_like_prose:
            self.copied_prose.append((line, found.name))

    def _localize(self, found: Property) -> None:
        """A translation names its own language, and must not take its source's address."""
        language = self.purpose.own_name or self.purpose.to
        value = self._generator.address_in(language, found.name, found.text, self._site)
        if found.name == "lang" and base_language(found.text) == base_language(self.purpose.source):
            value = language
        if value and not found.is_text:
            self.fixed_edits.append((*found.span, found.encode(value)))

    def _read_tags(self, span: Span, is_inner: bool) -> None:
        for tag in (each for each in _TAG.finditer(self.text, *span) if each["tag"]):
            if tag[0].startswith(("{{</*", "{{%/*")):
                continue  # Hugo shows it as an example
            properties = list(of_tag(self.text, tag.span(), self.purpose.text_names))
            for each in properties:
                self._add_property(each, is_inner)
            # HTML's own elements are a matter of style, and the paragraph's checks see them.
            if not re.match("<[a-z]+[\\s/>]", tag[0]):
                texts = [(*each.span, "…") for each in properties if each.is_text or each.looks_like_prose]
                self.skeleton.append(
                    (self.line_at(tag.start()), " ".join(edited(self.text, texts, *tag.span()).split()))
                )

    def _read_token(self, token: Any, before: Any) -> None:
        if token.type == "fence":
            self.skeleton.append((token.map[0] + 1, "```" + re.sub(r"(?s)[^\w+#-].*", "", token.info.strip())))
        elif token.type == "html_block":
            start, end = self._span(token.map)
            page = HtmlPage(
                self.text[start:end].encode(),
                Purpose(self.purpose.to, self.purpose.source, text_names=self.purpose.text_names),
            )
            self._pages.append(((start, end), page))
        elif token.type == "tr_open":
            start, end = self._span(token.map)
            start += len(self._visible[start:end]) - len(self._visible[start:end].lstrip("> \t"))
            for cell in _CELL.finditer(self._visible, start, end):
                self._add_text([_trimmed(cell[0], cell.start())])
        elif token.type == "inline" and before.type in ("paragraph_open", "heading_open") and token.content:
            lines = list(self._line_spans(token))
            if len(lines) > 1 and _ALERT.match(token.content):
                self._add_text([lines.pop(0)])  # the alert's title
            self._add_text(lines, self._slugs.next(token.content) if before.type == "heading_open" else None)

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
            hard_break = self.text[end:start] if is_hard and not hard_break.startswith("  ") else hard_break
            text += ("\n" if is_hard else " ") + self.text[start:last]
        lead = _LEAD.match(text).end()  # type: ignore[union-attr]
        start = lines[1][0] if lead and text[lead - 1] == "\n" else lines[0][0] + lead
        text = self._with_full_references(text[lead:])
        anchor = slug if slug in self._linked and "{#" not in text and "<a " not in text else None
        unit = Unit(Segment(text, protected=self.protected(text)), self.line_at(start), syntax="markdown")
        if slug is not None and not self.title:
            self.title = text
        self.add(
            unit, (start, lines[-1][1]), partial(_written, text, hard_break, anchor, not self._generator.drops_raw_html)
        )
        span = start, lines[-1][1]
        self._read_tags(span, is_inner=True)
        for each in titles_of_links(_without_code(self.text, span), (0, span[1] - start)) if "](" in text else ():
            self._add_property(
                each._replace(span=_moved(each.span, start), whole=_moved(each.whole, start)), is_inner=True
            )
        self.skeleton += [(unit.line, found[0]) for found in _ANCHOR.finditer(text)]

    def _sort_units(self) -> None:
        order = sorted(range(len(self.units)), key=lambda index: self._slots[index].value)
        self.units, self._slots = [self.units[index] for index in order], [self._slots[index] for index in order]
        self._own = len(self.units)
        for (start, _), page in self._pages:
            self.units += [_within_a_page(unit, self.line_at(start)) for unit in page.units]

    def places(self) -> list[Span]:
        in_html = [(start + first, start + last) for (start, _), page in self._pages for first, last in page.places()]
        return super().places() + in_html

    def edits(self, outcomes: Sequence[Outcome]) -> list[Edit]:
        edits, first = self._with_inner_ones_folded(super().edits(outcomes)), self._own
        for span, page in self._pages:
            edits.append((*span, page.write(outcomes[first : first + len(page.units)]).decode(page.encoding)))
            first += len(page.units)
        return edits

    def _with_inner_ones_folded(self, edits: list[Edit]) -> list[Edit]:
        """A paragraph's tags come back byte for byte, so a property within one is found again by its text."""
        folded: list[Edit] = []
        for start, end, text in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            whole = self._inner.get((start, end))
            if whole and folded and start < folded[-1][1]:
                new = edited(self.text, [(start, end, text)], *whole)
                folded[-1] = (*folded[-1][:2], folded[-1][2].replace(self.text[slice(*whole)], new, 1))
            else:
                folded.append((start, end, text))
        return folded


def _within_a_page(unit: Unit, first_line: int) -> Unit:
    """A block of HTML may have the generator's tags in it."""
    segment = unit.segment
    tags = [found.span() for found in _TEMPLATE_TAG.finditer(segment.text)] if not segment.protected else []
    return replace(unit, line=unit.line + first_line - 1, segment=replace(segment, protected=tags) if tags else segment)


def _without_code(text: str, span: Span) -> str:
    return re.sub(_CODE_SPAN, lambda code: " " * len(code[0]), text[slice(*span)])


def _moved(span: Span, offset: int) -> Span:
    return span[0] + offset, span[1] + offset


def _blanked(text: str, spans: list[Span]) -> str:
    edits, position = list[Edit](), 0
    for start, end in sorted(spans):
        start, position = max(start, position), max(end, position)
        edits.append((start, position, re.sub(r"[^\r\n]", " ", text[start:position])))
    return edited(text, edits)


def _trimmed(text: str, start: int) -> Span:
    first = start + len(text) - len(text.lstrip())
    return first, first + len(text.strip())


def _written(source: str, hard_break: str, anchor: str | None, may_have_html: bool, text: str) -> str:
    """A translation that begins like a list or a heading must not become one."""
    escaped = text if _STARTS_A_BLOCK.search(source) else _STARTS_A_BLOCK.sub(r"\g<0>\\", text)
    # After a backslash, the two spaces of the other kind of break would undo it.
    written = re.sub(
        r"(\\?)\n", lambda end: end[1] + (hard_break.lstrip(" ") if end[1] else hard_break) or " ", escaped
    )
    return with_anchor(written, anchor, may_have_html) if anchor else written
