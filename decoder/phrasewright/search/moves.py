"""Runs of rules that write no target token, and so happen between two steps of the model.

Omissions do not depend on the target, so a region's are all charged when it closes. A tag opens only on the way to
a word inside it, so none comes out empty.
"""

from typing import final

from phrasewright.search.rules import Item, innermost, is_goal, pop, push, translate
from phrasewright.search.source import ROOT, Option, Source, positions_in, share_of


@final
class Moves:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.omission_scores = [0.0] * len(source.symbols)
        self._rest_omitted: dict[int, float] = {}

    def promise(self, item: Item) -> float:
        """Its score if all that is uncovered were omitted. It ranks items that have written the same words."""
        coverage = item.coverage
        if (rest := self._rest_omitted.get(coverage)) is None:
            rest = share_of(self.omission_scores, positions_in(self._source.free & ~coverage))
            self._rest_omitted[coverage] = rest
        return item.score + rest

    def enter(self, item: Item, region: int) -> Item | None:
        """Close and open tags until `region` is on top of the stack."""
        path = self._source.regions[region].path
        moved: Item | None = item
        while moved and moved.stack != path:
            depth = len(moved.stack)
            moved = push(self._source, moved, path[depth]) if moved.stack == path[:depth] else self.close(moved)
        return moved

    def close(self, item: Item) -> Item | None:
        emptied = self.omit_rest(item)
        closed = push(self._source, emptied, self._source.regions[innermost(item)].close)
        return pop(self._source, closed) if closed else None

    def finish(self, item: Item) -> Item | None:
        """Reach the goal, if every tag and forced word has been placed."""
        outside = self.enter(item, ROOT)
        finished = self.omit_rest(outside) if outside else None
        return finished if finished and is_goal(self._source, finished) else None

    def omit_rest(self, item: Item) -> Item:
        omitted = self._source.regions[innermost(item)].free_words & ~item.coverage
        if not omitted:
            return item
        score = share_of(self.omission_scores, positions_in(omitted))
        emptied = translate(self._source, item, Option(omitted, (), "", "rule"), score)
        assert emptied
        return emptied
