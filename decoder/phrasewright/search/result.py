"""What a sentence's search has found."""

from dataclasses import dataclass

from phrasewright.search.planning import Plan
from phrasewright.search.rules import Item


@dataclass(frozen=True)
class Result:
    derivation: list[Item]
    score: float
    finished_by_rule: bool
    plan: Plan | None = None
    length: int = 1  # in tokens, the end token included
    draft_scores: tuple[float, ...] = ()  # the model's own, for the tokens of the draft that was followed
    short_ones: tuple["Result", ...] = ()  # under a length limit: all that fit, best first
