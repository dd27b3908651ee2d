"""Wildcards in paths. `*` is any part of one name, and `**/` is any number of folders."""

import re
from collections.abc import Sequence
from functools import lru_cache

WILDCARD = re.compile(r"\*\*/|\*\*$|\*")
_MEANINGS = {"**/": "((?:[^/]+/)*)", "**": "(.*)", "*": "([^/]*)"}


def with_wildcards(pattern: str) -> str:
    """Return the pattern as a regular expression, with a group for each wildcard."""
    texts = map(re.escape, WILDCARD.split(pattern))
    wildcards = [_MEANINGS[each] for each in WILDCARD.findall(pattern)]
    return "".join(text + wildcard for text, wildcard in zip(texts, [*wildcards, ""], strict=True))


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(with_wildcards(pattern))


def carried_over(source_pattern: str, source: str, target_pattern: str) -> str:
    """Return the target, with each wildcard as the same one of the source has matched."""
    found = compiled(source_pattern).fullmatch(source)
    matched = iter(found.groups() if found else ())
    return WILDCARD.sub(lambda _: next(matched).replace("{", "{{").replace("}", "}}"), target_pattern)


def is_excluded(name: str, patterns: Sequence[str]) -> bool:
    """A folder takes all that is in it along."""
    return any(
        compiled(each).fullmatch(name) or compiled(each.rstrip("/") + "/**").fullmatch(name) for each in patterns
    )
