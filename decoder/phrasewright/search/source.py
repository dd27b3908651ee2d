"""A sentence as the search sees it, and translation options.

Words and tags are numbered together, as in the paper, and a set of positions is an int's bits. A region is the
inside of a tag pair, named by the position of its opening tag, or the sentence itself, ROOT.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

import numpy as np

if TYPE_CHECKING:
    from phrasewright.search.leaning import Favourite

ROOT = -1

Origin = Literal["forced", "table", "model", "rule"]


class Option(NamedTuple):
    """A target phrase for the source positions in `covers`. With none it is an insertion; with no tokens, an omission.

    The text starts with a space unless it is glued to what comes before.
    """

    covers: int
    tokens: tuple[int, ...]
    text: str
    origin: Origin
    opens_sentence: bool | None = None  # True: only as the first word; False: anywhere else; None: anywhere
    head: int = -1  # a model's word: the position that it points at, which may have been covered already
    strength: float = 0.0  # how much of its attention lies there; for a table's option, the trust in it
    joins: int = 0  # a term in a compound: the positions beside it that the same word translates


class Forms(Protocol):
    """The words that count as a term's target, and the starts of such words."""

    def is_inflected(self, word: str) -> bool: ...

    def rest_of_compound(self, word: str) -> str:
        """The word with a bar in the target's place, or "" if the target is no part of it."""

    def may_become_inflected(self, start: str) -> bool: ...

    def may_become_compound(self, start: str) -> bool: ...


@dataclass(frozen=True, slots=True)
class Symbol:
    """One source position."""

    kind: Literal["word", "open", "close"]
    text: str = ""
    tokens: range = range(0)  # its place among the encoder's input ids
    forced: Sequence[Option] = ()  # if given, the only translations of this word, which cannot be omitted
    chains: int = 0  # forced words and opening tags that share a bit here keep their order
    forms: Forms | None = None  # if the forced word may inflect


@dataclass(slots=True)
class Region:
    path: tuple[int, ...]  # the stack inside it
    close: int = -1
    inside: int = 0  # every position in it, at any depth
    free_words: int = 0  # the unforced words directly in it
    free_positions: list[int] = field(default_factory=list)
    punctuation: list[int] = field(default_factory=list)


def positions_in(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


class Source:
    def __init__(
        self,
        ids: Sequence[int],
        symbols: Sequence[Symbol],
        table: Iterable[Option] = (),
        banned: frozenset[int] = frozenset(),
        example: int = 0,
    ) -> None:
        """`banned` are tokens that the model may not propose itself.

        The first `example` ids are a similar translation.
        """
        self.ids = ids
        self.example = example
        self.symbols = symbols
        self.banned = banned
        self.favourites: Sequence[Favourite] = ()
        self.everything = (1 << len(symbols)) - 1
        self.regions = {ROOT: Region((), inside=self.everything)}
        self.region_of: list[int] = []  # a tag lies in the region around its pair
        self.forced = 0
        self._read_structure()
        self.free = sum(region.free_words for region in self.regions.values())
        self.after = self._order_constraints()
        self._table = table

        # [ids, positions]: a token that spans two words gives half of its attention to each.
        shares = np.zeros((len(ids), len(symbols)), np.float32)
        for position, symbol in enumerate(symbols):
            shares[symbol.tokens.start : symbol.tokens.stop, position] = 1
        self.shares = shares / np.maximum(shares.sum(axis=1, keepdims=True), 1)

    def table_options(self) -> list[Option]:
        is_usable = cache(self._within_one_region)
        return [option for option in self._table if is_usable(option.covers)]

    def region_around(self, covers: int) -> int:
        return self.region_of[covers.bit_length() - 1]

    def _within_one_region(self, covers: int) -> bool:
        return not covers or not covers & ~self.regions[self.region_around(covers)].free_words

    def _read_structure(self) -> None:
        path: tuple[int, ...] = ()
        for position, symbol in enumerate(self.symbols):
            if symbol.kind == "close":
                closed = self.regions[path[-1]]
                closed.close, closed.inside = position, (1 << position) - (2 << path[-1])
                path = path[:-1]
            region = path[-1] if path else ROOT
            self.region_of.append(region)
            if symbol.kind == "open":
                path = (*path, position)
                self.regions[position] = Region(path)
            elif symbol.forced:
                self.forced |= 1 << position
            elif symbol.kind == "word":
                self.regions[region].free_words |= 1 << position
                self.regions[region].free_positions.append(position)
                if not symbol.text[:1].isalnum():
                    self.regions[region].punctuation.append(position)

    def _order_constraints(self) -> dict[int, int]:
        """For a position, what must be covered first. A tag waits for whatever its contents wait for outside it."""
        chained = [position for position, symbol in enumerate(self.symbols) if symbol.chains]
        after: dict[int, int] = {}
        for index, position in enumerate(chained):
            chains = self.symbols[position].chains
            earlier = sum(1 << other for other in chained[:index] if self.symbols[other].chains & chains)
            after[position] = earlier
            for tag in self.regions[self.region_of[position]].path:
                after[tag] = after.get(tag, 0) | earlier & ((1 << tag) - 1)
        return after
