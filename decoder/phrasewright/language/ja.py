"""Japanese. Its software keeps the colon and round brackets narrow."""

import regex

from phrasewright.language.cjk import EVEN_SPACES, FULL_STOP, wide
from phrasewright.language.rules import Language

_HAN = regex.compile(r"\p{Han}")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_MARKS = {",": "、", "!": "！", "?": "？"}


class _Japanese(Language):
    def has_a_neighbours_letters(self, text: str) -> bool:
        """Chinese has no kana, and has characters that Japan's charset lacks."""
        letters = _HAN.findall(text)
        return not _KANA.search(text) and any(not letter.encode("cp932", "ignore") for letter in letters)


JAPANESE = _Japanese(
    marks=_MARKS | {".": "。"},
    typesetting=(*FULL_STOP, *(rule for mark, own in _MARKS.items() for rule in wide(mark, own)), *EVEN_SPACES),
    needs_question_mark=False,
    rejects_straight_quotes=True,
    appends_accelerator=True,
    subtitle_width=26,
)
