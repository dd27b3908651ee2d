"""Within one run, a segment that comes again shares the first one's translation."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache
from typing import Any

from phrasewright_client.segments import Segment, Translation

Submit = Callable[[Segment], Future[Translation]]

# How many segments are read ahead of the oldest unfinished one. More gives batches of more even length.
READ_AHEAD = 2048
# What repeats in localization is short, and these two bound the memory.
REMEMBERED = 4096
_LONGEST = 500
_LISTS = ("terms", "stand_ins", "protected", "examples")


def once_each(submit: Submit) -> Submit:
    remembered = lru_cache(REMEMBERED)(submit)

    def submit_once(segment: Segment) -> Future[Translation]:
        if not isinstance(getattr(segment, "text", None), str):
            return submit(segment)  # to be refused
        if (
            len(segment.text)
            + len(str(segment.draft))
            + len(segment.note)
            + sum(len(part) for term in segment.terms for part in term)
            > _LONGEST
        ):
            return submit(segment)
        frozen: dict[str, Any] = {name: tuple(map(tuple, getattr(segment, name))) for name in _LISTS}
        return remembered(replace(segment, neighbours=tuple(segment.neighbours), hints=tuple(segment.hints), **frozen))

    return submit_once
