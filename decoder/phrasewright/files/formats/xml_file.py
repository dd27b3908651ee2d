"""An XML file as a tree whose elements know their place in the text, so that it can be edited and not rewritten."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import errors
from xml.sax.saxutils import escape

from defusedxml import DefusedXmlException, ElementTree

from phrasewright.errors import InputError
from phrasewright.files.encoding import decode

MAX_DEPTH = 200

_ENCODING = rb"""\A<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)"""
_QUOTED = r""""[^"]*+"|'[^']*+'"""
# Once a parser has found the file well-formed, this finds its tags.
_MARKUP = re.compile(
    rf"<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>|<!(?:{_QUOTED}|[^>\[])*+[>\[]|(?P<tag><(?:{_QUOTED}|[^>])*+>)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"\s+([^\s=]+)\s*=\s*({_QUOTED})")


@contextmanager
def xml_errors(text: str = "") -> Iterator[None]:
    try:
        yield
    except ParseError as error:
        raise InputError(f"line {error.position[0]}: broken XML: {errors.messages[error.code or 0]}") from error
    except DefusedXmlException as error:
        place = f"line {text.count(chr(10), 0, text.find('<!ENTITY')) + 1}: " if text else ""
        raise InputError(f"{place}XML entity declarations are refused, since they can be abused") from error
    except (LookupError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"line 1: broken XML: {error}") from error


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


@dataclass(slots=True)
class Place:
    start: int
    inner_start: int
    inner_end: int
    end: int


class XmlFile:
    def __init__(self, data: bytes) -> None:
        self.text, self.encoding = decode(data, _ENCODING)
        with xml_errors(self.text):
            self.root: Element = ElementTree.fromstring(self.text)
        self.places: dict[Element, Place] = {}
        elements, unclosed = self.root.iter(), list[Place]()
        for match in _MARKUP.finditer(self.text):
            if match[0].startswith("</"):
                place = unclosed.pop()
                place.inner_end, place.end = match.span()
            elif match["tag"]:
                place = self.places[next(elements)] = Place(match.start(), *[match.end()] * 3)
                unclosed += [] if match[0].endswith("/>") else [place]
                if len(unclosed) > MAX_DEPTH:
                    line = self.text.count("\n", 0, place.start) + 1
                    raise InputError(f"line {line}: elements nest too deeply; the limit is {MAX_DEPTH}")

    def inner(self, element: Element) -> str:
        place = self.places[element]
        return self.text[place.inner_start : place.inner_end]

    def start_tag(self, element: Element) -> str:
        place = self.places[element]
        return self.text[place.start : place.inner_start]

    def retagged(self, element: Element, changes: Mapping[str, str | None]) -> tuple[int, int, str]:
        """Return the edit that sets attributes, or with None removes them."""
        place = self.places[element]
        return place.start, place.inner_start, with_attributes(self.start_tag(element), changes)


def with_attributes(tag: str, changes: Mapping[str, str | None]) -> str:
    remaining = dict(changes)

    def attribute(name: str, value: str | None) -> str:
        return "" if value is None else f' {name}="{escape(value, {chr(34): "&quot;"})}"'

    def changed(match: re.Match[str]) -> str:
        if match[1] not in remaining:
            return match[0]
        value = remaining.pop(match[1])
        return match[0] if value == match[2][1:-1] else attribute(match[1], value)

    tag = _ATTRIBUTE.sub(changed, tag)
    end = len(tag.removesuffix(">").removesuffix("/").rstrip())
    return tag[:end] + "".join(attribute(*change) for change in remaining.items()) + tag[end:]


def element_text(start_tag: str, content: str) -> str:
    """Return a whole element, also from the tag of an empty one."""
    name = re.split(r"[\s/>]", start_tag[1:], maxsplit=1)[0]
    opening = start_tag[:-2].rstrip() + ">" if start_tag.endswith("/>") else start_tag
    return f"{opening}{content}</{name}>"
