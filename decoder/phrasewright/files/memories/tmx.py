"""Reads the sentence pairs of a TMX translation memory, one unit at a time."""

import html
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple
from xml.etree.ElementTree import Element, tostring

from defusedxml.ElementTree import iterparse

from phrasewright.errors import InputError
from phrasewright.files.formats.xml_file import MAX_DEPTH, local_name, xml_errors
from phrasewright.language.codes import base_language, standard_tag, variant_distance
from phrasewright.text.read.markup import NATIVE_CODE

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_FAR = 10_000  # another region's or script's
_CODE_BETWEEN_WORDS = re.compile(r"(?<=[\w.,;:!?])\0+(?=\w)")


class TmxUnit(NamedTuple):
    source: Element | None
    target: Element | None
    language: str  # of the target
    date: int


def read_tmx(file: BinaryIO, source: str, target: str) -> Iterator[tuple[str, str]]:
    """Text without inline codes. A side that a unit lacks is empty."""
    seen, found = set[str](), False
    for unit in read_tmx_units(file, source, target, seen):
        first, second = (_CODE_BETWEEN_WORDS.sub(" ", _text(side)).replace("\0", "") for side in unit[:2])
        found = found or bool(first and second)
        yield first, second
    if not found:
        languages = ", ".join(sorted(seen)) or "none"
        raise InputError(f"no unit has both {source} and {target}; the languages in it are: {languages}")


def read_tmx_units(file: BinaryIO, source: str, target: str, seen: set[str] | None = None) -> Iterator[TmxUnit]:
    """`seen` collects the file's languages."""
    parents = list[Element]()
    with xml_errors():
        for event, element in iterparse(file, ("start", "end")):
            if event == "start":
                parents.append(element)
                if len(parents) > MAX_DEPTH:
                    raise InputError(f"elements nest too deeply; the limit is {MAX_DEPTH}")
                continue
            parents.pop()
            if local_name(element) == "tu" and parents:
                variants = {
                    standard_tag(each.get(_XML_LANG) or each.get("lang", "")): each
                    for each in element
                    if each.tag.endswith("tuv")
                }
                if seen is not None:
                    seen.update(variants)
                parents[-1].clear()
                first, second = _closest(variants, source), _closest(variants, target)
                date = _date(variants.get(second, element)) or _date(element)
                yield TmxUnit(_segment(variants.get(first)), _segment(variants.get(second)), second, date)


def content_of(segment: Element) -> str:
    """Return an element's content with its inline codes, as XML."""
    for each in segment.iter():
        each.tag = local_name(each)
    return html.escape(segment.text or "", quote=False) + "".join(tostring(child, "unicode") for child in segment)


def _segment(variant: Element | None) -> Element | None:
    return next((child for child in ([] if variant is None else variant) if child.tag.endswith("seg")), None)


def _closest(variants: dict[str, Element], language: str) -> str:
    if (tag := standard_tag(language)) in variants:
        return tag
    distances = {key: variant_distance(tag, key) for key in variants if base_language(key) == base_language(tag)}
    return min(distances, key=lambda key: _FAR if (distance := distances[key]) is None else distance, default="")


def _date(element: Element) -> int:
    written = element.get("changedate") or element.get("creationdate")
    return int(re.sub(r"[^0-9]", "", written)[:14].ljust(14, "0")) if written else 0


def _text(element: Element | None) -> str:
    """A code that stands alone, such as a line break, leaves a NUL. Half of a pair may be inside a word."""
    if element is None or local_name(element) in NATIVE_CODE:
        return "\0" * (element is not None and local_name(element) in ("ph", "it", "ut"))
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
