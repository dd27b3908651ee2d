"""French uses its singular for 0 too, so "One file" must become "%d file" before it is translated."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from phrasewright.text.edits import Span

Item = TypeVar("Item")

_DETERMINER = r"(?:one|1|an?|this|the)"


def place_for_count(singular: str, after_count: str) -> Span | None:
    """The word that stands for the count in a singular. `after_count` is what follows the count in the plural."""
    following = re.match(r"\s+(\w{1,4})", after_count)
    stem = following[1].removesuffix("s") if following else ""
    before_the_noun = re.search(rf"(?i)\b{_DETERMINER}(?= {re.escape(stem)})", singular) if stem else None
    found = before_the_noun or re.search(r"(?i)\b(?:one|1)\b(?![.,:-]\w)", singular)
    return found.span() if found else None


def showing_count(
    singular: Sequence[Item | Span], plural: Sequence[Item | Span], text: str, is_count: Callable[[Item | Span], bool]
) -> list[Item | Span]:
    """The parts of a form that serves 0 and 1. Where the singular has no place for the count, it is the plural's."""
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
