"""Words without their endings, by Snowball's stemmers."""

from functools import lru_cache

import Stemmer

from phrasewright.language.codes import base_language, language_name

_NAMES = {"nb": "norwegian", "nn": "norwegian", "bs": "serbian", "hr": "serbian"}


def has_stemmer(language: str) -> bool:
    return _algorithm(language) in Stemmer.algorithms()


@lru_cache(maxsize=1 << 16)
def stem(word: str, language: str = "en") -> str:
    """Return the word in lower case, and without its ending if the language has a stemmer."""
    word = word.lower().replace("’", "'")
    # A stemmer is quick to make, and must not be shared between threads.
    return str(Stemmer.Stemmer(_algorithm(language)).stemWord(word)) if has_stemmer(language) else word


@lru_cache(maxsize=256)
def _algorithm(language: str) -> str:
    code = base_language(language)
    return _NAMES.get(code) or language_name(code).lower()


@lru_cache(1 << 16)
def stem_of(word: str) -> str:
    """Return an English word in lower case and without a final s, so that "File" and "files" are one."""
    word = word.lower().rstrip("'’")
    return word.removesuffix("s") if len(word) > 3 else word
