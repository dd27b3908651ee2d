"""A sentence's table options as a trie of their tokens.

Hundreds of options compete for each row, and most fail at their second token. So the items that begin any option move
down the trie together, and Translate applies only once the model has been fed a whole option.
"""

import math
from typing import Final, final

from phrasewright.search.moves import Moves
from phrasewright.search.rules import Item, translate
from phrasewright.search.source import Option, Source, positions_in, share_of

_LEAST_ATTENTION: Final = 0.02
_DUE_ATTENTION: Final = 0.5


@final
class Node:
    """The options that share their first `depth` tokens. What lies below is worked out only when it is visited."""

    def __init__(self, options: list[Option], depth: int = 0) -> None:
        self._options = options
        self._depth = depth
        self._groups: dict[int, list[Option]] | None = None
        self._tokens: list[int] = []
        self._children: dict[int, Node] = {}
        self._ranked: list[tuple[int, float]] = []
        self.complete = [option for option in options if len(option.tokens) == depth]

    def next_tokens(self) -> list[int]:
        if self._groups is None:
            groups: dict[int, list[Option]] = {}
            for option in self._options:
                if len(option.tokens) > self._depth:
                    groups.setdefault(option.tokens[self._depth], []).append(option)
            self._groups = groups
            self._tokens = list(groups)
        return self._tokens

    def child(self, token: int) -> "Node":
        """For one of `next_tokens`."""
        below = self._children.get(token)
        if below is None:
            assert self._groups is not None
            below = self._children[token] = Node(self._groups[token], self._depth + 1)
        return below

    def _spans(self) -> list[tuple[int, float]]:
        """Each source span with the trust in its best option, the highest first."""
        if not self._ranked:
            best: dict[int, float] = {}
            for option in self._options:
                best[option.covers] = max(option.strength, best.get(option.covers, option.strength))
            self._ranked = sorted(best.items(), key=lambda span: -span[1])
        return self._ranked

    def is_open_to(self, item: Item) -> bool:
        return any(not covers & item.coverage for covers, _ in self._spans())

    def due_trust(self, item: Item, ahead: list[float]) -> float:
        """The trust in the best option here, counted only as far as the model is about to translate its span."""
        most = 0.0
        for covers, trust in self._spans():
            if trust <= most:
                break
            if not covers & item.coverage:
                most = max(most, trust * min(share_of(ahead, positions_in(covers)) / _DUE_ATTENTION, 1.0))
        return most


@final
class Underway:
    """Items in the middle of an option, or at its end."""

    def __init__(self, items: list[Item], node: Node, score: float, ahead: list[float] | None) -> None:
        self.items = items  # as they were before it, the best first
        self.node = node
        self.score = score  # of its tokens so far
        self.ahead = ahead  # the attention by source position when it began


def finish_options(source: Source, moves: Moves, underway: Underway, link_weight: float) -> list[Item]:
    finished = []
    for option in underway.node.complete:
        score = underway.score
        covers = option.covers
        if link_weight and underway.ahead is not None:
            score += link_weight * math.log(share_of(underway.ahead, positions_in(covers), _LEAST_ATTENTION))
        region = source.region_around(covers)
        for item in underway.items:
            if covers & item.coverage:
                continue
            entered = moves.enter(item, region) if covers else item
            if entered and (translated := translate(source, entered, option, score)):
                finished.append(translated)
    return finished
