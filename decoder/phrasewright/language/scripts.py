"""Scripts that are written without spaces between words, and their punctuation."""

from functools import lru_cache

import langcodes
import regex

# A character class's content. In these scripts any character may begin a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WIDE_PUNCTUATION = "。．！？：；，、「」『』（）《》【】"

_UNSPACED = regex.compile(f"[{UNSPACED}]")
# Thai and its neighbours put spaces between clauses; Chinese and Japanese have no use for them.
_NEEDS_NO_SPACE = regex.compile(rf"[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}ー{WIDE_PUNCTUATION}]")
_MIXED = {"Jpan": ["Han", "Hiragana", "Katakana"], "Kore": ["Hangul"], "Hans": ["Han"], "Hant": ["Han"]}
_TO_ASCII = str.maketrans("。．।۔։።！？؟：；؛，、،（）", "......!??:;;,,,()")


def is_unspaced(character: str) -> bool:
    return not character.isascii() and bool(_UNSPACED.match(character))


def needs_no_space(before: str, after: str) -> bool:
    """Say whether two characters need no space between them."""
    if before.isascii() and after.isascii():
        return False
    is_wide = any(character and character in WIDE_PUNCTUATION for character in (before, after))
    return is_wide or all(_NEEDS_NO_SPACE.match(character) for character in (before, after))


def ascii_marks(text: str) -> str:
    return text if text.isascii() else text.translate(_TO_ASCII)


@lru_cache(maxsize=256)
def script_pattern(language: str) -> "regex.Pattern[str]":
    """Matches a letter of the script that a language is written in."""
    try:
        script = langcodes.get(language).maximize().script or "Latn"
        return regex.compile("[{}]".format("".join(rf"\p{{{name}}}" for name in _MIXED.get(script, [script]))))
    except (ValueError, regex.error):
        return regex.compile(r"\p{L}")
