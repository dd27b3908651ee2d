"""Makes the search lean towards the words that a project's translators use.

A favourite gains most when the model is about to translate its source word, and after the word that it followed there.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from phrasewright.search.row import Row
from phrasewright.search.source import share_of

_WHEN_DUE = 2.5
_AFTER_ITS_WORD = 3.5
_WITHIN_A_WORD = 7.0
_ENOUGH_ATTENTION = 0.5

Top = list[tuple[int, float]]


class Favourite(NamedTuple):
    tokens: tuple[int, ...]
    positions: list[int]  # of its source words
    weight: float  # from 0 to 1
    after: frozenset[int]  # the last tokens of the words that it followed
    may_open: bool  # it began a translation


class Leaning:
    def __init__(self, favourites: Sequence[Favourite]) -> None:
        self._favourites = favourites
        self._first_tokens = list({each.tokens[0] for each in favourites})
        self._next_tokens: dict[tuple[int, ...], dict[int, float]] = {}  # by a word's start, with their weights
        for tokens, _, weight, _, _ in favourites:
            for length in range(1, len(tokens)):
                following = self._next_tokens.setdefault(tokens[:length], {})
                following[tokens[length]] = max(weight, following.get(tokens[length], 0.0))

    def wanted(self, row: Row) -> list[int]:
        return [*self._first_tokens, *self._next_tokens.get(row.word, ())]

    def steer(self, row: Row, top: Top, wanted: dict[int, float], ahead: list[float]) -> Top:
        """The best tokens with their bonuses, as probabilities again."""
        bonuses = {token: _WITHIN_A_WORD * weight for token, weight in self._next_tokens.get(row.word, {}).items()}
        for tokens, positions, weight, after, may_open in self._favourites:
            due = min(share_of(ahead, positions) / _ENOUGH_ATTENTION, 1.0)
            follows = row.token in after if row.begun else may_open
            bonus = weight * (_WHEN_DUE * due + _AFTER_ITS_WORD * follows)
            if bonus > bonuses.get(tokens[0], 0.2):
                bonuses[tokens[0]] = bonus
        if not bonuses:
            return top
        gained = sum([math.exp(wanted[token]) * math.expm1(bonus) for token, bonus in bonuses.items()], 0.0)
        scores = dict(top) | {token: wanted[token] + bonus for token, bonus in bonuses.items()}
        total = math.log1p(gained)
        return sorted([(token, score - total) for token, score in scores.items()], key=lambda each: -each[1])[
            : len(top)
        ]
