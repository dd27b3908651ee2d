"""The numbers in prose, and the other ways in which a translator may write each."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from phrasewright.quality.prose import Prose
from phrasewright.text.edits import Span

_NUMBER = re.compile(
    r"(?P<digits>\d{1,3}(?:[ '’\xa0\u202f\u2009٬]\d{3})+(?!\d)|\d+(?:[.,٫٬]\d+)*)"
    r"(?P<minutes>:\d\d(?!\d))?(?P<half> ?[AaPp]\.?[Mm]\b)?"
)
_ANY_DIGIT = re.compile(r"\d")
_LONGEST = 40


class Number(NamedTuple):
    written: str
    span: Span
    value: str  # its digits in ASCII, without the separators that languages write in different ways
    is_in_a_word: bool = False  # as in "MP3", "2FA" and "3rd"
    is_a_time: bool = False
    is_afternoon: bool = False

    def spellings(self) -> Iterator[str]:
        """The values of the numbers that say the same."""
        yield self.value
        yield from map(_value, re.findall(r"\d+", self.written))
        if self.is_afternoon:
            yield str(int(_value(self.written.partition(":")[0])) % 12 + 12)
        # A round number may be written with a word for its thousands: "100 mil", "10万".
        bare = self.value.rstrip("0")
        for zeros in range(len(self.value) - len(bare) - 2):
            yield bare + "0" * zeros


def numbers_in(prose: Prose) -> list[Number]:
    if not _ANY_DIGIT.search(prose.text):
        return []
    found = []
    for match in _NUMBER.finditer(prose.text):
        before = prose.text[match.start() - 1 : match.start()]
        after = prose.text[match.end() : match.end() + 1]
        is_in_a_word = any(each.isascii() and each.isalpha() for each in (before, after))
        written = match["digits"] + (match["minutes"] or "")
        is_a_time = bool(match["minutes"] or match["half"])
        is_afternoon = "p" in (match["half"] or "").lower()
        span = prose.span(match.start(), match.start() + len(written))
        found.append(Number(written, span, _value(match["digits"]), is_in_a_word, is_a_time, is_afternoon))
    return found


def _value(written: str) -> str:
    digits = "".join(str(unicodedata.digit(each)) for each in _ANY_DIGIT.findall(written[:_LONGEST]))
    return digits.lstrip("0") or "0"
