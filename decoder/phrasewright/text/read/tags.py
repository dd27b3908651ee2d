"""Finds the tags in a string, with their exact places. What they mean is `markup`'s business."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal
from xml.parsers import expat

import regex

from phrasewright.errors import InputError
from phrasewright.text.entities import unescape
from phrasewright.text.limits import MAX_TAGS
from phrasewright_client.segments import Markup

_TAG = r"""<(?P<slash>/?)(?P<name>[\p{L}_][\w:.-]*+)(?P<attributes>(?:[\s/](?:=\s*"[^"]*"|=\s*'[^']*'|[^<>])*+)?)>"""
_DOCTYPE = r"<!DOCTYPE[^<>\[]{0,1000}+(?:\[.{0,100000}?\]\s*+)?>"
_OTHER = rf"(?P<other><!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|(?<=\A.{{0,1000}}){_DOCTYPE}|<![A-Za-z][^<>]*+>)"
_CDATA = r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)"
# Tags that are themselves escaped, as in an XLIFF file made from HTML.
_ESCAPED = (
    r"(?P<escaped>&lt;)(?P<slash>/?)(?P<name>[A-Za-z][\w:.-]*+)(?P<attributes>[\s/](?:(?!&[lg]t;)[^<>])*+)?(?:&gt;|>)"
)
_BBCODE = r"(?P<bbcode>\[)(?P<slash>/?)(?P<name>[a-z_]{1,20}+)(?P<attributes>[= ][^\[\]<>\n]{0,400}+)?\]"
# Weblate's stand-in for a placeholder or a tag, so it is read like an empty element.
_WEBLATE = r"(?P<weblate>\[X\d{1,9}X\])"
_IN_MARKUP = regex.compile(f"{_CDATA}|{_OTHER}|{_TAG}|{_ESCAPED}|{_BBCODE}|{_WEBLATE}", regex.DOTALL)
_IN_TEXT = regex.compile(f"{_TAG}|{_BBCODE}|{_WEBLATE}")
ATTRIBUTE = regex.compile(r"""([^\s=/]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_PROLOGUE = regex.compile(rf"\A\s*+(?:<\?xml\s.*?\?>)?(?:(?:\s|<!--.*?-->|<\?.*?\?>)*+{_DOCTYPE})?", regex.DOTALL)
_RAW_TEXT_ELEMENTS = {"script", "style"}


@dataclass(slots=True, eq=False)
class Tag:
    start: int
    end: int
    form: Literal["open", "close", "void", "other", "cdata"]
    name: str
    attributes: dict[str, str]
    is_literal: bool  # it looks like a tag, but for this markup it is text
    partner: "Tag | None" = None


def find_tags(text: str, markup: Markup, start: int, end: int) -> list[Tag]:
    tags: list[Tag] = []
    for tag in scan_tags(text, markup, start, end):
        tags.append(tag)
        if len(tags) > MAX_TAGS:
            raise InputError(f"too many tags at character {tag.start + 1}; the limit for a segment is {MAX_TAGS:,}")
    return tags


def scan_tags(text: str, markup: Markup, position: int, end: int) -> Iterator[Tag]:
    pattern = _IN_TEXT if markup == "text" else _IN_MARKUP
    while match := pattern.search(text, position, end):
        start, position = match.span()
        fields = match.groupdict()
        if fields["weblate"]:
            yield Tag(start, position, "void", "x", {}, False)
            continue
        if fields["name"] is None:
            yield Tag(
                start, position, "other" if fields["cdata"] is None or markup == "html" else "cdata", "", {}, False
            )
            continue
        name, attributes = fields["name"].lower(), fields["attributes"] or ""
        is_literal = markup == "text" or bool(fields["escaped"] or fields["bbcode"])
        form: Literal["open", "close", "void"] = (
            "close" if fields["slash"] else "void" if attributes[-1:] == "/" else "open"
        )
        values = {
            key.lower(): "".join(value)
            for key, *value in ATTRIBUTE.findall(unescape(attributes) if is_literal else attributes)
        }
        if markup == "html" and form == "open" and name in _RAW_TEXT_ELEMENTS and not is_literal:
            closing = regex.compile(rf"</{name}\s*>", regex.IGNORECASE).search(text, position, end)
            position = closing.end() if closing else end
            yield Tag(start, position, "other", name, {}, False)
        else:
            yield Tag(start, position, form, name, values, is_literal)


def split_at_tags(text: str, markup: Markup) -> Iterator[tuple[str, Tag | None]]:
    """Yield the stretches of text and the tags, in turn, ending with a stretch."""
    position = 0
    for tag in scan_tags(text, markup, 0, len(text)):
        yield text[position : tag.start], tag
        position = tag.end
    yield text[position:], None


def check_xml(text: str) -> None:
    """A segment must be well-formed as an element's content. Entities that it does not define are placeholders."""
    opening = b"<segment>"
    # An XML declaration and a DOCTYPE may stand first in a document, but not inside an element.
    masked = _PROLOGUE.sub(lambda match: " " * len(match[0]), text).encode()
    parser = expat.ParserCreate("utf-8")
    parser.UseForeignDTD(True)
    open_elements: list[tuple[str, int]] = []
    parser.StartElementHandler = lambda name, _: open_elements.append((name, parser.CurrentByteIndex))
    parser.EndElementHandler = lambda _: open_elements.pop()

    def character(byte: int) -> int:
        return min(len(masked[: byte - len(opening)].decode(errors="ignore")) + 1, len(text))

    try:
        parser.Parse(opening + masked + b"</segment>", True)
    except expat.ExpatError as error:
        cause, place = expat.errors.messages[error.code], parser.ErrorByteIndex
        if cause == expat.errors.XML_ERROR_TAG_MISMATCH and len(open_elements) > 1:
            name, place = open_elements[-1]
            cause = f"<{name}> is not closed"
        elif cause == expat.errors.XML_ERROR_TAG_MISMATCH:
            cause, place = "a closing tag has no opening tag", place - 2
        elif cause == expat.errors.XML_ERROR_INVALID_TOKEN:
            cause = "not well-formed; in text, write & as &amp; and < as &lt;"
        raise InputError(f"broken XML at character {character(place)}: {cause}") from error
