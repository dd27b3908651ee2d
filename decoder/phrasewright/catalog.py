"""The open models that serve a language pair. The facts are in catalog.toml."""

import tomllib
from fnmatch import fnmatchcase
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from phrasewright.errors import InputError
from phrasewright.language.codes import base_language, is_language_code, language_name, script_of, standard_tag

DEFAULT_MODEL = "phrasewright-software"
_M2M = "facebook/m2m100_418M"
# In its own codes, and in the order of their tokens.
M2M_LANGUAGES = (
    "af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi hr ht hu "
    "hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns oc or pa pl ps pt ro "
    "ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh zu"
).split()
_NAMES_IN_OPUS = {"fil": "tl"}


class Choice(NamedTuple):
    model: str
    tag: str = ""
    chrf: float | None = None
    written_as: str = ""


class Listing(NamedTuple):
    name: str
    megabytes: int
    licence: str


class PoorModelError(InputError):
    """The only open model for a pair is known to translate it very badly."""


@cache
def _facts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def score_source() -> str:
    return str(_facts()["score_source"])


def default_model(source: str | None, target: str) -> str:
    return default_choice(source, target).model


def default_choice(source: str | None, target: str) -> Choice:
    for code in filter(None, (source, target)):
        if not is_language_code(code):
            raise InputError(f"unknown language: {code!r} is not a code such as de or de-DE")
    first = base_language(source or "en")
    second = base_language(target)
    if first == second:
        raise InputError(f"the source language is {'the target language' if source else 'needed'}: give it with --from")
    if choice := listed_choice(source, target):
        return choice
    if first == "en" and second in _facts()["poor_targets"].split():
        raise PoorModelError(
            f"there is no default model for {language_name(second)}, since the small open ones translate it very "
            'badly; install the extra with `pip install ".[llama]"`, name a model with --model, or use an endpoint '
            "with --draft-url and --draft-only"
        )
    if first == "en" and _is_in_m2m(second) and second not in _facts()["opus_targets"].split():
        return Choice(_M2M)
    if second == "en" and _is_in_m2m(first) and first not in _facts()["opus_sources"].split():
        return Choice(_M2M)
    return Choice(f"Helsinki-NLP/opus-mt-{_NAMES_IN_OPUS.get(first, first)}-{_NAMES_IN_OPUS.get(second, second)}")


def can_run_gguf() -> bool:
    return find_spec("xllamacpp") is not None


def language_model_for(source: str | None, target: str) -> str:
    """Return the open language model for translation, if it has both languages."""
    languages = base_language(source or "en"), base_language(target)
    facts = _facts()["language_model"]
    return (
        str(facts["name"]) if languages[0] != languages[1] and set(languages) <= set(facts["languages"].split()) else ""
    )


def default_language_model(source: str | None, target: str) -> str:
    """Return that model where it can run, and where there is no other model or only a poor one."""
    name = language_model_for(source, target)
    if not name or not can_run_gguf():
        return ""
    try:
        choice = default_choice(source, target)
    except PoorModelError:
        return name
    # OPUS-MT has a model for few of the pairs without English, or of the languages that its list leaves out.
    languages = {base_language(source or "en"), base_language(target)}
    is_known = listed_choice(source, target) or "en" not in languages or base_language(target) == "en"
    is_known = is_known or base_language(target) in _facts()["opus_targets"].split()
    is_weak = choice.model == _M2M or base_language(target) in _facts()["weak_targets"].split()
    return name if is_weak or not is_known else ""


def listed_choice(source: str | None, target: str) -> Choice | None:
    """A variant's own entry goes before its language's."""
    if base_language(source or "en") == "en":
        table, code = _facts()["from_english"], target
    elif base_language(target) == "en":
        table, code = _facts()["to_english"], source or ""
    else:
        return None
    language = base_language(code)
    for name in (standard_tag(code), f"{language}-{script_of(code)}", language):
        if name in table:
            return Choice(**table[name])
    return None


def is_own_pair(source: str | None, target: str) -> bool:
    return listed_choice(source, target) == Choice(DEFAULT_MODEL)


def listing(name: str) -> Listing:
    facts = next(each for each in _facts()["models"] if fnmatchcase(name, each["names"]))
    return Listing(name, facts["megabytes"], facts["licence"])


def other_models(source: str, target: str) -> list[Listing]:
    """Those with hundreds of languages are listed for every pair."""
    names = []
    if is_own_pair(source, target):
        names.append("google-t5/t5-small")
    if _is_in_m2m(source) and _is_in_m2m(target):
        names += [_M2M, "facebook/m2m100_1.2B"]
    names += ["google/madlad400-3b-mt", "facebook/nllb-200-distilled-600M"]
    return [listing(name) for name in names]


def _is_in_m2m(code: str) -> bool:
    return base_language(code) in map(base_language, M2M_LANGUAGES)
