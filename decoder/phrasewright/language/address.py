"""Whether a translation addresses its reader formally or informally."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from phrasewright.language.table import rules_of

Address = Literal["formal", "informal", "mixed"]

ENOUGH_STRINGS = 2000  # to tell which form a project uses

_YOU = re.compile(r"(?i)\byou")


def address_of(source: str, target: str, language: str) -> Address | None:
    rules = rules_of(language)
    if not rules.formal:
        return None
    is_formal = re.search(rules.formal, target) or (
        rules.perhaps_formal and _YOU.search(source) and re.search(rules.perhaps_formal, target)
    )
    is_informal = re.search(rules.informal, target)
    return "mixed" if is_formal and is_informal else "formal" if is_formal else "informal" if is_informal else None


def unwanted_pronouns(source: str, asked: Address, language: str) -> str:
    """Return a pattern for the other form's pronouns, or none.

    A word that the source has too, such as "dir", is a copy.
    """
    pronouns = rules_of(language).pronouns.get("informal" if asked == "formal" else "formal")
    may_be_about_others = asked == "informal" and not _YOU.search(source)  # "Sie" is also "she" and "they"
    if not pronouns or may_be_about_others:
        return ""
    pattern = rf"\b{pronouns}\b"
    return "" if re.search(pattern, source) else pattern


def is_mostly_informal(addresses: Iterable[Address | None]) -> bool:
    counts = Counter(addresses)
    return counts["informal"] > counts["formal"]
