"""Arabic, and the languages that share its punctuation."""

from dataclasses import replace

from phrasewright.language.rules import Language

_MARKS = {"?": "؟", ",": "،", ";": "؛"}

ARABIC = Language(
    marks=_MARKS,
    typesetting=tuple((rf"(?<=\p{{Arabic}})(?<!\d)[{mark}]", own) for mark, own in _MARKS.items()),
)
URDU = replace(ARABIC, marks=_MARKS | {".": "۔"})
