"""Texts that are close to a translation and are none: a near source's, one that is cut, and a reversed meaning."""

import random
import re
from collections.abc import Sequence

from rapidfuzz import fuzz, process

_OPPOSITES = [
    pair.split("/")
    for pair in """enable/disable enabled/disabled show/hide shown/hidden add/remove added/removed open/close
    start/stop started/stopped on/off allow/block allowed/blocked import/export upload/download lock/unlock
    locked/unlocked install/uninstall connect/disconnect connected/disconnected next/previous first/last more/less
    minimum/maximum increase/decrease before/after always/never with/without left/right up/down valid/invalid
    available/unavailable public/private send/receive sent/received create/delete created/deleted save/discard
    accept/decline mute/unmute old/new long/short high/low top/bottom success/failure can/cannot all/no""".split()
]
_OPPOSITE = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}
_NEGATION = re.compile(r"(?i) not\b|(?<!ca)(?<!wo)n['’]t\b")
_AUXILIARY = re.compile(r"(?i)\b(?:is|are|was|were|will|has|have|can|should|must)\b(?= \w)")
_CLAUSE_END = re.compile(r"[,.;:!?]\s|[，。、；！？]")
_NEAR = 60  # percent


def reversed_meaning(english: str, sampler: random.Random) -> str:
    """Flip a negation or put an antonym in. Return nothing if the text has no place for either."""
    choices = [
        (found, _OPPOSITE[found[0].lower()]) for found in re.finditer(r"\w+", english) if found[0].lower() in _OPPOSITE
    ]
    if negation := _NEGATION.search(english):
        choices.append((negation, ""))
    elif auxiliary := _AUXILIARY.search(english):
        choices.append((auxiliary, f"{auxiliary[0]} not"))
    if not choices:
        return ""
    found, replacement = sampler.choice(choices)
    return english[: found.start()] + replacement + english[found.end() :]


def cut_in_half(text: str, share: float = 0.5) -> str:
    """Cut at the space that is nearest to that share of the text, or in a script without spaces right there."""
    middle = round(len(text) * share)
    spaces = [found.start() for found in re.finditer(" ", text) if abs(found.start() - middle) < len(text) / 4]
    return text[: min(spaces, key=lambda place: abs(place - middle), default=middle)]


def without_a_clause(text: str, sampler: random.Random) -> str:
    ends = [found.end() for found in _CLAUSE_END.finditer(text) if 0.25 < found.end() / len(text) < 0.75]
    if not ends:
        return cut_in_half(text, sampler.uniform(0.35, 0.65))
    end = sampler.choice(ends)
    return text[:end].strip() if sampler.random() < 0.6 else text[end:].strip()


def near_sources(source: str, sources: Sequence[str], count: int) -> list[int]:
    """Return the places of the most similar other sources. One that differs only in case or marks is no other."""
    found = process.extract(source, sources, scorer=fuzz.ratio, limit=count + 3, score_cutoff=_NEAR)
    return [place for other, _, place in found if letters_of(other) != letters_of(source)][:count]


def letters_of(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
