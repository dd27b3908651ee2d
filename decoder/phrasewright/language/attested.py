"""Which words exist, by simplemma's word lists. A list takes about a second to load, so it is asked only at need."""

import re
from functools import cache, lru_cache
from typing import Any

_SHORTEST_PART = 3
_JOINING = ("de", "nl", "sv", "da", "nb", "fi")
_USUAL_SHARE, _ENOUGH_WORDS = 0.5, 3


@cache
def _forms(language: str) -> Any:
    from simplemma.strategies.dictionaries import StreamDictionaryFactory  # a tenth of the others' memory

    try:
        return StreamDictionaryFactory().get_dictionary(language)
    except ValueError:
        return {}


def has_word_list(language: str) -> bool:
    return bool(_forms(language))


@lru_cache(maxsize=1 << 14)
def lemma_of(word: str, language: str) -> str | None:
    """Return a word's base form, or None if the word is not listed."""
    lemma: str | None = _forms(language).get(word)
    return lemma


def is_written_in(text: str, language: str) -> bool | None:
    """Say whether a text is in that language. Return None if it is too short, or the language has no list."""
    words = re.findall(r"[^\W\d_]{3,}", text)[:500]
    if not words or not has_word_list(language):
        return None
    share = sum(bool(lemma_of(word, language) or lemma_of(word.lower(), language)) for word in words) / len(words)
    return True if share >= _USUAL_SHARE else False if len(words) >= _ENOUGH_WORDS else None


@lru_cache(maxsize=1 << 14)
def exists(word: str, language: str) -> bool:
    """Listed in either case, or in a language that joins words, made of listed ones."""
    if any(lemma_of(each, language) for each in (word, word.lower(), word.capitalize())):
        return True
    cuts = range(_SHORTEST_PART, min(len(word), 40) - _SHORTEST_PART + 1) if language in _JOINING else ()
    return any(
        any(lemma_of(each, language) for start in _starts(word[:cut]) for each in (start.lower(), start.capitalize()))
        and exists(word[cut:], language)
        for cut in cuts
        if len(word) <= 40
    )


def _starts(part: str) -> tuple[str, ...]:
    """Return the forms that may begin a compound: with a joining s, and as a verb's stem."""
    return part, part.removesuffix("s"), f"{part}n", f"{part}en"
