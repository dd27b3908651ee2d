"""Arabic, and the languages that share its punctuation."""

from dataclasses import replace

from phrasewright.language.rules import Language

_MARKS = {"?": "؟", ",": "،", ";": "؛"}

_TYPESETTING = tuple((rf"(?<=\p{{Arabic}})(?<!\d)[{mark}]", own) for mark, own in _MARKS.items())


class _Arabic(Language):
    def has_a_neighbours_letters(self, text: str) -> bool:
        """Persian and Urdu have their own kaf and yeh. One of those may be a slip of the keyboard."""
        return sum(map(text.count, "\u06a9\u06cc")) > 1 and not any(letter in text for letter in "\u0643\u064a\u0629")


ARABIC = _Arabic(marks=_MARKS, typesetting=_TYPESETTING)
PERSIAN = Language(marks=_MARKS, typesetting=_TYPESETTING)
URDU = replace(PERSIAN, marks=_MARKS | {".": "۔"})
