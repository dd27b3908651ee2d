"""Puts a source's tags, variables and terms into a translation that lacks them, by its word links."""

import html
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from phrasewright.judge.links import WordLinks
from phrasewright.quality.analysis import Analysis, analysed
from phrasewright.quality.checks.terms import has_term
from phrasewright.quality.finding import Context
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.edits import Edit, Span, edited
from phrasewright.text.read.markup import read_markup
from phrasewright.text.read.rough import TAG, with_signs_escaped

_SURE = 0.5  # the score of a link that a variable or a term may lean on
_OUTSIDE_WEIGHT = 0.3
_NEUTRAL = -0.25  # so that a word which belongs to neither side stays outside a tag


@dataclass
class _Element:
    """A pair of tags, or a single one with no `closing`."""

    opening: Span
    closing: Span | None = None
    children: list["_Element"] = field(default_factory=list)


def bare_draft(source: Analysis, draft: Analysis) -> str:
    """Return the draft with none of its own tags, and with the source's spelling of each variable that it has."""
    protected = [source.text[slice(*span)] for span in _value_spans(source)]
    kept = [found.span() for value in protected for found in re.finditer(re.escape(value), draft.text)]
    names = {tag.name for tag in source.tags}
    unwanted = {(tag.start, tag.end) for tag in draft.tags if tag.name in names or not tag.is_literal}
    unwanted |= {(code.start, code.end) for code in draft.codes if code.kind in ("open", "close") and code.name}
    unwanted |= {found.span() for found in re.finditer(r"<!\[CDATA\[|\]\]>", draft.text)}
    edits = [
        (start, end, " " * _parts_words(draft.text, start, end))
        for start, end in unwanted
        if not any(first <= start < last for first, last in kept)
    ]
    text = edited(draft.text, edits)
    text = with_signs_escaped(text) if source.markup == "xml" else text
    return _with_values_respelled(source, analysed(text, source.syntax, source.markup, source.reading), protected)


def _parts_words(text: str, start: int, end: int) -> bool:
    """A line break between two words leaves a space."""
    is_single = text[start:end].endswith("/>") or text[start:end].lower() == "<br>"
    return is_single and not text[start - 1 : start].isspace() and text[end : end + 1].isalnum()


def _value_spans(message: Analysis) -> list[Span]:
    """Return where its variables and its protected elements are, without any tags that touch them."""
    fixed = [(atom.start, atom.end) for atom in _markup(message) if atom.kind is Kind.FIXED]
    return sorted(
        [
            *fixed,
            *((code.start, code.end) for code in message.codes if code.name and code.kind in ("variable", "known")),
        ]
    )


def _markup(message: Analysis) -> list[Atom]:
    if not message.view.tags:
        return []
    return [atom for atom in read_markup(message.text, message.markup, message.reading) if atom.kind is not Kind.TEXT]


def _with_values_respelled(source: Analysis, draft: Analysis, values: list[str]) -> str:
    """A protected element may have come without its tags, and a variable under another name."""
    lacking = list(values)
    strangers = []
    for span in _value_spans(draft):
        if (written := draft.text[slice(*span)]) in lacking:
            lacking.remove(written)
        else:
            strangers.append(span)
    edits: list[Edit] = []
    for value in list(lacking):
        content = TAG.sub("", value).strip()
        places = (
            (found.span() for found in re.finditer(re.escape(content), draft.text))
            if content != value and content
            else ()
        )
        if place := next(
            (each for each in places if not any(each[0] < end and start < each[1] for start, end, _ in edits)), None
        ):
            edits.append((*place, value))
            lacking.remove(value)
            strangers = [span for span in strangers if not (span[0] < place[1] and place[0] < span[1])]
    edits += [(*span, lacking.pop(0) if lacking else "") for span in strangers]
    return edited(draft.text, edits)


def repaired(source: Analysis, bare: Analysis, links: WordLinks, context: Context) -> str:
    """`links` are those between the source and the bare draft."""
    placer = _Placer(source, bare, links)
    placer.add_lacking_terms(context)
    placer.add_lacking_values()
    placer.add_tags(_elements(source), 0, len(links.targets))
    return placer.text()


def _elements(source: Analysis) -> list[_Element]:
    halves = [
        ((atom.start, atom.end), atom.kind.name.lower()) for atom in _markup(source) if atom.kind is not Kind.FIXED
    ]
    halves += [
        ((code.start, code.end), code.kind)
        for code in source.codes
        if code.name and code.kind in ("open", "close", "mark")
    ]
    path = [_Element((0, 0))]
    for span, role in sorted(halves):
        if role == "close" and len(path) > 1:
            path.pop().closing = span
            continue
        path[-1].children.append(_Element(span))
        if role == "open":
            path.append(path[-1].children[-1])
    return path[0].children


class _Placer:
    """A gap is the place before a target word, or after the last."""

    def __init__(self, source: Analysis, bare: Analysis, links: WordLinks) -> None:
        self._source = source
        self._bare = bare
        self._scores = links.scores
        self._chances = links.chances()
        self._pairs = links.pairs()
        self._sources = [source.prose.span(*span) for span in links.sources]
        self._targets = [bare.prose.span(*span) for span in links.targets]
        self._edits: list[Edit] = []

    def text(self) -> str:
        return edited(self._bare.text, self._edits)

    def add_lacking_terms(self, context: Context) -> None:
        for term in context.terms:
            place = self._source.span_of([term.text])
            if place and not has_term(self._bare.prose.text, term, context.language):
                columns = [
                    column
                    for row, column in self._pairs
                    if self._is_within(row, place) and self._scores[row, column] >= _SURE
                ]
                if columns and max(columns) - min(columns) <= len(columns):
                    target = (
                        term.targets[0] if self._source.markup == "text" else html.escape(term.targets[0], quote=False)
                    )
                    self._edits.append((self._targets[min(columns)][0], self._targets[max(columns)][1], target))

    def add_lacking_values(self) -> None:
        present = Counter(self._bare.text[slice(*span)] for span in _value_spans(self._bare))
        for span in _value_spans(self._source):
            value = self._source.text[slice(*span)]
            present[value] -= 1
            if present[value] < 0 and (gap := self._sure_gap(span)) is not None:
                is_last = gap == len(self._targets)
                position = self._targets[-1][1] if is_last else self._targets[gap][0]
                self._edits.append((position, position, f" {value}" if is_last else f"{value} "))

    def add_tags(self, elements: list[_Element], first: int, last: int) -> None:
        """Place siblings among the target words from `first` up to `last`, so that no two overlap."""
        is_free = np.zeros(len(self._targets), bool)
        is_free[first:last] = True
        pairs = [each for each in elements if each.closing]
        chosen = {}
        # The longest has the most evidence, so it chooses first.
        for element in sorted(pairs, key=lambda each: each.opening[0] - (each.closing or each.opening)[0]):
            chosen[element.opening] = start, end = self._best_run(element, is_free)
            is_free[start:end] = False
        taken = list(chosen.values())
        for element in elements:
            if element.opening not in chosen:
                gap = min(max(self._gap(element.opening), first), last)
                gap = next((end for start, end in taken if start < gap < end), gap)
                chosen[element.opening] = gap, gap
        # Insertions at one position keep the order in which they are added.
        for element in sorted(elements, key=lambda each: chosen[each.opening]):
            self._add(element, *chosen[element.opening], last)

    def _add(self, element: _Element, start: int, end: int, limit: int) -> None:
        opening = self._source.text[slice(*element.opening)]
        is_attached = not self._source.text[element.opening[0] - 1 : element.opening[0]].isspace()
        is_after_a_word = start == end and start > 0 and (start == limit or is_attached)
        position = self._targets[start - 1][1] if is_after_a_word else self._targets[start][0]
        self._edits.append((position, position, opening))
        if element.closing:
            self.add_tags(element.children, start, end)
            position = self._targets[end - 1][1] if end > start else position
            self._edits.append((position, position, self._source.text[slice(*element.closing)]))

    def _best_run(self, element: _Element, is_free: NDArray[np.bool_]) -> tuple[int, int]:
        """Return the free words that are closest to the source words within the element, against those outside."""
        assert element.closing
        content = element.opening[1], element.closing[0]
        is_inside = np.array([self._is_within(row, content) for row in range(len(self._sources))])
        free = np.flatnonzero(is_free)
        if not is_inside.any() or not len(free):
            gap = int(min(free, key=lambda each: abs(each - self._gap(element.opening)), default=0))
            return gap, gap
        inside, outside = (self._chances[rows].sum(axis=0, dtype=float) for rows in (is_inside, ~is_inside))
        gains = inside - _OUTSIDE_WEIGHT * outside + _NEUTRAL
        sums = [0.0, *accumulate(np.where(is_free, gains, -1e6))]
        if is_inside.all():
            return int(free[0]), int(free[-1]) + 1
        lowest = best = int(free[0]), int(free[0]) + 1
        for end in range(1, len(sums)):
            lowest = min(lowest[0], end - 1, key=sums.__getitem__), end
            best = max(best, lowest, key=lambda run: sums[run[1]] - sums[run[0]])
        return best

    def _is_within(self, row: int, span: Span) -> bool:
        return self._sources[row][0] < span[1] and span[0] < self._sources[row][1]

    def _gap(self, span: Span) -> int:
        """Return the gap that best parts the translations of what stands before a place from what stands after it."""
        before = sum(end <= span[0] for _, end in self._sources)
        if before in (0, len(self._sources)):
            return len(self._targets) if before else 0
        leaning = self._scores[:before].max(axis=0) - self._scores[before:].max(axis=0)
        return int(np.argmax([0.0, *accumulate(leaning)]))

    def _sure_gap(self, span: Span) -> int | None:
        """A value goes before the word that follows it in the source, or else after the one that it follows."""
        own = next((row for row in range(len(self._sources)) if self._is_within(row, span)), -2)
        for row, pick, offset in ((own + 1, min, 0), (own - 1, max, 1)):
            columns = [column for each, column in self._pairs if each == row and self._scores[row, column] >= _SURE]
            if columns and not self._edits_touch(columns):
                return pick(columns) + offset
        return None

    def _edits_touch(self, columns: list[int]) -> bool:
        return any(start < self._targets[column][0] < end for column in columns for start, end, _ in self._edits)
