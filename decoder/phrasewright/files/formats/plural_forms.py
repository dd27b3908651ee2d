"""Plural forms that a file keeps apart. Each is translated with a sample number in place of its count."""

import re
from collections.abc import Iterable, Mapping

from phrasewright.language.plurals import CATEGORIES, Sample, categories
from phrasewright.text.messages.showing_count import with_sample
from phrasewright_client.segments import Segment

_FORM_KEY = re.compile(rf"\[(?:{'|'.join(CATEGORIES)}|\d+)\]$")
_OWN_NUMBERS = {"zero": "0", "one": "1", "two": "2"}


def form_key(key: str, form: int | str) -> str:
    return f"{key}[{form}]"


def without_form(key: str) -> str:
    return _FORM_KEY.sub("", key)


def spellings(key: str) -> tuple[str, ...]:
    """A plural form is `files[one]`, and in a file `files_one` or `files.one`. `files` names all the forms."""
    stem = without_form(key)
    form = key[len(stem) + 1 : -1]
    return (key, stem, f"{stem}_{form}", f"{stem}.{form}") if form else (key,)


def form_suffix(key: str) -> str:
    return key.removeprefix(without_form(key))


def are_plural_forms(names: Iterable[str]) -> bool:
    names = set(names)
    return names >= {"one", "other"} and names <= set(CATEGORIES)


def plural_segments(given: Mapping[str, Segment], language: str, is_ordinal: bool = False) -> dict[str, Segment]:
    """Return the source's forms, and those that only the target has. Only a form for 1 alone is from the singular."""
    singular, plural, needed = given.get("one", given["other"]), given["other"], categories(language, is_ordinal)
    segments = {}
    for name in (name for name in CATEGORIES if name in given or name in needed):
        sample = needed.get(name) or Sample(_OWN_NUMBERS.get(name, "5"), name == "one")
        own = given[name] if name not in needed or (is_ordinal and name in given) else None
        segments[name] = with_sample(own or singular, own or plural, sample)
    return segments


def needs_count(form: str, language: str) -> bool:
    sample = categories(language).get(form)
    return form == "other" or (sample is not None and sample.needs_count)
