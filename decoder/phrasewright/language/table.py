"""Every language's rules by its code. One with many has a file of its own, and the others are listed here."""

from dataclasses import replace
from functools import lru_cache

from babel import Locale, UnknownLocaleError

from phrasewright.language.ar import ARABIC, PERSIAN, URDU
from phrasewright.language.codes import base_language, script_of, standard_tag
from phrasewright.language.de import GERMAN
from phrasewright.language.el import GREEK
from phrasewright.language.en import ENGLISH
from phrasewright.language.es import SPANISH
from phrasewright.language.fr import FRENCH
from phrasewright.language.ja import JAPANESE
from phrasewright.language.ko import KOREAN
from phrasewright.language.quotes import quotes_of
from phrasewright.language.ro import ROMANIAN
from phrasewright.language.rules import Language, word_set
from phrasewright.language.sr import SERBIAN
from phrasewright.language.th import THAI
from phrasewright.language.tr import TURKISH
from phrasewright.language.zh import CHINESE, TRADITIONAL_CHINESE

_OWN_FILES = {
    "ar": ARABIC,
    "az": TURKISH,
    "de": GERMAN,
    "el": GREEK,
    "en": ENGLISH,
    "es": SPANISH,
    "fa": PERSIAN,
    "fr": FRENCH,
    "ja": JAPANESE,
    "ko": KOREAN,
    "ro": ROMANIAN,
    "sr": SERBIAN,
    "th": THAI,
    "tr": TURKISH,
    "ur": URDU,
    "yue": TRADITIONAL_CHINESE,
    "zh": CHINESE,
    "zh-Hant": TRADITIONAL_CHINESE,
}
_ORDINALS_TAKE_A_STOP = word_set("cs sk sl hr pl hu fi et lv da nb nn is")
_COMPOUNDS = word_set("nl af sv da nb nn is fi et hu")
_PLURAL_ENDINGS = {"pt": "s es", "nl": "s en"}
_MARKS = {"hi": {".": "।"}, "bn": {".": "।"}}
WITH_SOURCE_RULES = ("en", "de", "fr", "ro", "es", *_PLURAL_ENDINGS)


@lru_cache(maxsize=256)
def rules_of(language: str) -> Language:
    code = base_language(language)
    rules = _OWN_FILES.get(f"{code}-{script_of(language)}" if language != code else code) or _OWN_FILES.get(code)
    rules = rules or Language(
        marks=_MARKS.get(code, {}),
        question_within="՞" if code == "hy" else "",
        has_full_stop=code not in ("lo", "km", "my"),
        ordinals_take_a_stop=code in _ORDINALS_TAKE_A_STOP,
        source_rules={"plural": _PLURAL_ENDINGS.get(code, "")},
        compounds=code in _COMPOUNDS,
    )
    return replace(rules, quotes=rules.quotes or quotes_of(standard_tag(language) if language != code else code, code))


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
    return rules_of(language).respelled(text, language)
