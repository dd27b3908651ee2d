"""A decoder row: one target prefix, and all the items that share it.

The rules take whole options, but the model is fed one token a step. So between two steps an item may be in the middle
of an option, and a row keeps its items by where their option comes from. After "Öffnen Sie die Dat":

    placed    Translate has applied the glossary's "Datei", and "ei" remains to be fed.
    waiting   "Dat" begins a word of the model's own. Translate applies once that word has ended.
    underway  "Dat" begins several phrases of the table. Translate applies once one of them has ended.
"""

from typing import Final, final

from phrasewright.search.rules import Item
from phrasewright.search.table import Underway

_NONE_UNDERWAY: Final[list[Underway]] = []  # shared, and so only ever replaced


@final
class Row:
    def __init__(self, token: int, parent: int, score: float, placed: list[Item], waiting: list[Item]) -> None:
        self.token = token  # the newest
        self.parent = parent  # among the sentence's rows of the previous step
        self.score = score  # of its best item
        # Items that took the newest token from a forced option, or that it has brought to the end of a table option.
        self.placed = placed
        # Items for which the newest word is the model's own, best first. That word becomes an option, and Translate
        # applies, only once it is complete and its link is known.
        self.waiting = waiting
        self.word: tuple[int, ...] = ()
        self.word_score = 0.0
        self.word_link: list[float] | None = None  # attention by position, summed over the tokens fed in so far
        self.word_leak = 0.0  # its price for attending to forced words
        self.recent: tuple[int, ...] = ()  # its last tokens; see Meetings
        self.said = 0  # a bit for each (word, source position) in the prefix; see Linker
        self.repeats = 0  # how many of the last words were said before
        self.begun = False  # whether the prefix holds a letter or digit
        self.underway = _NONE_UNDERWAY
        self.characters = 0  # counted only under a length limit
        self.place = 0  # in the draft that it follows
        self.has_departed = False  # its newest token is not the draft's

    def items(self) -> list[Item]:
        items = self.waiting + self.placed
        for each in self.underway:
            items += each.items
        return items
