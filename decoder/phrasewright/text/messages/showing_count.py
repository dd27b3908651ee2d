"""Where a plural form has its count.

French uses its singular for 0 too, so "One file" must become "%d file" before it is translated.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from phrasewright.language.plurals import Sample
from phrasewright.text.edits import Span
from phrasewright_client.segments import Segment

Item = TypeVar("Item")

_VARIABLE = re.compile(
    r"%%|(%arg\b|%\w{3,40}%|%(?:\d+\$|\(\w+\)|\[\d+\])?[-+0#',]*\d*(?:hh|ll|[hlzjL])?[diusn@]|%L?\d|"
    r"[$%]?\{{1,3}[\w.:, ]*+\}+|\$\w+|[@:]count)"
)
_NAMED_COUNT = re.compile(r"(?i)\bcount\b|^%L?n$|^%arg$")
_DETERMINER = r"(?:one|1|an?|this|the)"


def place_for_count(singular: str, after_count: str) -> Span | None:
    """Return the word that stands for the count in a singular.

    `after_count` is what follows the count in the plural.
    """
    following = re.match(r"\s+(\w{1,4})", after_count)
    stem = following[1].removesuffix("s") if following else ""
    before_the_noun = re.search(rf"(?i)\b{_DETERMINER}(?= {re.escape(stem)})", singular) if stem else None
    found = before_the_noun or re.search(r"(?i)\b(?:one|1)\b(?![.,:-]\w)", singular)
    return found.span() if found else None


def showing_count(
    singular: Sequence[Item | Span], plural: Sequence[Item | Span], text: str, is_count: Callable[[Item | Span], bool]
) -> list[Item | Span]:
    """Return the parts of a form that serves 0 and 1.

    Where the singular has no place for the count, it is the plural's.
    """
    index = next((index for index, part in enumerate(plural) if is_count(part)), None)
    if index is None or any(map(is_count, singular)):
        return list(singular)
    after = next((text[part[0] : part[1]] for part in plural[index + 1 : index + 2] if isinstance(part, tuple)), "")
    for at, part in enumerate(singular):
        if isinstance(part, tuple) and (place := place_for_count(text[part[0] : part[1]], after)):
            start, end = part
            before: list[Item | Span] = [(start, start + place[0])] if place[0] else []
            rest: list[Item | Span] = [(start + place[1], end)] if start + place[1] < end else []
            return [*singular[:at], *before, plural[index], *rest, *singular[at + 1 :]]
    return list(plural)


def with_sample(singular: Segment, plural: Segment, sample: Sample) -> Segment:
    segment = singular if sample.is_singular else plural
    count = _count_in(segment.text, singular.text, plural.text)
    return replace(segment, stand_ins=((count.start(), sample.number),) if count else ())


def _count_in(text: str, singular: str, plural: str) -> re.Match[str] | None:
    """Return the variable of that name, or else the one nearest before the place where the two forms part."""
    pairs = enumerate(zip(singular, plural, strict=False))
    parting = next((index for index, (one, other) in pairs if one != other), len(singular))
    variables = [match for match in _VARIABLE.finditer(text) if match[1]]
    variables = [match for match in variables if _NAMED_COUNT.search(match[0])] or variables
    before = [match for match in variables if match.start() <= parting]
    return before[-1] if before else next(iter(variables), None)


def singular_with_count(singular: Segment, plural: Segment, sample: Sample | None) -> Segment | None:
    """For a form that serves 0 as well as 1, if the source's singular does not show the count."""
    if sample is None or not (sample.is_singular and sample.serves_zero):
        return None
    shown = Counter(match[0] for match in _VARIABLE.finditer(singular.text))
    lacking = Counter(match[0] for match in _VARIABLE.finditer(plural.text) if match[1]) - shown
    counts = [each for each in _VARIABLE.finditer(plural.text) if each[0] in lacking and not each[0].endswith("@")]
    if len(counts) != 1:
        return None
    count = counts[0]
    place = place_for_count(singular.text, plural.text[count.end() :])
    if place is None or singular.protected:
        return replace(plural, stand_ins=((count.start(), "1"),))
    text = singular.text[: place[0]] + count[0] + singular.text[place[1] :]
    return replace(singular, text=text, stand_ins=((place[0], "1"),))
