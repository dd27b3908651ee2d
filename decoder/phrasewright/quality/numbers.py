"""The numbers in prose, however their language groups the digits."""

import re
import unicodedata
from typing import NamedTuple

from phrasewright.quality.prose import Prose
from phrasewright.text.edits import Span

_NUMBER = re.compile(
    r"(?P<digits>\d{1,3}(?:[ '’\xa0\u202f\u2009]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[.,٫٬]\d+)*)"
    r"(?=(?P<clock>(?::\d\d)? ?[AaPp]\.?[Mm]\b)?\s?(?P<following>[^\W\d]*))"
)
_DIGITS = re.compile(r"\d+")
_LONGEST = 40


class Number(NamedTuple):
    written: str
    span: Span
    value: str  # its digits in ASCII, without separators
    parts: tuple[str, ...]  # the values between its separators, as a date or a version has them
    following: str  # the letters after it, in lower case
    is_in_a_name: bool  # as in "MP3"
    touches_letters: bool  # as in "2FA", "3rd" and "5GB"
    is_on_12_hour_clock: bool


def numbers_in(prose: Prose) -> list[Number]:
    found = []
    for match in _NUMBER.finditer(prose.text):
        before = prose.text[match.start() - 1 : match.start()]
        after = prose.text[match.end() : match.end() + 1]
        written = match["digits"]
        parts = tuple(map(_value, _DIGITS.findall(written)))
        is_in_a_name, touches_letters = (each.isascii() and each.isalpha() for each in (before, after))
        facts = match["following"].lower(), is_in_a_name, touches_letters, bool(match["clock"])
        found.append(Number(written, prose.span(*match.span()), _value(written), parts, *facts))
    return found


def _value(written: str) -> str:
    digits = "".join(str(unicodedata.digit(each)) for each in written[:_LONGEST] if each.isdecimal())
    return digits.lstrip("0") or "0"
