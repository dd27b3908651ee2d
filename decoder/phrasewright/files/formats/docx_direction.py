"""Turns a part of a Word document to the direction in which its new language is written."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import regex

from phrasewright.files.formats.xml_file import XmlFile, element_text, local_name
from phrasewright.text.edits import Edit, edited

# The schema fixes the order of properties. These are the ones that come after the direction's.
_AFTER_DIRECTION = {
    "pPr": "adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc textDirection "
    "textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange",
    "tblPr": "tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd tblBorders shd tblLayout "
    "tblCellMar tblLook tblCaption tblDescription tblPrChange",
    "sectPr": "rtlGutter docGrid printerSettings sectPrChange",
    "rPr": "cs em lang eastAsianLayout specVanish oMath rPrChange",
}
_DIRECTIONS = {"pPr": "bidi", "tblPr": "bidiVisual", "sectPr": "bidi"}
_RIGHT_TO_LEFT = r"\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}"
_LEFT_TO_RIGHT_STRETCH = regex.compile(rf"([^\W\d_{_RIGHT_TO_LEFT}](?:[^{_RIGHT_TO_LEFT}]*[^\W_{_RIGHT_TO_LEFT}])?)")
_MARKS = re.compile(rb"<\w+:(?:bidi|bidiVisual|rtl)(?:\s[^<>]*)?/>")


def left_to_right(part: bytes) -> bytes:
    return _MARKS.sub(b"", part)


def right_to_left(part: bytes) -> bytes:
    file = XmlFile(left_to_right(part))
    namespace = file.root.tag.partition("}")[0] + "}"
    prefix = re.split(r"(?<=:)|\s|>", file.start_tag(file.root)[1:])[0]
    prefix = prefix if prefix.endswith(":") else ""
    edits: list[Edit] = []
    for element in file.root.iter():
        name = element.tag.removeprefix(namespace)
        if name in _DIRECTIONS:
            edits.append(_with_property(file, element, f"<{prefix}{_DIRECTIONS[name]}/>"))
        elif name == "p" and len(element) and element.find(f"{namespace}pPr") is None:
            start = file.places[element].inner_start
            edits.append((start, start, f"<{prefix}pPr><{prefix}bidi/></{prefix}pPr>"))
        elif name == "r" and [local_name(child) for child in element] in (["t"], ["rPr", "t"]):
            place = file.places[element]
            edits.append((place.start, place.end, "".join(_runs(file, element, prefix))))
    return edited(file.text, _outermost(edits)).encode(file.encoding, "xmlcharrefreplace")


def with_complex_script_formats(part: bytes) -> bytes:
    """Word takes bold, italics and size for Arabic and Hebrew from twins of the usual properties."""

    def completed(properties: re.Match[bytes]) -> bytes:
        text = properties[0]
        for name in (b"b", b"i", b"sz"):
            if b":" + name + b"Cs" not in text:
                text = re.sub(rb"<(\w+:%s)((?:\s[^<>]*)?/>)" % name, rb"\g<0><\1Cs\2", text)
        return text

    return re.sub(rb"(?s)<(\w+:rPr)>.*?</\1>", completed, part)


def _with_property(file: XmlFile, properties: Element, tag: str) -> Edit:
    place = file.places[properties]
    if file.start_tag(properties).endswith("/>"):
        return place.start, place.end, element_text(file.start_tag(properties), tag)
    later = _AFTER_DIRECTION[local_name(properties)].split()
    start = next((file.places[child].start for child in properties if local_name(child) in later), place.inner_end)
    return start, start, tag


def _runs(file: XmlFile, run: Element, prefix: str) -> Iterator[str]:
    """Latin words get a run of their own, or Word would reverse their order."""
    plain = ""
    turned = f"<{prefix}rPr><{prefix}rtl/></{prefix}rPr>"
    if len(run) == 2:
        place = file.places[run[0]]
        plain = file.text[place.start : place.end]
        turned = edited(file.text, [_with_property(file, run[0], f"<{prefix}rtl/>")], place.start, place.end)
    for number, text in enumerate(_LEFT_TO_RIGHT_STRETCH.split(run[-1].text or "")):
        if text:
            content = f'{plain if number % 2 else turned}<{prefix}t xml:space="preserve">{escape(text)}</{prefix}t>'
            yield element_text(file.start_tag(run), content)


def _outermost(edits: Sequence[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if not kept or edit[0] >= kept[-1][1]:
            kept.append(edit)
    return kept
