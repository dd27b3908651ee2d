"""Ways to translate tagged text with a model that knows no tags: Split, Match and Align. Remove just drops them."""

import html
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from phrasewright.alignment.aligner import align
from phrasewright.bundle import Bundle
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.evaluation.constraints import TAG
from phrasewright.machine import usable_cores
from phrasewright.text.direction import Directions

Translate = Callable[[list[str]], list[str]]
Span = tuple[int, int]

_WORD = re.compile(r"\w+|\S")


class Element(NamedTuple):
    span: Span  # in the text without tags; empty for a tag that stands alone
    opening: str
    closing: str


def read_elements(source: str) -> tuple[str, list[Element]]:
    """The text without tags, and its elements in the order in which they open."""
    plain, position, elements, stack = "", 0, list[Element](), list[int]()
    for tag in TAG.finditer(source):
        plain, position = plain + html.unescape(source[position : tag.start()]), tag.end()
        if tag[1] and stack:
            index = stack.pop()
            elements[index] = Element((elements[index].span[0], len(plain)), elements[index].opening, tag[0])
        else:
            stack += [] if tag[0].endswith("/>") else [len(elements)]
            elements.append(Element((len(plain), len(plain)), tag[0], ""))
    return plain + html.unescape(source[position:]), elements


def with_tags(output: str, placed: Iterable[Element]) -> str:
    events = []
    for order, ((start, end), opening, closing) in enumerate(placed):
        events += [(start, 1, order, opening + closing)] if start == end else [(start, 1, order, opening)]
        events += [] if start == end else [(end, 0, -order, closing)]
    parts, position = [], 0
    for place, _, _, tag in sorted(events):
        parts += [html.escape(output[position:place], quote=False), tag]
        position = place
    return "".join(parts) + html.escape(output[position:], quote=False)


def _each_once(texts: Iterable[str], translate: Translate) -> dict[str, str]:
    distinct = sorted({text.strip() for text in texts if re.search(r"[^\W\d]", text)})
    return dict(zip(distinct, translate(distinct), strict=True))


def split(sources: Sequence[str], translate: Translate) -> list[str]:
    """Translate the stretches between tags one by one."""
    stretch = re.compile(r"(?:^|(?<=>))(\s*)([^<>]*?)(\s*)(?=<|$)")
    done = _each_once((html.unescape(match[2]) for source in sources for match in stretch.finditer(source)), translate)

    def translated(match: re.Match[str]) -> str:
        text = html.unescape(match[2])
        return match[1] + html.escape(done.get(text, text), quote=False) + match[3]

    return [stretch.sub(translated, source) for source in sources]


def _at_the_edges(plain: str, output: str, span: Span) -> Span | None:
    """Where an element goes if it is around, before or after the whole text."""
    ends = [0 if not plain[:end].strip() else len(output) if not plain[end:].strip() else None for end in span]
    return None if None in ends else tuple(ends)


def match(sources: Sequence[str], outputs: Sequence[str], translate: Translate) -> list[str]:
    """Translate each element's text alone, and look for that, or for the source text, in the whole translation."""
    read = [read_elements(source) for source in sources]
    inner = [plain[slice(*e.span)] for plain, each in read for e in each if not _at_the_edges(plain, "", e.span)]
    done = _each_once(inner, translate)

    def find(plain: str, output: str, span: Span) -> Span | None:
        text = plain[slice(*span)].strip()
        found = (re.search(re.escape(each), output, re.IGNORECASE) for each in (done.get(text, text).strip("."), text))
        return _at_the_edges(plain, output, span) or next((each.span() for each in found if each and each[0]), None)

    return [
        with_tags(output, [e._replace(span=span) for e in elements if (span := find(plain, output, e.span))])
        for (plain, elements), output in zip(read, outputs, strict=True)
    ]


def project(sources: Sequence[str], outputs: Sequence[str], bundle: Bundle, to: str) -> list[str]:
    """Align: put each element around the words that are linked to its own. The links are `phrasewright align`'s."""
    read = [read_elements(source) for source in sources]
    words = [[list(_WORD.finditer(text)) for text in pair] for pair in zip((p for p, _ in read), outputs, strict=True)]
    pairs = [[[word[0] for word in side] for side in pair] for pair in words]
    links = align(EmbeddedEngine(bundle, usable_cores()), Directions(bundle).get(None, to), pairs)
    results = []
    for (plain, elements), output, (source, target), linked in zip(read, outputs, words, links, strict=True):
        placed = []
        for element in elements:
            start, end = element.span
            inside = [j for i, j in linked if start < source[i].end() and source[i].start() < end]
            after = min(((i, j) for i, j in linked if source[i].start() >= end), default=None)
            span = _at_the_edges(plain, output, element.span)
            if not span and inside:
                span = target[min(inside)].start(), target[max(inside)].end()
            placed.append(element._replace(span=span or (target[after[1]].start() if after else len(output),) * 2))
        results.append(with_tags(output, placed))
    return results
