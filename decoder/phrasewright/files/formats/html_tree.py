"""An HTML page's elements, with their places in the text. End tags that HTML implies are taken into account."""

from dataclasses import dataclass, field

from phrasewright.errors import InputError
from phrasewright.files.encoding import content_start
from phrasewright.text.read.markup import BLOCKS, HTML_VOID
from phrasewright.text.read.tags import Tag, scan_tags

MAX_DEPTH = 200

_CELLS = ("td", "th")
# A start tag ends these elements, if they are the innermost open ones.
_ENDS = {
    "li": ("li",),
    "dt": ("dt", "dd"),
    "dd": ("dt", "dd"),
    "td": _CELLS,
    "th": _CELLS,
    "tr": ("tr", *_CELLS),
    "tbody": ("thead", "tbody", "tr", *_CELLS),
    "option": ("option",),
    "optgroup": ("option", "optgroup"),
    "body": ("head",),
    "a": ("a",),
}


@dataclass(slots=True, eq=False)
class HtmlNode:
    tag: Tag
    inner_end: int
    end: int
    children: list["HtmlNode"] = field(default_factory=list)
    holds_block: bool = False  # or is one


def read_tree(text: str) -> HtmlNode:
    start = content_start(text)
    unclosed = [HtmlNode(Tag(start, start, "open", "", {}, False), len(text), len(text))]

    def close(depth: int, inner_end: int, end: int) -> None:
        while len(unclosed) > depth:
            node = unclosed.pop()
            node.inner_end, node.end = inner_end, end if len(unclosed) == depth else inner_end
            unclosed[-1].holds_block |= node.holds_block

    for tag in scan_tags(text, "html", start, len(text)):
        if tag.is_literal:
            continue
        names = [node.tag.name for node in unclosed]
        if tag.form == "close" and tag.name in names:
            close(len(names) - 1 - names[::-1].index(tag.name), tag.start, tag.end)
            continue
        ended, depth = (*_ENDS.get(tag.name, ()), *["p"] * (tag.name in BLOCKS and tag.form != "other")), len(names)
        while names[depth - 1] in ended:
            depth -= 1
        close(depth, tag.start, tag.start)
        is_declaration = tag.form == "other" and not text.startswith("<!--", tag.start)
        node = HtmlNode(tag, tag.end, tag.end, holds_block=tag.name in BLOCKS or is_declaration)
        unclosed[-1].children.append(node)
        unclosed[-1].holds_block |= node.holds_block
        if tag.form == "open" and tag.name not in HTML_VOID:
            unclosed.append(node)
        if len(unclosed) > MAX_DEPTH:
            line = text.count("\n", 0, tag.start) + 1
            raise InputError(f"line {line}: elements nest too deeply; the limit is {MAX_DEPTH}")
    close(1, len(text), len(text))
    return unclosed[0]
