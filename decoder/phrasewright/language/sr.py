"""Serbian, in Cyrillic and in Latin letters."""

import re

from phrasewright.language.codes import script_of
from phrasewright.language.rules import Language

_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџш"
_LATIN = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š".split()
_TO_LATIN = dict(zip(_CYRILLIC, _LATIN, strict=True))
_TO_CYRILLIC = dict(zip(_LATIN, _CYRILLIC, strict=True))
_LATIN_LETTER = re.compile(r"(?i)lj|nj|dž|.")
_WORD = re.compile(r"[^\W\d_]+")


def _in_latin(word: str) -> str:
    letters = []
    for letter in word:
        latin = _TO_LATIN.get(letter.lower(), letter)
        letters.append(latin.capitalize() if letter.isupper() else latin)
    return "".join(letters).upper() if len(word) > 1 and word.isupper() else "".join(letters)


def _in_cyrillic(word: str) -> str:
    """A word with a letter that Serbian lacks is foreign, and stays."""
    letters = []
    for letter in _LATIN_LETTER.findall(word):
        cyrillic = _TO_CYRILLIC.get(letter.lower())
        if cyrillic is None:
            return word
        letters.append(cyrillic.upper() if letter[0].isupper() else cyrillic)
    return "".join(letters)


class _Serbian(Language):
    def in_script(self, text: str, variant: str, source: str) -> str:
        if script_of(variant) == "Latn":
            return _WORD.sub(lambda word: _in_latin(word[0]), text)
        names = {word for word in _WORD.findall(source) if len(word) > 1 and not word.islower()}
        return _WORD.sub(lambda word: word[0] if word[0] in names else _in_cyrillic(word[0]), text)


SERBIAN = _Serbian(ordinals_take_a_stop=True)
