"""Where a label's accelerator goes in its translation."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from phrasewright.language.table import rules_of
from phrasewright_client.segments import Link

_LETTER = re.compile(r"&\w+;|(?P<letter>[^\W_])")
_ENDING = re.compile(r"(?:\.\.\.|[…:：])?\s*\Z")


class Accelerator(NamedTuple):
    sign: str  # as the source writes it
    letter: str

    def placed(self, masked: str, links: Sequence[Link], language: str) -> tuple[int, str]:
        """Return the place in the translation, and what to insert there."""
        if not rules_of(language).appends_accelerator or masked.isascii() or not self.letter.isascii():
            return self._best_letter(masked, links), self.sign
        key = self.letter.upper()
        if f"({key})" in masked:
            return masked.rindex(f"({key})") + 1, self.sign
        ending = _ENDING.search(masked)
        assert ending
        return ending.start(), f"({self.sign}{key})"

    def _best_letter(self, masked: str, links: Sequence[Link]) -> int:
        """Return the same letter if the translation has it, at best at a word's start; otherwise the first."""
        spans = [link.target for link in links if link.target and link.kind != "placeholder"] or [(0, len(masked))]
        places = [match.start() for span in spans for match in _LETTER.finditer(masked, *span) if match["letter"]]

        def merit(place: int) -> tuple[bool, ...]:
            found = masked[place]
            is_same = found.lower() == self.letter.lower()
            is_initial = not masked[place - 1 : place].isalpha()
            return is_same, found.isascii(), is_same and found == self.letter, is_same and is_initial

        return max(sorted(places), key=merit, default=0)
