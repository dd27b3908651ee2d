"""Earlier translations. An exact match is reused, and a near one is shown to the model.

Texts are compared without their inline codes' spelling, so that a TMX file can serve an XLIFF one.
"""

import html
import re
from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz import fuzz, process

from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Target, Unit
from phrasewright.language.stems import stem_of
from phrasewright.quality.profiles import Profile
from phrasewright.text.entities import unescape
from phrasewright.text.limits import MAX_EXAMPLE_CHARACTERS
from phrasewright.text.read.markup import NATIVE_CODE
from phrasewright.text.read.rough import blank_codes
from phrasewright.text.read.tags import Tag, scan_tags
from phrasewright_client.segments import Markup, Segment

_OPENING, _CLOSING = ("bpt", "bx", "sc", "sm"), ("ept", "ex", "ec", "em")
_WORD = re.compile(r"[^\W\d_]+")
_LEAST_SIMILARITY = 0.8
_MOST_CANDIDATES = 500
_MOST_EXAMPLES = 5
_FOR_EACH_WORD = 5

Rank = tuple[float, ...]  # the lowest goes first


class Example(NamedTuple):
    source: str
    translation: str


class Similar(NamedTuple):
    number: int  # of the pair
    similarity: float  # from 0 to 1


def beside(segment: Segment, example: Example | None) -> Segment:
    if example is None:
        return segment
    return replace(segment, example=example.translation, example_source=example.source)


class _Inline(NamedTuple):
    kind: str  # "(", ")" or "."
    identity: str
    written: str


class _Known(NamedTuple):
    rank: Rank
    stretches: list[str]
    order: list[int]  # of the source's codes that go between them
    is_reviewed: bool


def _dissect(text: str, markup: Markup) -> tuple[list[str], list[_Inline]]:
    """Return the stretches of plain text, and the code between each two."""
    if markup == "text" or "<" not in text:
        return [text if markup == "text" else unescape(text)], []
    stretches, codes, unclosed, position = [""], list[_Inline](), list[str](), 0
    for tag in scan_tags(text, "xml", 0, len(text)):
        if tag.start < position or tag.is_literal or text[tag.start] != "<":
            continue
        stretches[-1] += unescape(text[position : tag.start])
        position = tag.end
        if tag.form == "cdata":
            stretches[-1] += text[tag.start + len("<![CDATA[") : tag.end - len("]]>")]
            continue
        if is_native := tag.name in NATIVE_CODE and tag.form == "open":
            position = text.find(">", max(text.find(f"</{tag.name}", position), position)) + 1 or len(text)
        codes.append(_inline(tag, text[tag.start : position], is_native, unclosed))
        stretches.append("")
    stretches[-1] += unescape(text[position:])
    return stretches, codes


def _inline(tag: Tag, written: str, is_native: bool, unclosed: list[str]) -> _Inline:
    number = next((value for name, value in tag.attributes.items() if name in ("i", "id", "x", "startref")), None)
    identity = written if number is None else f"{tag.name} {number}"
    if tag.form == "close":
        return _Inline(")", f"/{unclosed.pop() if unclosed else written}", written)
    if number is not None and tag.name in _OPENING + _CLOSING:
        return _Inline("(" if tag.name in _OPENING else ")", identity, written)
    if tag.form == "open" and not is_native:
        unclosed.append(identity)
        return _Inline("(", identity, written)
    return _Inline(".", identity, written)


def without_markup(text: str) -> str:
    """A code that stands alone between two words leaves a space."""
    stretches, codes = _dissect(text, "xml")
    parts = [stretches[0]]
    for code, after in zip(codes, stretches[1:], strict=True):
        parts += [" " * (code.kind == "." and after[:1].isalnum()), after]
    return "".join(parts).strip()


def _key(unit: Unit, stretches: list[str], codes: list[_Inline]) -> str:
    """In markup a wrapped line is a space."""
    text = "".join(f"{stretch}\0{code.kind}" for stretch, code in zip(stretches, codes, strict=False)) + stretches[-1]
    is_wrapped = unit.segment.markup != "text" and "\n" in text
    text = " ".join(filter(None, map(str.strip, text.split("\n")))) if is_wrapped else text.strip()
    return text if unit.plural_form is None else f"{text}\1{unit.plural_form}"


def _order_of(placed: list[_Inline], codes: list[_Inline]) -> list[int]:
    """Return which of the source's codes each of the translation's is."""
    unused: dict[str, list[int]] = defaultdict(list)
    for index, code in reversed(list(enumerate(codes))):
        unused[code.identity].append(index)
    return [unused[code.identity].pop() for code in placed if unused[code.identity]]


class Memory:
    def __init__(self) -> None:
        self._known: dict[str | tuple[str, str], _Known] = {}  # by key, and by key and context
        self._sources: list[str] = []  # keys, for near matches
        self._having: dict[str, list[int]] = defaultdict(list)  # the reviewed pairs, by each stem of their source
        self._indexed = 0

    def __len__(self) -> int:
        return len(self._sources)

    def add(self, unit: Unit, distance: int = 0, date: int = 0) -> None:
        """The closest variant of the language goes first, then a reviewed translation, the newest, and the first."""
        if unit.existing is None or unit.is_guess:
            return
        stretches, codes = _dissect(unit.segment.text, unit.segment.markup)
        written, placed = _dissect(unit.existing.strip(), unit.segment.markup)
        order = _order_of(placed, codes) if codes else []
        if not len(order) == len(codes) == len(placed):
            return
        key = _key(unit, stretches, codes)
        known = _Known((distance, not unit.is_reviewed, -date), written, order, unit.is_reviewed)
        if key not in self._known:
            self._sources.append(key)
        for each in (key, (key, unit.context)) if unit.context else (key,):
            if each not in self._known or known.rank < self._known[each].rank:
                self._known[each] = known

    def find(self, unit: Unit) -> Target | None:
        """A match that has not the source's variables, tags and branches is none."""
        source, markup = unit.segment.text, unit.segment.markup
        stretches, codes = _dissect(source, markup)
        key = _key(unit, stretches, codes)
        before, after = source[: len(source) - len(source.lstrip())], source[len(source.rstrip()) :]
        for known in filter(None, (self._known.get((key, unit.context)), self._known.get(key))):
            written = (
                known.stretches if markup == "text" else [html.escape(each, quote=False) for each in known.stretches]
            )
            spelled = [*(codes[index].written for index in known.order), ""]
            text = before + "".join(part for pair in zip(written, spelled, strict=True) for part in pair) + after
            if not refusal_of(unit, text, Profile.CORRECTION):
                return Target(text, known.is_reviewed)
        return None

    def similar(self, unit: Unit) -> Example | None:
        """Return the most similar source and its translation, in the unit's markup and without their codes."""
        nearest = self._nearest(_plain(unit))
        if not nearest or nearest[0].similarity < _LEAST_SIMILARITY:
            return None
        texts = self._pair_at(nearest[0].number)
        if unit.segment.markup == "text":
            return Example(*texts)
        return Example(*(html.escape(text, quote=False) for text in texts))

    def examples(self, unit: Unit) -> list[Example]:
        """Return the most similar pairs, however little alike they are, with the closest last."""
        return [Example(*self._pair_at(each.number)) for each in reversed(self._nearest(_plain(unit))[:_MOST_EXAMPLES])]

    def reviewed_pairs(self) -> list[tuple[str, str]]:
        return [self._pair_at(index) for index, key in enumerate(self._sources) if self._known[key].is_reviewed]

    def _pair_at(self, index: int) -> tuple[str, str]:
        key = self._sources[index]
        return re.sub("\0.", "", key.partition("\1")[0]), "".join(self._known[key].stretches)

    def _nearest(self, text: str) -> list[Similar]:
        """Rank the reviewed pairs that share its rarest words, so that the work does not grow with the memory."""
        for index in range(self._indexed, len(self._sources)):
            if self._known[self._sources[index]].is_reviewed:
                for stem in _stems(self._sources[index]):
                    self._having[stem].append(index)
        self._indexed = len(self._sources)
        if len(text) > MAX_EXAMPLE_CHARACTERS:
            return []
        candidates: dict[int, str] = {}
        for having in sorted((self._having.get(stem, []) for stem in sorted(_stems(text))), key=len):
            room = max(_MOST_CANDIDATES - len(candidates), _FOR_EACH_WORD)
            candidates |= {index: self._sources[index] for index in having[:room]}
        ranked = process.extract(text, candidates, scorer=fuzz.ratio, processor=str.lower, limit=None)
        return [Similar(index, score / 100) for _, score, index in ranked]


def _stems(text: str) -> set[str]:
    return set(map(stem_of, _WORD.findall(blank_codes(text).replace("&", ""))))


def _plain(unit: Unit) -> str:
    return " ".join(_dissect(unit.segment.text, unit.segment.markup)[0])
