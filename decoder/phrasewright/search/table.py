"""A sentence's table options as a trie of their tokens.

Hundreds of options compete for each row, and most fail at their second token. So the items that begin any option move
down the trie together, and Translate applies only once the model has been fed a whole option.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from phrasewright.search.moves import Moves
from phrasewright.search.protocol import Floats
from phrasewright.search.rules import Item, translate
from phrasewright.search.source import Option, Source, positions_in

_LEAST_ATTENTION = 0.02
_DUE_ATTENTION = 0.5


class Node:
    """The options that share their first `depth` tokens. What lies below is worked out only when it is visited."""

    __slots__ = ("_children", "_depth", "_options", "_ranked", "complete")

    def __init__(self, options: Sequence[Option], depth: int = 0) -> None:
        self._options, self._depth = options, depth
        self._children: dict[int, Node | list[Option]] | None = None
        self._ranked: list[tuple[int, float]] = []
        self.complete = [option for option in options if len(option.tokens) == depth]

    @property
    def next_tokens(self) -> dict[int, "Node | list[Option]"]:
        if self._children is None:
            groups, depth = defaultdict(list), self._depth
            for option in self._options:
                if len(option.tokens) > depth:
                    groups[option.tokens[depth]].append(option)
            self._children = dict(groups)
        return self._children

    def child(self, token: int) -> "Node":
        below = self.next_tokens[token]
        if not isinstance(below, Node):
            below = self.next_tokens[token] = Node(below, self._depth + 1)
        return below

    @property
    def _spans(self) -> list[tuple[int, float]]:
        """Each source span with the trust in its best option, the highest first."""
        if not self._ranked:
            best = {option.covers: option.strength for option in sorted(self._options, key=attrgetter("strength"))}
            self._ranked = sorted(best.items(), key=lambda span: -span[1])
        return self._ranked

    def is_open_to(self, item: Item) -> bool:
        return any(not covers & item.coverage for covers, _ in self._spans)

    def due_trust(self, item: Item, ahead: Floats) -> float:
        """The trust in the best option here, counted only as far as the model is about to translate its span."""
        most = 0.0
        for covers, trust in self._spans:
            if trust <= most:
                break
            if not covers & item.coverage:
                most = max(most, trust * min(sum(map(ahead.item, positions_in(covers))) / _DUE_ATTENTION, 1.0))
        return most


class Underway(NamedTuple):
    """Items in the middle of an option, or at its end."""

    items: list[Item]  # as they were before it, the best first
    node: Node
    score: float  # of its tokens so far
    ahead: Floats | None  # the attention by source position when it began


def finish_options(source: Source, moves: Moves, underway: Underway, link_weight: float) -> Iterator[Item]:
    for option in underway.node.complete:
        score, covers = underway.score, option.covers
        if link_weight and underway.ahead is not None:
            score += link_weight * math.log(sum(map(underway.ahead.item, positions_in(covers)), _LEAST_ATTENTION))
        region = source.region_around(covers)
        for item in underway.items:
            if covers & item.coverage:
                continue
            entered = moves.enter(item, region) if covers else item
            if entered and (translated := translate(source, entered, option, score)):
                yield translated
