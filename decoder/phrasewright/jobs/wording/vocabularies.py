"""Weekdays, months, units and the names of languages and regions come from CLDR, and not from the model.

A string is taken for one if it can be nothing else, or if its key or its neighbours say so.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from babel import Locale

from phrasewright.files.formats.document import Unit
from phrasewright.language.formats import cldr_locale
from phrasewright.language.locale_names import code_of
from phrasewright.language.table import rules_of
from phrasewright.text.casing import capitalized

_NEAR = 4  # strings on each side
_ALSO_WORDS = ("march", "may", "august")
_KEYS = {
    "days": r"(?i)day|week",
    "months": r"(?i)month",
    "languages": r"(?i)lang|locale",
    "territories": r"(?i)countr|region|territor",
    "units": r"(?i)unit",
}


class _Vocabulary(NamedTuple):
    kind: str
    width: str
    codes: dict[str, object]  # by the name in lower case


def _unit_names(locale: Locale, width: str) -> dict[object, str]:
    """`width` is a plural category here."""
    patterns = ((unit, forms.get("long", {})) for unit, forms in locale._data["unit_patterns"].items())
    named = {unit: forms.get(width) or forms.get("other", "") for unit, forms in patterns}
    return {
        unit: text.replace("{0}", "").strip()
        for unit, text in named.items()
        if unit.startswith(("length", "mass", "volume"))
    }


def _names(locale: Locale, kind: str, width: str, context: str = "stand-alone") -> dict[object, str]:
    if kind == "units":
        return _unit_names(locale, width)
    names = getattr(locale, kind)
    return dict(names[context][width] if width else names)


@lru_cache(maxsize=8)
def _vocabularies(language: str) -> list[_Vocabulary]:
    locale = cldr_locale(language)
    kinds = [("days", width) for width in ("wide", "abbreviated", "short")]
    kinds += [("months", "wide"), ("months", "abbreviated"), ("languages", ""), ("territories", "")]
    kinds += [("units", "other"), ("units", "one")]
    return [
        _Vocabulary(kind, width, {name.lower(): code for code, name in _names(locale, kind, width).items()})
        for kind, width in (kinds if locale else ())
        if locale
    ]


def _bare(unit: Unit) -> str:
    return unit.segment.text[:60].lower().removesuffix(".")


def known_translation(units: Sequence[Unit], index: int, source: str, to: str) -> str | None:
    unit, target = units[index], cldr_locale(to)
    text = unit.segment.text
    if target is None or len(text) > 40 or unit.plural_form is not None:
        return None
    near = [*units[max(index - _NEAR, 0) : index], *units[index + 1 : index + 1 + _NEAR]]
    if _is_in_a_picker_of_own_names(unit, near):
        return text
    if len(text) == 1:
        return _initial(units, index, source, target)
    fitting = list(_fitting(unit, near, source))
    if not fitting:
        return None
    kind, width, codes = max(fitting, key=lambda each: each[0])[1]
    # Rails and date libraries put these names within a date.
    is_for_dates = bool(re.search(r"(?i)month_?names|\.\d+$", unit.key)) and "standalone" not in unit.key.lower()
    name = _names(target, kind, width, "format" if is_for_dates else "stand-alone").get(codes[_bare(unit)])
    if not name or re.search(r"[&<]", name):
        return None
    if text.isupper():
        return rules_of(to).upper(name)
    return capitalized(name, rules_of(to)) if text[0].isupper() and not is_for_dates else name


def _fitting(unit: Unit, near: Sequence[Unit], source: str) -> Iterator[tuple[int, _Vocabulary]]:
    """Return each fitting entry, with the number of other members that stand near."""
    text = _bare(unit)
    for vocabulary in _vocabularies(source):
        if text not in vocabulary.codes:
            continue
        company = len({_bare(each) for each in near if _bare(each) in vocabulary.codes} - {text})
        is_named = bool(re.search(_KEYS[vocabulary.kind], f"{unit.key.replace(unit.segment.text, '')} {unit.note}"))
        is_certain = vocabulary.width == "wide" and text not in _ALSO_WORDS
        if company >= 2 or is_certain or (is_named and (vocabulary.kind != "units" or company)):
            yield company, vocabulary


def _initial(units: Sequence[Unit], index: int, source: str, target: Locale) -> str | None:
    """Translate an initial that is one of a whole row, as in S M T W T F S."""
    own = cldr_locale(source)
    first = max(index - 11, 0)
    row = "".join(each.segment.text if len(each.segment.text) == 1 else " " for each in units[first : index + 12])
    for kind, order in (("days", [6, *range(6)]), ("days", [*range(7)]), ("months", [*range(1, 13)])):
        letters = "".join(_names(own, kind, "narrow")[code] for code in order) if own else ""
        start = row.find(letters) + first
        if letters and first <= start <= index < start + len(order):
            return _names(target, kind, "narrow")[order[index - start]]
    return None


def _is_in_a_picker_of_own_names(unit: Unit, near: Sequence[Unit]) -> bool:
    code = code_of(re.split(r"[./]|lang(?:uage)?_", unit.key)[-1])
    is_beside_foreign = _is_english(unit) and any(not each.segment.text.isascii() for each in near)
    if not (code or is_beside_foreign or re.search(_KEYS["languages"], unit.key) or not unit.segment.text.isascii()):
        return False
    if not _is_own_name(unit.segment.text):
        return False
    # "English" is the language's own name too, so the others decide.
    return not _is_english(unit) or any(_is_own_name(each.segment.text) and not _is_english(each) for each in near)


def _is_english(unit: Unit) -> bool:
    name = _bare(unit).partition(" (")[0]
    return any(name in each.codes for each in _vocabularies("en") if each.kind == "languages")


def _is_own_name(text: str) -> bool:
    name = text.lower().partition(" (")[0]
    return 1 < len(name) < 25 and name.count(" ") < 2 and name in _own_names()


@lru_cache(maxsize=1)
def _own_names() -> frozenset[str]:
    """It takes a second, so it is asked only of a likely string."""
    codes = (code for code in Locale("en").languages if len(str(code)) == 2)
    names = (locale.languages.get(code) for code in codes if (locale := cldr_locale(str(code))))
    return frozenset(name.lower() for name in names if name) | {"简体中文", "繁體中文", "bahasa indonesia", "norsk"}
