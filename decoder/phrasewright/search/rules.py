"""The deductive system: Figure 5 of Zhang et al., "Neural Machine Translation With Explicit Phrase Alignment".

Each rule returns the new item, or None where it does not apply.
"""

from typing import Final, final

from phrasewright.search.source import ROOT, Option, Source


@final
class Item:
    def __init__(
        self,
        coverage: int,
        stack: tuple[int, ...],
        score: float,
        remaining: tuple[int, ...],
        previous: "Item | None",
        option: Option | None = None,
        tag: int | None = None,
        plan: int = 0,
    ) -> None:
        self.coverage = coverage
        self.stack = stack
        self.score = score
        self.remaining = remaining  # the tokens of its option that the model has still to be fed
        self.previous = previous  # the partial translation is read back along this chain
        self.option = option  # what Translate applied to `previous`
        self.tag = tag  # or the position that Push put on its stack; with neither, the rule was Pop
        self.plan = plan  # an axiom's: which of a planning model's plans it starts

    def fed(self, score: float, remaining: tuple[int, ...]) -> "Item":
        """The same item, once the model has scored more of it."""
        return Item(self.coverage, self.stack, score, remaining, self.previous, self.option, self.tag, self.plan)


AXIOM: Final = Item(0, (), 0.0, (), None)


def translate(source: Source, item: Item, option: Option, score: float, remaining: tuple[int, ...] = ()) -> Item | None:
    """Translate an uncovered phrase within the tag on top of the stack, or the empty phrase."""
    covers = option.covers
    if covers and (covers & item.coverage or source.region_around(covers) != innermost(item)):
        return None
    if covers & source.forced and not _in_turn(source, item, covers.bit_length() - 1):
        return None
    return Item(item.coverage | covers, item.stack, item.score + score, remaining, item, option)


def push(source: Source, item: Item, tag: int) -> Item | None:
    """Push an opening tag when nothing in it is covered, or a closing tag when everything in it is."""
    top = innermost(item)
    if tag in source.regions:
        applies = source.region_of[tag] == top and not item.coverage >> tag & 1 and _in_turn(source, item, tag)
    else:
        applies = tag == source.regions[top].close and not source.regions[top].inside & ~item.coverage
    return Item(item.coverage | 1 << tag, (*item.stack, tag), item.score, (), item, tag=tag) if applies else None


def pop(source: Source, item: Item) -> Item | None:
    """Pop the top two tags when they are a pair."""
    if len(item.stack) < 2 or source.regions[item.stack[-2]].close != item.stack[-1]:
        return None
    return Item(item.coverage, item.stack[:-2], item.score, (), item)


def is_goal(source: Source, item: Item) -> bool:
    return item.coverage == source.everything and not item.stack and not item.remaining


def innermost(item: Item) -> int:
    return item.stack[-1] if item.stack else ROOT


def _in_turn(source: Source, item: Item, position: int) -> bool:
    return not source.after.get(position, 0) & ~item.coverage


def derivation(item: Item) -> list[Item]:
    """The items from the axiom's successor to this one."""
    items = []
    while item.previous is not None:
        items.append(item)
        item = item.previous
    return items[::-1]
