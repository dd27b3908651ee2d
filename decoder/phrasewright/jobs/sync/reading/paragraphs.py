"""The paragraphs of a file with no keys, such as Markdown, and the evidence by which two files' are paired."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from functools import cached_property

from phrasewright.errors import InputError
from phrasewright.files.checking import analysis_of
from phrasewright.files.formats.document import Document, Unit
from phrasewright.jobs.sync.record.digests import digest
from phrasewright.text.edits import Span
from phrasewright.text.read.rough import CODE_SPAN
from phrasewright.text.read.tags import scan_tags

_LENGTH_SLACK = 20  # bytes, so that short texts may differ by more
_LONGEST_RATIO = 2.2


@dataclass(eq=False)
class Paragraph:
    unit: Unit
    index: int  # among its document's units
    span: Span
    before: str  # what lies between it and the paragraph before
    inner: list[int] = field(default_factory=list)  # the units within it, such as an image's description

    @cached_property
    def shape(self) -> str:
        """Such as a heading of some level, or an item of a list."""
        if self.unit.segment.markup == "html" and (names := _opened_elements(self.before)):
            return names[-1]
        marks = re.split(r"[\r\n]", self.before)[-1].strip()
        return re.sub(r"\d+[.)]", "1.", re.sub(r"^[*+]", "-", marks))[-20:]

    @cached_property
    def code(self) -> frozenset[str]:
        return frozenset("".join(found) for found in CODE_SPAN.findall(self.unit.segment.text))

    @cached_property
    def numbers(self) -> frozenset[str]:
        return frozenset(number.value for number in analysis_of(self.unit).numbers)

    def fingerprints(self) -> Iterator[object]:
        """Yield what a translation would have too: code, numbers, links, and the block of code or the cue's times
        above.
        """
        yield from filter(
            None, (self.code, self.numbers, frozenset(link.text for link in analysis_of(self.unit).links))
        )
        if lines := [line for line in self.before.splitlines()[:-1] if len(line.strip("`~ \t")) > 8]:
            yield lines[-1]

    def may_translate(self, source: "Paragraph") -> bool:
        if self.shape != source.shape:
            return False
        if (self.code and source.code and self.code.isdisjoint(source.code)) or bool(self.code) != bool(source.code):
            return False
        if self.numbers and source.numbers and self.numbers.isdisjoint(source.numbers):
            return False
        return self.is_about_as_long_as(source)

    def is_about_as_long_as(self, other: "Paragraph") -> bool:
        ours, theirs = (len(each.unit.segment.text.encode(errors="replace")) + _LENGTH_SLACK for each in (self, other))
        return abs(math.log(ours / theirs)) < math.log(_LONGEST_RATIO)


def _opened_elements(markup: str) -> list[str]:
    return [tag.name for tag in scan_tags(markup, "text", 0, len(markup)) if tag.form != "close"]


def paragraphs_of(document: Document) -> list[Paragraph]:
    """Return the paragraphs in the order of the file.

    A paragraph's key is its text's digest, and how often that has come so far.
    """
    places = document.places()
    seen: Counter[str] = Counter()
    paragraphs: list[Paragraph] = []
    position = document.first
    for index in sorted(range(len(places)), key=lambda index: (places[index][0], -places[index][1])):
        start, end = places[index]
        if paragraphs and start < position:
            paragraphs[-1].inner.append(index)
            continue
        name = digest(document.units[index].segment.text.replace("\r\n", "\n"))
        seen[name] += 1
        unit = replace(document.units[index], key=f"{name}.{seen[name]}")
        paragraphs.append(Paragraph(unit, index, (start, end), document.text[position:start]))
        position = end
    return paragraphs


Pairs = list[tuple[Paragraph, Paragraph]]


def paired_by_evidence(sources: Sequence[Paragraph], targets: Sequence[Paragraph]) -> Pairs:
    """A source that is left over has no translation, and a target that is left over is the translator's own."""
    if not sources or not targets:
        return []
    anchors = _by_fingerprint(sources, targets) or _by_rare_shape(sources, targets)
    if anchors:
        pairs: Pairs = []
        source_start = target_start = 0
        for source, target in anchors:
            pairs += paired_by_evidence(sources[source_start:source], targets[target_start:target])
            pairs.append((sources[source], targets[target]))
            source_start = source + 1
            target_start = target + 1
        return pairs + paired_by_evidence(sources[source_start:], targets[target_start:])
    if len(sources) == len(targets) == 1 and _differ_only_in_details(sources[0], targets[0]):
        return [(sources[0], targets[0])]
    # Only one way to pair them may fit, so that position never decides.
    forwards = _first_fit(sources, targets)
    backwards = _first_fit(sources[::-1], targets[::-1])[::-1]
    if forwards and forwards == backwards:
        return forwards
    if {each.shape for each in sources}.isdisjoint(each.shape for each in targets) and len(sources) != len(targets):
        return []
    advice = "give it one paragraph for each of the source's"
    raise InputError(f"line {targets[0].unit.line}: it is not clear what this text translates; {advice}")


def _differ_only_in_details(source: Paragraph, target: Paragraph) -> bool:
    """A translation may be older than a number or a command in its source."""
    return source.shape == target.shape and target.is_about_as_long_as(source)


def _by_fingerprint(sources: Sequence[Paragraph], targets: Sequence[Paragraph]) -> list[tuple[int, int]]:
    theirs = _unique_fingerprints(targets)
    found: dict[int, int] = {}
    for mark, source in _unique_fingerprints(sources).items():
        if mark in theirs and sources[source].shape == targets[theirs[mark]].shape:
            found.setdefault(source, theirs[mark])
    in_source_order = sorted(found)
    in_target_order = sorted({target: source for source, target in found.items()}.values(), key=found.__getitem__)
    blocks = SequenceMatcher(None, in_source_order, in_target_order, autojunk=False).get_matching_blocks()
    return [(source, found[source]) for block in blocks for source in in_source_order[block.a : block.a + block.size]]


def _unique_fingerprints(paragraphs: Sequence[Paragraph]) -> dict[object, int]:
    marks = [(mark, index) for index, each in enumerate(paragraphs) for mark in each.fingerprints()]
    counts = Counter(mark for mark, _ in marks)
    return {mark: index for mark, index in marks if counts[mark] == 1}


def _by_rare_shape(sources: Sequence[Paragraph], targets: Sequence[Paragraph]) -> list[tuple[int, int]]:
    """Pair paragraphs of a rare shape, such as the headings of one level, where both sides have as many."""
    counts = Counter(each.shape for each in sources)
    for shape, _ in reversed(counts.most_common()[1:]):
        ours = [index for index, each in enumerate(sources) if each.shape == shape]
        theirs = [index for index, each in enumerate(targets) if each.shape == shape]
        pairs = list(zip(ours, theirs, strict=False))
        if len(ours) == len(theirs) and all(targets[target].may_translate(sources[source]) for source, target in pairs):
            return pairs
    return []


def _first_fit(sources: Sequence[Paragraph], targets: Sequence[Paragraph]) -> Pairs:
    """Return each paragraph of the shorter side with the next that fits it. Empty if one has none."""
    pairs: Pairs = []
    source = target = 0
    while source < len(sources) and target < len(targets):
        if targets[target].may_translate(sources[source]):
            pairs.append((sources[source], targets[target]))
            source += 1
            target += 1
        elif len(sources) > len(targets):
            source += 1
        else:
            target += 1
    return pairs if len(pairs) == min(len(sources), len(targets)) else []
