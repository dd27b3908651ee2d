"""Plural forms that a file keeps apart. Each is translated with a sample number in place of its count."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from phrasewright.language.plurals import CATEGORIES, Sample, categories
from phrasewright.text.messages.showing_count import place_for_count
from phrasewright_client.segments import Segment

_VARIABLE = re.compile(
    r"%%|(%arg\b|%\w{3,40}%|%(?:\d+\$|\(\w+\))?[-+0#',]*\d*(?:hh|ll|[hlzjL])?[diusn@]|%L?\d|"
    r"[$%]?\{{1,3}[\w.:, ]*+\}+|\$\w+|[@:]count)"
)
_NAMED_COUNT = re.compile(r"(?i)\bcount\b|^%L?n$|^%arg$")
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
    """The source's forms, and those that only the target has. Only a form for 1 alone is from the singular."""
    singular, plural, needed = given.get("one", given["other"]), given["other"], categories(language, is_ordinal)
    segments = {}
    for name in (name for name in CATEGORIES if name in given or name in needed):
        sample = needed.get(name) or Sample(_OWN_NUMBERS.get(name, "5"), name == "one")
        own = given[name] if name not in needed or (is_ordinal and name in given) else None
        segments[name] = counted(own or singular, own or plural, sample)
    return segments


def needs_count(form: str, language: str) -> bool:
    sample = categories(language).get(form)
    return form == "other" or (sample is not None and sample.needs_count)


def counted(singular: Segment, plural: Segment, sample: Sample) -> Segment:
    segment = singular if sample.is_singular else plural
    count = _count_in(segment.text, singular.text, plural.text)
    return replace(segment, stand_ins=((count.start(), sample.number),) if count else ())


def _count_in(text: str, singular: str, plural: str) -> re.Match[str] | None:
    """The variable of that name, or else the one nearest before the place where the two forms part."""
    pairs = enumerate(zip(singular, plural, strict=False))
    parting = next((index for index, (one, other) in pairs if one != other), len(singular))
    variables = [match for match in _VARIABLE.finditer(text) if match[1]]
    variables = [match for match in variables if _NAMED_COUNT.search(match[0])] or variables
    before = [match for match in variables if match.start() <= parting]
    return before[-1] if before else next(iter(variables), None)


def with_count(singular: Segment, plural: Segment, sample: Sample | None) -> Segment | None:
    """For a form that serves 0 as well as 1, if the source's singular does not show the count."""
    if sample is None or not (sample.is_singular and sample.serves_zero):
        return None
    shown = Counter(match[0] for match in _VARIABLE.finditer(singular.text))
    lacking = Counter(match[0] for match in _VARIABLE.finditer(plural.text) if match[1]) - shown
    counts = [each for each in _VARIABLE.finditer(plural.text) if each[0] in lacking and not each[0].endswith("@")]
    if len(counts) != 1:
        return None
    count = counts[0]
    place = place_for_count(singular.text, plural.text[count.end() :])
    if place is None or singular.protected:
        return replace(plural, stand_ins=((count.start(), "1"),))
    text = singular.text[: place[0]] + count[0] + singular.text[place[1] :]
    return replace(singular, text=text, stand_ins=((place[0], "1"),))
