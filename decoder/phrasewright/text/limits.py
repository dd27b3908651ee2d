"""Limits on one segment, and the checks that need no parsing."""

import re

from phrasewright.errors import InputError

MAX_CHARACTERS = 100_000
MAX_TAGS = 5_000
MAX_DEPTH = 100
MAX_BRANCHES = 256
MAX_ICU_DEPTH = 8
MAX_STAND_IN_CHARACTERS = 24
MAX_EXAMPLE_CHARACTERS = 1_000
MAX_HINTS = 64
MAX_HINT_CHARACTERS = 2_000
MAX_TARGETS = 100  # of one term
MAX_TERMS = 10_000
MAX_TERM_CHARACTERS = 1_000

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_text(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the segment has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    if surrogate := _SURROGATE.search(text):
        raise InputError(f"not valid Unicode at character {surrogate.start() + 1}: a lone surrogate")
