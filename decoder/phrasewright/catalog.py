"""The open models that serve a language pair. None that forbids commercial use is ever a default."""

from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.language.codes import base_language, is_language_code

DEFAULT_MODEL = "phrasewright-software"
_BASE_OF_DEFAULT = "google-t5/t5-small"

_OWN_TARGETS = ("de", "fr", "ro")
_M2M = "facebook/m2m100_418M"
# In its own codes, and in the order of their tokens.
M2M_LANGUAGES = (
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi hr ht hu "
    "hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns oc or pa pl ps pt ro "
    "ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu"
).split()
# Where OPUS-MT has no model of the pair's own name: a newer one, or that of the language's group.
_OPUS_FROM_ENGLISH = {language: f"tc-big-en-{language}" for language in ("lt", "lv", "pt", "tr")}
_OPUS_FROM_ENGLISH |= {"pl": "en-zlw", "nb": "en-gmq", "nn": "en-gmq", "hr": "en-zls", "sl": "en-zls", "sr": "en-zls"}
_OPUS_TO_ENGLISH = {language: f"tc-big-{language}-en" for language in ("el", "he", "lt")}
_OPUS_TO_ENGLISH |= {"pt": "ROMANCE-en", "ro": "ROMANCE-en", "nb": "gmq-en", "nn": "gmq-en", "no": "gmq-en"}
_OPUS_TO_ENGLISH |= dict.fromkeys(["hr", "sl", "sr"], "zls-en")
_OPUS_TARGETS = (
    "af ar az bg ca ceb cs cy da de el es et fi fr ga gl ha he hi ht hu hy id ig ilo is it lg ln mg mk ml mr nl "
    "nso ro ru sk sq ss sv sw tn uk tl ur vi xh zh"
).split()
_OPUS_SOURCES = (
    "af ar az bg bn ca ceb cs cy da de es et fi fr ga gl ha hi ht hu hy id ig ilo is it ja ka ko lg lv mg mk "
    "ml mr nl nso pa pl ru sk sq ss sv th tn tr uk tl ur vi xh yo zh"
).split()


class Listing(NamedTuple):
    name: str
    megabytes: int  # to download, roughly
    licence: str


def default_model(source: str | None, target: str) -> str:
    """Our own where it has the pair, then OPUS-MT, and M2M-100 where that is known to have none."""
    for code in filter(None, (source, target)):
        if not is_language_code(code):
            raise InputError(f"unknown language: {code!r} is not a code such as de or de-DE")
    first, second = base_language(source or "en"), base_language(target)
    if first == second:
        raise InputError(f"the source language is {'the target language' if source else 'needed'}: give it with --from")
    if first == "en" and second in _OWN_TARGETS:
        return DEFAULT_MODEL
    other, renamed, plain = (
        (second, _OPUS_FROM_ENGLISH, _OPUS_TARGETS) if first == "en" else (first, _OPUS_TO_ENGLISH, _OPUS_SOURCES)
    )
    if "en" in (first, second) and other in renamed:
        return f"Helsinki-NLP/opus-mt-{renamed[other]}"
    if "en" in (first, second) and other in M2M_LANGUAGES and other not in plain:
        return _M2M
    return f"Helsinki-NLP/opus-mt-{first}-{second}"


def listing(name: str) -> Listing:
    if name == DEFAULT_MODEL:
        return Listing(name, 240, "Apache-2.0, with the credits of its training text")
    if name == _M2M:
        return Listing(name, 1940, "MIT")
    return Listing(name, 470, "CC-BY-4.0") if "tc-big" in name else Listing(name, 300, "Apache-2.0 or CC-BY-4.0")


def other_models(source: str, target: str) -> list[Listing]:
    """Those with hundreds of languages are listed for every pair."""
    pair = [base_language(code) for code in (source, target)]
    return [
        *[Listing(_BASE_OF_DEFAULT, 240, "Apache-2.0")] * (pair[0] == "en" and pair[1] in _OWN_TARGETS),
        *[listing(_M2M), Listing("facebook/m2m100_1.2B", 4960, "MIT")] * set(pair).issubset(M2M_LANGUAGES),
        Listing("google/madlad400-3b-mt", 11_800, "Apache-2.0"),
        Listing("facebook/nllb-200-distilled-600M", 2460, "CC-BY-NC-4.0: not for commercial use"),
    ]
