"""The first steps of a planning model's search: its codes, then the token that ends them. They cover no source word."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from phrasewright.search.row import Row
from phrasewright.search.rules import Item

Plan = tuple[int, ...]  # a value for each code, from 0
# A given plan, the plan of this rank in the model's liking, or None to let the plans compete in the beam.
Choice = Plan | int | None

RANKED_PLANS = 32


@dataclass(frozen=True)
class Codes:
    tokens: tuple[tuple[int, ...], ...]  # for each code, the token of each value
    end_id: int

    @property
    def ranks(self) -> int:
        return min(math.prod(map(len, self.tokens)), RANKED_PLANS)

    def opening(self, plan: Plan) -> list[int]:
        return [*(tokens[value] for tokens, value in zip(self.tokens, plan, strict=True)), self.end_id]


def plan_name(plan: Plan) -> str:
    return "-".join(str(value + 1) for value in plan)


class _Prefix(NamedTuple):
    score: float
    plan: Plan
    parent: int


class Planning:
    def __init__(self, codes: Codes, choice: Choice, beam: int, margin: float) -> None:
        self._codes, self._choice, self._beam, self._margin = codes, choice, beam, margin
        self._prefixes = [_Prefix(0.0, (), 0)]
        self.steps = 0

    @property
    def is_over(self) -> bool:
        return self.steps > len(self._codes.tokens)

    def wanted(self) -> list[int]:
        return list(self._codes.tokens[self.steps]) if self.steps < len(self._codes.tokens) else []

    def advance(self, wanted: list[dict[int, float]]) -> list[Row]:
        """The next step's rows. The last ones each start a derivation, from an axiom that names its plan."""
        tokens = self.wanted()
        self.steps += 1
        if tokens:
            self._prefixes = self._keep(sorted(self._longer(tokens, wanted), key=lambda prefix: -prefix.score))
            return [Row(tokens[plan[-1]], parent, score, [], []) for score, plan, parent in self._prefixes]
        # Counted from the best plan, since a score that is low from the start would favour long translations.
        scores = [prefix.score - self._prefixes[0].score for prefix in self._prefixes]
        return [
            Row(self._codes.end_id, index, score, [Item(0, (), score, (), None, plan=index)], [])
            for index, score in enumerate(scores)
        ]

    def outcome(self, item: Item) -> tuple[Plan, float]:
        """The plan that an item grew from, and what its score still lacks."""
        while item.previous is not None:
            item = item.previous
        return self._prefixes[item.plan].plan, self._prefixes[0].score

    def _longer(self, tokens: list[int], wanted: list[dict[int, float]]) -> list[_Prefix]:
        longer = []
        for row, (prefix, by_token) in enumerate(zip(self._prefixes, wanted, strict=True)):
            scores = [by_token[token] for token in tokens]
            total = max(scores) + math.log(sum(math.exp(score - max(scores)) for score in scores))
            longer += [_Prefix(prefix.score + s - total, (*prefix.plan, value), row) for value, s in enumerate(scores)]
        return longer

    def _keep(self, ranked: list[_Prefix]) -> list[_Prefix]:
        choice = self._choice
        if isinstance(choice, tuple):
            return [prefix for prefix in ranked if prefix.plan == choice[: self.steps]]
        if choice is None:
            return [prefix for prefix in ranked[: self._beam] if prefix.score >= ranked[0].score - self._margin]
        return [ranked[choice]] if self.steps == len(self._codes.tokens) else ranked[:RANKED_PLANS]
