"""Within one run, a segment that comes again shares the first one's translation."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import lru_cache
from typing import cast

from phrasewright_client.segments import Segment, Term, Translation

Submit = Callable[[Segment], Future[Translation]]

# What repeats in localization is short, and these two bound the memory.
REMEMBERED = 4096
_LONGEST = 500


def once_each(submit: Submit) -> Submit:
    remembered = lru_cache(REMEMBERED)(submit)

    def submit_once(segment: Segment) -> Future[Translation]:
        if len(segment.text) + sum(len(part) for term in segment.terms for part in term) > _LONGEST:
            return submit(segment)
        return remembered(Segment(segment.text, segment.markup, cast(tuple[Term], tuple(map(tuple, segment.terms)))))

    return submit_once
