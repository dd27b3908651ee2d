"""Makes the search prefer a draft's tokens. Each row keeps its place in the draft.

The draft's next token costs little, and any other costs a fixed price beside the model's. So a row departs only to
place what the draft lacks. It may then skip the words that this replaces.
"""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from phrasewright.search.row import Row

_DEPARTURE = 6.0
_FLUENCY = 0.2  # of the model's own score, which tells where an added word fits
_SKIP = 5.0  # for each word
_SKIP_AFTER_DEPARTURE = 1.0
_MOST_SKIPPED = 3

Top = list[tuple[int, float]]


class Guide(NamedTuple):
    tokens: Sequence[int]  # with the end token
    word_starts: Sequence[int]  # places among them, the end token's too
    trusted: int  # the forced source positions for which the draft has no wrong word


class Following:
    def __init__(self, guide: Guide) -> None:
        self._guide = guide
        self._heard: dict[int, float] = {}  # the model's own score for each place

    def wanted(self, row: Row) -> list[int]:
        return list(self._next_places(row))

    def steer(self, row: Row, top: Top, wanted: dict[int, float]) -> tuple[Top, dict[int, float]]:
        """The model's reply, as if it had meant to write the draft."""
        self._heard.setdefault(row.place, wanted[self._guide.tokens[row.place]])
        preferred = {token: _FLUENCY * wanted[token] - price for token, (_, price) in self._next_places(row).items()}
        best = {token: score - _DEPARTURE for token, score in top} | preferred
        others = {token: score - _DEPARTURE for token, score in wanted.items()}
        return sorted(best.items(), key=lambda each: -each[1]), others | preferred

    def move(self, parent: Row, child: Row) -> None:
        found = self._next_places(parent).get(child.token)
        child.has_departed = found is None
        child.place = min(found[0] + 1, len(self._guide.tokens) - 1) if found else parent.place

    def scores(self) -> tuple[float, ...]:
        """What the model itself thought of the draft's tokens."""
        return tuple(self._heard.values())

    def _next_places(self, row: Row) -> dict[int, tuple[int, float]]:
        """By token, its place and its price."""
        tokens, starts = self._guide.tokens, self._guide.word_starts
        places = {tokens[row.place]: (row.place, 0.0)}
        price = _SKIP_AFTER_DEPARTURE if row.has_departed else _SKIP
        first = bisect_right(starts, row.place)
        if first and starts[first - 1] == row.place:
            for skipped, place in enumerate(starts[first : first + _MOST_SKIPPED], 1):
                places.setdefault(tokens[place], (place, price * skipped))
        return places
