"""Japanese. Its software keeps the colon and round brackets narrow."""

from phrasewright.language.cjk import EVEN_SPACES, FULL_STOP, wide
from phrasewright.language.rules import Language

_MARKS = {",": "、", "!": "！", "?": "？"}

JAPANESE = Language(
    marks=_MARKS | {".": "。"},
    typesetting=(*FULL_STOP, *(rule for mark, own in _MARKS.items() for rule in wide(mark, own)), *EVEN_SPACES),
    needs_question_mark=False,
    rejects_straight_quotes=True,
    appends_accelerator=True,
    subtitle_width=26,
)
