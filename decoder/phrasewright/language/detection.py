"""Which language a text is in: by py3langid's letter sequences and, for a short label, by word lists too."""

import math
import re
from collections.abc import Collection
from functools import cache

from phrasewright.language.attested import lemma_of

_LONGEST = 5000  # characters that are read
_MOST_WORDS_OF_A_LABEL = 4
# Each list takes about a second to load, so only those of the usual sources are asked.
_WITH_LISTS = ("en", "de", "fr", "ro", "es", "it", "pt", "nl")
_SURE = 0.6
_KNOWN_WORD = 8.0  # what a listed word adds to a language's log-probability


def detect(text: str, among: Collection[str] = ()) -> tuple[str, float]:
    """Return the first of `likeliest_languages`, with its probability."""
    return next(iter(likeliest_languages(text, among).items()))


def likeliest_languages(text: str, among: Collection[str] = ()) -> dict[str, float]:
    """Return those given, or else all, with their probabilities and the likeliest first. The text has no codes."""
    import py3langid  # slow to import

    text = text[:_LONGEST]
    scores = {str(language): float(score) for language, score in py3langid.rank(text)}
    scores = {language: score for language, score in scores.items() if language in among} or scores
    words = re.findall(r"[^\W\d_]{2,}", text)
    if len(words) <= _MOST_WORDS_OF_A_LABEL:
        for language in scores.keys() & _WITH_LISTS:
            known = sum(bool(lemma_of(word, language) or lemma_of(word.lower(), language)) for word in words)
            scores[language] += _KNOWN_WORD * known
    best = max(scores.values())
    odds = {language: math.exp(scores[language] - best) for language in sorted(scores, key=lambda each: -scores[each])}
    total = sum(odds.values())
    return {language: each / total for language, each in odds.items()}


def language_if_sure(text: str, assumed: str) -> str:
    """Return the language for an answer that has no place for doubt."""
    language, probability = detect(text)
    return language if probability >= _SURE else assumed


@cache
def detectable_languages() -> frozenset[str]:
    import py3langid  # slow to import

    return frozenset(str(language) for language, _ in py3langid.rank(""))
