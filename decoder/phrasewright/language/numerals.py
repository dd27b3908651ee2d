"""Numbers in words, from CLDR."""

from functools import lru_cache

from babel import Locale, UnknownLocaleError

from phrasewright.language.codes import base_language


@lru_cache(maxsize=1024)
def spelled_out(number: int, language: str) -> frozenset[str]:
    """Return each way to write the number in words. There are none in a language that CLDR has no rules for."""
    from unicode_rbnf import RbnfEngine  # only a text that lacks a number needs it

    try:
        forms = RbnfEngine.for_language(base_language(language)).format_number(number).text_by_ruleset
    except Exception:  # it has errors of several kinds for a language or a number that it lacks
        return frozenset()
    return frozenset(form.replace("\xad", "").lower() for form in forms.values())


@lru_cache(maxsize=256)
def magnitudes(language: str) -> dict[str, int]:
    """Return the zeros that each word such as "million", "mil" or "万" stands for."""
    zeros = {"k": 3}
    try:
        formats = Locale.parse(base_language(language)).compact_decimal_formats
    except (UnknownLocaleError, ValueError):
        return zeros
    for patterns in (patterns for width in formats.values() for patterns in width.values()):
        for size, pattern in patterns.items():
            if word := pattern.pattern.replace("0", "").replace("'", "").strip(" \xa0.").lower():
                zeros[word] = len(size) - pattern.pattern.count("0")
    return zeros
