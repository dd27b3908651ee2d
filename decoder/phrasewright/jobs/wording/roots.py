"""Tells whether a translation has a word, in any of its forms or within a compound."""

import re
import unicodedata
from functools import lru_cache

from phrasewright.language.attested import lemma_of
from phrasewright.language.stems import stem
from phrasewright.language.table import rules_of
from phrasewright.text.read.rough import blank_codes

# A hyphen parts two words unless one of them is short, as in "e-mail" and "plug-in".
_WORD = re.compile(r"(?:\b[^\W\d_]-)?[^\W\d_]{2,}(?:-[^\W\d_]{1,3}\b)?")
_ACCENT = re.compile("[\u0300-\u036f]")
_SHORTEST_ROOT = 4
_LONGEST_ENDING = 3
_SAME_START = 2  # letters, without which no word list is asked


def words_in(text: str) -> list[str]:
    return _WORD.findall(blank_codes(text).replace("&", ""))


def folded(text: str) -> str:
    """Return the text in lower case, and without accents and accelerators."""
    return _ACCENT.sub("", unicodedata.normalize("NFD", text.lower().replace("&", "")))


@lru_cache(maxsize=1 << 16)
def root_of(word: str, language: str) -> str:
    """Return the folded start of a word, which its other forms have too."""
    plain = folded(word)
    return plain[: max(len(stem(word, language)), _SHORTEST_ROOT, len(plain) - _LONGEST_ENDING)]


def has_word(text: str, phrase: str, language: str) -> bool:
    """Of a phrase, the longest word counts."""
    word = max(phrase.split(), key=len)
    if len(word) >= _SHORTEST_ROOT and root_of(word, language) in folded(text):
        return True
    return any(_are_forms_of_one_word(word, other, language) for other in words_in(text))


def _are_forms_of_one_word(first: str, second: str, language: str) -> bool:
    if folded(first[:_SAME_START]) != folded(second[:_SAME_START]):
        return False
    if folded(stem(first, language)) == folded(stem(second, language)):
        return True
    return base_form(first, language).lower() == base_form(second, language).lower()


def base_form(word: str, language: str) -> str:
    lemma = lemma_of(word, language) or lemma_of(word.lower(), language) or word
    # A word list may take a noun for a verb's form, as it takes "sauvegarde" for "sauvegarder".
    return word if is_infinitive(lemma, language) else lemma


def is_infinitive(word: str, language: str) -> bool:
    forms = (word.removesuffix(end) + other for end, other in rules_of(language).conjugations if word.endswith(end))
    return any(lemma_of(form, language) == word for form in forms)
