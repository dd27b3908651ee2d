"""The reader's text within a page's syntax: the properties of its tags, links' titles and front matter."""

import html
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.keyed_tree import Value
from phrasewright.files.formats.resource import Encode
from phrasewright.files.formats.toml_resource import TomlResource
from phrasewright.files.formats.yaml_tree import read_yaml
from phrasewright.language.en import FUNCTION_WORDS
from phrasewright.text.edits import Span

_NAMES = frozenset(
    "title subtitle caption label description alt summary tagline heading placeholder aria-label".split()
)
_IN_TAGS = _NAMES | {"text", "tooltip"}
_IN_FRONT_MATTER = _NAMES | {"sidebar_label", "linktitle", "excerpt", "pagination_label"}
_NESTED_IN_FRONT_MATTER = _IN_FRONT_MATTER | {"text", "details", "linktext", "content"}
_FOR_PROGRAMS = ("head", "cascade", "resources", "build", "sitemap")
_PROPERTY = re.compile(
    r"""(?<![\w:@.-])(?P<name>[A-Za-z][\w-]*+)\s*(?P<sign>[=:])\s*(?P<quote>["'`])(?P<value>(?:\\.|(?!(?P=quote))[^\\])*+)(?P=quote)"""
    r"""|"(?:\\.|[^"\\])*+"|=\{[^{}]*+\}"""
)
_LINK_TITLE = re.compile(r"""\]\(\s*[^\s()]+\s+(?P<quote>["'])(?P<value>[^"'\r\n]+)(?P=quote)\s*\)""")
_LEAST_WORDS_OF_PROSE = 4


class Property(NamedTuple):
    name: str
    text: str
    span: Span  # of its value
    encode: Encode
    is_text: bool  # its name says that a reader sees it
    whole: Span = (0, 0)  # with its name and its quotes

    @property
    def looks_like_prose(self) -> bool:
        words = self.text.lower().split()
        is_code = re.search(r"[{};=]|://", self.text)
        return len(words) >= _LEAST_WORDS_OF_PROSE and not is_code and not FUNCTION_WORDS.isdisjoint(words)


def of_tag(text: str, span: Span, own_names: Collection[str]) -> Iterator[Property]:
    """Yield the properties of the shortcode, the Liquid tag or the component that stands at `span`."""
    for found in _PROPERTY.finditer(text, *span):
        if not found["name"] or "\n" in found["value"] or "{{" in found["value"] or "{%" in found["value"]:
            continue
        quote = found["quote"]
        # With a colon, it is a key of an object in JSX.
        is_markup = text[span[0]] == "<" and found["sign"] == "="
        value = html.unescape(found["value"]) if is_markup else found["value"].replace(f"\\{quote}", quote)
        is_text = found["name"].lower() in _IN_TAGS or found["name"] in own_names
        encode = partial(_in_markup if is_markup else _in_a_template, quote)
        yield Property(found["name"], value, found.span("value"), encode, is_text, found.span())


def titles_of_links(text: str, span: Span) -> Iterator[Property]:
    for found in _LINK_TITLE.finditer(text, *span):
        yield Property("title", found["value"], found.span("value"), _without_straight_quotes, True, found.span())


def of_front_matter(text: str, span: Span, is_toml: bool, own_names: Collection[str]) -> Iterator[Property]:
    if is_toml:
        root, offset = TomlResource(text[slice(*span)].encode(), Purpose("en")).tree, span[0]
        yield from _of_value(root, (), offset, own_names)
        return
    for document in read_yaml(text, *span) if span[0] < span[1] else ():
        yield from _of_value(document, (), 0, own_names)


def _of_value(value: Value, path: tuple[str, ...], offset: int, own_names: Collection[str]) -> Iterator[Property]:
    if value.text and path:
        names = _NESTED_IN_FRONT_MATTER if len(path) > 1 else _IN_FRONT_MATTER
        is_text = path[-1].lower() in names or path[-1] in own_names or ".".join(path) in own_names
        span = value.span[0] + offset, value.span[1] + offset
        yield Property(".".join(path), value.text, span, value.encode, is_text)
    for item in value.items:
        # The items of a list have the list's name.
        inner = (*path, *item.entry.name.split(".")) if value.is_map else path
        if inner[:1] and inner[0] not in _FOR_PROGRAMS:
            yield from _of_value(item, inner, offset, own_names)


def _in_markup(quote: str, text: str) -> str:
    return html.escape(text, quote=False).replace(quote, html.escape(quote)).replace("\n", " ")


def _in_a_template(quote: str, text: str) -> str:
    """Only double quotes can be escaped there."""
    return text.replace(quote, '\\"' if quote == '"' else "’").replace("\n", " ")


def _without_straight_quotes(text: str) -> str:
    return re.sub(r'(?<!\S)"', "“", text).replace('"', "”").replace("'", "’")
