"""Greek."""

import unicodedata

from phrasewright.language.rules import Language

_ACCENT = "\u0301"


class _Greek(Language):
    def upper(self, text: str) -> str:
        """A word in capitals has no accent, but a first letter alone keeps its own."""
        if len(text) == 1:
            return text.upper()
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text.upper()).replace(_ACCENT, ""))


GREEK = _Greek(marks={"?": ";"})
