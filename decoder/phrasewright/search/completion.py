"""Finishes any item by rule, so that tags and forced words are all there whatever the model does."""

from phrasewright.language.scripts import ascii_marks
from phrasewright.search.moves import Moves
from phrasewright.search.rules import Item, innermost, pop, push, translate
from phrasewright.search.source import ROOT, Option, Source, positions_in

_FINAL_MARKS = (".", "!", "?", ":", "...")


def complete(source: Source, moves: Moves, item: Item) -> Item:
    """Add what is missing in source order, before the final punctuation. An unopened tag gets its source words."""
    ending: Option | None = None
    last, before = item.option, item.previous
    is_final_mark = last and last.origin != "forced" and ascii_marks(last.text.strip()) in _FINAL_MARKS
    if is_final_mark and before and not item.stack:
        item, ending = before, last
    item = item.fed(item.score, ())
    while True:
        region = innermost(item)
        for position in positions_in(source.regions[region].inside & ~item.coverage):
            if source.region_of[position] != region or not source.free >> position & 1:
                item = _copy(source, item, position)
        if region == ROOT:
            break
        item = _applied(moves.close(item))
    if ending:
        item = _applied(translate(source, item, ending.covering(ending.covers & ~item.coverage), 0.0))
    return moves.omit_rest(item)


def _copy(source: Source, item: Item, position: int) -> Item:
    symbol = source.symbols[position]
    if symbol.kind == "open":
        return _applied(push(source, item, position))
    if symbol.kind == "close":
        return _applied(pop(source, _applied(push(source, item, position))))
    option = symbol.forced[0] if symbol.forced else Option(1 << position, (), f" {symbol.text}", "rule")
    return _applied(translate(source, item, option, 0.0))


def _applied(item: Item | None) -> Item:
    assert item, "source order satisfies every rule"
    return item
