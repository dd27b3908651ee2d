"""Language codes, and which of a model's pairs a request means."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import langcodes
from babel import Locale
from pydantic import BaseModel

from phrasewright.errors import InputError
from phrasewright_client.request import split_formality, with_script_subtag

# For a checkpoint that does not name its language, or names a group. It fits any language that is asked for.
ANY_LANGUAGE = "und"

_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{1,8}){0,4}(?i:@latin|@cyrillic)?")
_PRESENT_CODES = {"iw": "he", "in": "id", "ji": "yi", "no": "nb", "tl": "fil"}
# Each language whose file converts between its scripts.
CONVERTIBLE = {"zh": ("Hans", "Hant"), "sr": ("Cyrl", "Latn")}
_NAMED_IN = ("en", "de", "fr", "ro", "es", "it", "pt", "nl")  # the languages of headers that are understood


class LanguagePair(BaseModel, frozen=True):
    source: str
    target: str
    prefix: list[int]  # token ids that select this pair, put before the source
    first_token: int | None = None  # that the target begins with, in a model of many languages
    controls: dict[str, int] = {}  # tokens that the model has learned to obey: informal, example
    confidence: list[float] = []  # the weights of the evidence for it
    lexicon: str | None = None
    table: str | None = None


def base_language(code: str) -> str:
    """Return the language under its present code: `iw_IL` is `he`, and `no` is `nb`."""
    language = code.strip().replace("_", "-").replace("@", "-").split("-")[0].lower()
    return _PRESENT_CODES.get(language, language)


@lru_cache(maxsize=1024)
def script_of(code: str) -> str:
    """Return the script that the code names, or else the usual one."""
    try:
        return langcodes.get(with_script_subtag(split_formality(code.strip())[0])).maximize().script or ""
    except ValueError:
        return ""


def named_script(code: str) -> str:
    """Empty for a bare language, whose text may be in any of its scripts."""
    return "" if code.isalpha() else script_of(code)


def is_language_code(code: str) -> bool:
    return bool(_CODE.fullmatch(split_formality(code.strip())[0]))


@lru_cache(maxsize=1024)
def standard_tag(code: str) -> str:
    """`deu` is `de`, and `cmn_Hant` is `zh-Hant`."""
    try:
        return langcodes.standardize_tag(with_script_subtag(code.strip()), macro=True)
    except ValueError:
        return code.strip().lower()


def fitting_pairs(pairs: Sequence[LanguagePair], source: str | None, target: str) -> list[LanguagePair]:
    """The closest variant of the target comes first. ANY_LANGUAGE is replaced by the target asked for."""
    found = [pair for pair in pairs if _fits(pair.target, target) and (not source or _fits(pair.source, source))]
    found = [pair for pair in found if _can_write(pair.target, target)]
    if len(found) > 1:
        found.sort(key=lambda pair: distance(target, pair.target))
    return [
        pair.model_copy(update={"target": base_language(target)}) if pair.target == ANY_LANGUAGE else pair
        for pair in found
    ]


def choose_pair(pairs: Sequence[LanguagePair], model: str, source: str | None, target: str) -> LanguagePair:
    """With no source, the target must identify the pair."""
    found = fitting_pairs(pairs, source, target)
    if found and (source or len({pair.source for pair in found}) == 1):
        return found[0]
    offered = ", ".join(f"{pair.source} to {pair.target}" for pair in pairs)
    if found:
        raise InputError(f"the source language is needed: model {model} offers {offered}")
    asked = f"from {source!r} to {target!r}" if source else f"to {target!r}"
    raise InputError(f"unknown language: model {model} cannot translate {asked}; it offers {offered}")


def likely_source(languages: Sequence[tuple[str, str]], to: str | None = None) -> str:
    """Return the language that files are taken to be in when none was given."""
    sources = {source for source, target in languages if not to or _fits(target, to)} - {ANY_LANGUAGE}
    return sources.pop() if len(sources) == 1 else "en"


def relabelled(label: str, to: str) -> str:
    """Return a file's label, such as de-AT, stays if only its language was asked for."""
    return label if to.isalpha() and base_language(label) == base_language(to) else to


def closest_variant(asked: str, offered: Sequence[str]) -> str | None:
    variants = [code for code in offered if base_language(code) == base_language(asked)]
    return min(variants, key=lambda code: distance(asked, code), default=None)


def language_name(code: str) -> str:
    """Return the language's name in English."""
    return str(Locale("en").languages.get(base_language(code), code)) + "".join(f" ({r})" for r in code.split("-")[1:])


def full_language_name(code: str) -> str:
    """Return its name in English, with its script and region: "Chinese (Traditional)"."""
    english = Locale("en")
    language, *rest = re.split("[-_]", standard_tag(code))
    details = [english.scripts.get(part) or english.territories.get(part) for part in rest]
    name = str(english.languages.get(language, code))
    return f"{name} ({', '.join(filter(None, details))})" if any(details) else name


def language_named(name: str) -> str:
    """Return the code for "de", "de_AT", "German", "Deutsch" or "German (Austria)", and "" for what is no language."""
    english = Locale("en")
    if re.fullmatch(r"[A-Za-z]{2}([_-][A-Za-z0-9]{2,4}){0,2}", name):
        return standard_tag(name) if name[:2].lower() in english.languages else ""
    language, _, detail = (part.strip(" )").lower() for part in name.partition("("))
    names = _language_names()
    regions = {each.lower(): code for code, each in english.territories.items()}
    if language not in names:
        return ""
    is_code = base_language(detail) == names[language]
    return standard_tag(detail) if is_code else f"{names[language]}-{regions.get(detail, '')}".strip("-")


@cache
def _language_names() -> dict[str, str]:
    """Every language in English, and the commonest also in each other."""
    names = {Locale(own).languages[code].lower(): code for own in _NAMED_IN for code in _NAMED_IN}
    return names | {name.lower(): code for code, name in Locale("en").languages.items() if len(code) == 2}


def languages_in_name(name: str) -> set[str]:
    """As in `de`, `app_de`, `devise.de`, `de-AT` and `values-de-rAT`, for a file's stem or a folder's name."""
    found = re.search(
        r"(?:^|[._-])([a-z]{2})(?:[_-](?:r?[A-Z]{2}|[A-Z][a-z]{3}|419))*(?:[_@-](?:in)?formal|\.lproj)?$", name
    )
    found = re.match(r"([a-z]{2})[_-][a-z]{2}$", name) or found
    return {found[1]} if found and found[1] in Locale("en").languages else set()


def with_region(code: str) -> str:
    """`de` is `de-DE`."""
    tag = langcodes.get(code)
    return f"{tag.language}-{tag.maximize().territory}"


@lru_cache(maxsize=1024)
def variant_distance(asked: str, offered: str) -> int | None:
    """Return how far apart two variants are, or None if text in one is no text in the other: another language or
    script, or two different regions.
    """
    if base_language(standard_tag(asked)) != base_language(standard_tag(offered)):
        return None
    try:
        ours, theirs = langcodes.get(asked), langcodes.get(offered)
    except ValueError:
        return 0
    is_other_region = ours.territory and theirs.territory and ours.territory != theirs.territory
    if is_other_region or ours.maximize().script != theirs.maximize().script:
        return None
    return 0 if ours == theirs else 1 + int(langcodes.tag_distance(ours, theirs))


def _fits(offered: str, asked: str) -> bool:
    if base_language(offered) == base_language(asked):
        return True
    return is_language_code(asked) and base_language(offered) in (ANY_LANGUAGE, base_language(standard_tag(asked)))


def _can_write(offered: str, asked: str) -> bool:
    """In the script that is asked for, by itself or once it is converted."""
    language = base_language(standard_tag(asked))
    own = script_of(language if offered == ANY_LANGUAGE else offered)
    wanted = script_of(asked)
    return not own or not wanted or own == wanted or {own, wanted} <= set(CONVERTIBLE.get(language, ()))


def distance(asked: str, offered: str) -> tuple[int, ...]:
    """Among equals, another region goes last. A script goes before the bare language, which is rare in training."""
    try:
        wanted = langcodes.get(with_script_subtag(asked))
        tag = langcodes.get(offered)
        is_other_region = bool(tag.territory) and tag.territory != wanted.territory
        is_other = offered != standard_tag(asked)
        far = langcodes.tag_distance(wanted, tag)
        return offered == ANY_LANGUAGE, far, is_other_region, not tag.script, is_other
    except ValueError:
        return (offered == ANY_LANGUAGE,)


def is_pseudo(code: str) -> bool:
    """Android's two locales for testing a layout, which need no model."""
    return code.replace("_", "-").lower() in ("en-xa", "ar-xb")


@dataclass(frozen=True)
class Languages:
    source_language: str
    target_language: str
