"""Finds unwanted words in what the model wrote."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate

from phrasewright.search.rules import Item

_SHORT_TERM = 4  # it may be inside another word by chance


def forbidden_uses(derivation: Sequence[Item], forbidden: Sequence[str]) -> dict[str, list[int]]:
    """Return each forbidden term that the model wrote by itself, with its tokens.

    An ending or a compound does not hide it.
    """
    uses = {}
    for term in forbidden:
        pattern = re.escape(term) if len(term) > _SHORT_TERM else rf"\b{re.escape(term)}(?:e?[ns])?\b"
        if tokens := tokens_of_match(derivation, f"(?i){pattern}"):
            uses[term] = tokens
    return uses


def tokens_of_match(derivation: Sequence[Item], pattern: str) -> list[int]:
    """Return the tokens of the first match in what the model wrote by itself."""
    options = [item.option for item in derivation if item.option and item.option.text]
    texts = [option.text if option.origin != "forced" else "\0" for option in options]
    if not (found := re.search(pattern, "".join(texts))):
        return []
    ends = list(accumulate(map(len, texts)))
    touched = options[bisect_right(ends, found.start()) : bisect_left(ends, found.end()) + 1]
    return [token for option in touched for token in option.tokens]
