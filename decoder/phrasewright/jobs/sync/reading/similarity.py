"""Pairs the texts that left a source with those that came."""

from collections.abc import Mapping

from rapidfuzz import fuzz, process


def most_similar(old: Mapping[str, str], new: Mapping[str, str], least: int) -> dict[str, str]:
    """Map each old key to the most similar new one.

    The best pairs go first, and each key is in one at most. `least` is in percent.
    """
    scored = []
    for key, text in old.items():
        for _, score, other in process.extract(text, new, scorer=fuzz.ratio, processor=str.lower, score_cutoff=least):
            scored.append((-score, key, other))
    pairs: dict[str, str] = {}
    taken: set[str] = set()
    for _, key, other in sorted(scored):
        if key not in pairs and other not in taken:
            pairs[key] = other
            taken.add(other)
    return pairs
