"""Every language's rules by its code. One with many has a file of its own, and the others are listed here."""

import re
from functools import lru_cache

from babel import Locale, UnknownLocaleError

from phrasewright.language.codes import base_language
from phrasewright.language.de import GERMAN
from phrasewright.language.en import ENGLISH
from phrasewright.language.fr import FRENCH
from phrasewright.language.ro import ROMANIAN
from phrasewright.language.rules import Language, word_set

_OWN_FILES = {"en": ENGLISH, "de": GERMAN, "fr": FRENCH, "ro": ROMANIAN}

_ORDINALS_TAKE_A_STOP = word_set("cs sk sl hr sr pl hu fi et lv da no nb nn is tr")
_COMPOUNDS = word_set("nl af sv da no nb nn is fi et hu")
_PLURAL_ENDINGS = {"es": "s es", "pt": "s es", "nl": "s en"}
_CHINESE = {".": "。", "!": "！", "?": "？", ":": "：", ";": "；", ",": "，"}
_ARABIC = {"?": "؟", ",": "،", ";": "؛"}
_MARKS = {
    "zh": _CHINESE,
    "yue": _CHINESE,
    "ja": _CHINESE | {",": "、"},
    "th": {".": ""},
    "el": {"?": ";"},
    "hi": {".": "।"},
    "bn": {".": "।"},
    "ar": _ARABIC,
    "fa": _ARABIC,
    "ur": _ARABIC | {".": "۔"},
}

WITH_SOURCE_RULES = (*_OWN_FILES, *_PLURAL_ENDINGS)


@lru_cache(maxsize=256)
def rules_of(language: str) -> Language:
    code = base_language(language)
    return _OWN_FILES.get(code) or Language(
        marks=_MARKS.get(code, {}),
        ordinals_take_a_stop=code in _ORDINALS_TAKE_A_STOP,
        source_rules={"plural": _PLURAL_ENDINGS.get(code, "")},
        compounds=code in _COMPOUNDS,
    )


def is_right_to_left(language: str) -> bool:
    try:
        return Locale.parse(base_language(language)).text_direction == "rtl"
    except (UnknownLocaleError, ValueError):
        return False


@lru_cache(maxsize=256)
def has_24_hour_clock(language: str) -> bool:
    try:
        return "H" in Locale.parse(base_language(language)).time_formats["short"].pattern
    except (UnknownLocaleError, ValueError):
        return False


def respelled(text: str, language: str) -> str:
    """As this variant of the language spells it."""
    return text.replace("ß", "ss") if re.fullmatch(r"(?i)de[-_](?:CH|LI)(?:[-_@]\w+)?", language) else text
