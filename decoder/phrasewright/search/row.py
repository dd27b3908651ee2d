"""A decoder row: one target prefix, and all the items that share it.

The rules take whole options, but the model is fed one token a step. So between two steps an item may be in the middle
of an option, and a row keeps its items by where their option comes from. After "Öffnen Sie die Dat":

    placed    Translate has applied the glossary's "Datei", and "ei" remains to be fed.
    waiting   "Dat" begins a word of the model's own. Translate applies once that word has ended.
    underway  "Dat" begins several phrases of the table. Translate applies once one of them has ended.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from phrasewright.search.protocol import Floats
from phrasewright.search.rules import Item
from phrasewright.search.table import Underway


@dataclass(slots=True)
class Row:
    token: int  # the newest
    parent: int  # among the sentence's rows of the previous step
    score: float  # of its best item

    # Items that took the newest token from a forced option, or that it has brought to the end of a table option.
    placed: list[Item]

    # Items for which the newest word is the model's own, best first. That word becomes an option, and Translate
    # applies, only once it is complete and its link is known.
    waiting: list[Item]
    word: tuple[int, ...] = ()
    word_score: float = 0.0
    word_link: Floats | None = None  # [positions] attention, summed over the tokens fed in so far
    word_leak: float = 0.0  # its price for attending to forced words

    said: int = 0  # a bit for each (word, source position) in the prefix; see Linker
    repeats: int = 0  # how many of the last words were said before
    begun: bool = False  # whether the prefix holds a letter or digit
    underway: Sequence[Underway] = ()
    characters: int = 0  # counted only under a length limit
    place: int = 0  # in the draft that it follows
    has_departed: bool = False  # its newest token is not the draft's

    def items(self) -> list[Item]:
        return [*self.waiting, *self.placed, *(item for each in self.underway for item in each.items)]
