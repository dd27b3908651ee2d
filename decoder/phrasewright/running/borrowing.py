"""Which words of a similar text's translation may be borrowed: those whose source words the new text has too."""

import re

from phrasewright.language.stems import stem_of
from phrasewright.text.read.rough import blank_codes
from phrasewright_client.segments import Translation

_WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_ARTICLES = frozenset(("a", "an", "the"))


def _words(text: str) -> list[re.Match[str]]:
    return list(_WORD.finditer(blank_codes(text)))


def _stems(text: str) -> set[str]:
    """Return a source's words, where "file" and "files" are one."""
    words = {word[0].casefold() for word in _words(text)} - _ARTICLES
    return set(map(stem_of, words))


def _spelled(text: str) -> set[str]:
    return {word[0].casefold() for word in _words(text)}


def words_gone(known_source: str, source: str) -> set[str]:
    return _stems(known_source) - _stems(source)


def unsupported_words(example: str, known_source: str, echo: Translation, gone: set[str]) -> set[str]:
    """`echo` is the known source's translation beside its own example, which shows what each word stands for."""
    supported: set[str] = set()
    doubted: set[str] = set()
    for word in _words(echo.text):
        links = [
            link
            for link in echo.alignment
            if link.target and link.target[0] < word.end() and word.start() < link.target[1]
        ]
        is_supported = all(link.source and gone.isdisjoint(_stems(known_source[slice(*link.source)])) for link in links)
        (supported if is_supported else doubted).add(word[0].casefold())
    omitted = [known_source[slice(*link.source)] for link in echo.alignment if link.source and not link.target]
    if not gone.isdisjoint(_stems(" ".join(omitted))):
        return _spelled(example)  # any of its words may stand for that one
    return _spelled(example) - (supported - doubted)


def borrows(translation: str, unsupported: set[str]) -> bool:
    """Say whether it has one of those words, also with another ending or within a compound."""
    text = " ".join(_spelled(translation))
    return any(word[:-2] in text if len(word) > 6 else word in _spelled(translation) for word in unsupported)


def without(example: str, unsupported: set[str]) -> str:
    for word in reversed(_words(example)):
        if word[0].casefold() in unsupported:
            example = example[: word.start()] + example[word.end() :]
    return re.sub(r"(?<= )[ ,-]+|^[ ,-]+", "", example) if _words(example) else ""


def ignores_new_words(source: str, known_source: str, example: str, translation: Translation) -> bool:
    """The model copied the example, and left out what the new source adds to the known one."""
    added = _stems(source) - _stems(known_source)
    omitted = [source[slice(*link.source)] for link in translation.alignment if link.source and not link.target]
    is_copy = _spelled(translation.text) <= _spelled(example)
    return bool(added) and (is_copy or not added.isdisjoint(_stems(" ".join(omitted))))
