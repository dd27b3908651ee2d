"""Reads the sentence pairs of a TMX translation memory, one unit at a time."""

from collections.abc import Iterator
from typing import BinaryIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from phrasewright.errors import InputError
from phrasewright.languages import base_language, standard_tag

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_NATIVE_CODE = frozenset(["bpt", "ept", "it", "ph", "ut"])


def read_tmx(file: BinaryIO, source: str, target: str) -> Iterator[tuple[str, str]]:
    """Text without inline codes. A side that a unit lacks is empty."""
    seen, found, parents = set[str](), False, list[Element]()
    try:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "start":
                parents.append(element)
                continue
            parents.pop()
            if _name(element) == "tu" and parents:
                texts = {_language(variant): _text(variant.find("{*}seg")) for variant in element.iterfind("{*}tuv")}
                pair = _pick(texts, source), _pick(texts, target)
                seen.update(texts)
                found = found or all(pair)
                parents[-1].clear()
                yield pair
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"broken XML: {error}") from error
    if not found:
        languages = ", ".join(sorted(seen)) or "none"
        raise InputError(f"no unit has both {source} and {target}; the languages in it are: {languages}")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _language(variant: Element) -> str:
    return standard_tag(variant.get(_XML_LANG) or variant.get("lang", ""))


def _pick(texts: dict[str, str], language: str) -> str:
    """The very variant if the unit has it, or else any of that language."""
    tag = standard_tag(language)
    return texts.get(tag) or next((text for key, text in texts.items() if base_language(key) == base_language(tag)), "")


def _text(element: Element | None) -> str:
    if element is None or _name(element) in _NATIVE_CODE:
        return ""
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
