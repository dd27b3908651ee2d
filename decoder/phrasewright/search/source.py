"""A sentence as the search sees it, and translation options.

Words and tags are numbered together, as in the paper, and a set of positions is an int's bits. A region is the
inside of a tag pair, named by the position of its opening tag, or the sentence itself, ROOT.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Final, Literal, final

import numpy as np

from phrasewright.search.protocol import Forms

ROOT: Final = -1
_NO_TOKENS: Final = range(0)

Origin = Literal["forced", "table", "model", "rule"]


@final
class Option:
    """A target phrase for the source positions in `covers`. With none it is an insertion; with no tokens, an omission.

    The text starts with a space unless it is glued to what comes before.
    """

    def __init__(
        self,
        covers: int,
        tokens: tuple[int, ...],
        text: str,
        origin: Origin,
        opens_sentence: bool | None = None,
        head: int = -1,
        strength: float = 0.0,
        joins: int = 0,
    ) -> None:
        self.covers = covers
        self.tokens = tokens
        self.text = text
        self.origin = origin
        self.opens_sentence = opens_sentence  # True: only as the first word; False: anywhere else; None: anywhere
        self.head = head  # a model's word: the position that it points at, which may have been covered already
        self.strength = strength  # how much of its attention lies there; for a table's option, the trust in it
        self.joins = joins  # a term in a compound: the positions beside it that the same word translates

    def covering(self, covers: int) -> "Option":
        return Option(
            covers, self.tokens, self.text, self.origin, self.opens_sentence, self.head, self.strength, self.joins
        )


@final
class Symbol:
    """One source position."""

    def __init__(
        self,
        kind: Literal["word", "open", "close"],
        text: str = "",
        tokens: range = _NO_TOKENS,
        forced: Sequence[Option] = (),
        chains: int = 0,
        forms: Forms | None = None,
    ) -> None:
        self.kind = kind
        self.text = text
        self.tokens = tokens  # its place among the encoder's input ids
        self.forced = forced  # if given, the only translations of this word, which cannot be omitted
        self.chains = chains  # forced words and opening tags that share a bit here keep their order
        self.forms = forms  # if the forced word may inflect


@final
class Region:
    def __init__(self, path: tuple[int, ...], inside: int = 0) -> None:
        self.path = path  # the stack inside it
        self.close = -1
        self.inside = inside  # every position in it, at any depth
        self.free_words = 0  # the unforced words directly in it
        self.free_positions: list[int] = []
        self.punctuation: list[int] = []


def positions_in(mask: int) -> list[int]:
    positions = []
    while mask:
        lowest = mask & -mask
        positions.append(lowest.bit_length() - 1)
        mask ^= lowest
    return positions


def share_of(attention: list[float], positions: list[int], start: float = 0.0) -> float:
    total = start
    for position in positions:
        total += attention[position]
    return total


@final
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
        self.favourites: Sequence[Any] = ()  # see `leaning`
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
        options = list(self._table)
        usable = {covers for covers in {option.covers for option in options} if self._within_one_region(covers)}
        return [option for option in options if option.covers in usable]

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
