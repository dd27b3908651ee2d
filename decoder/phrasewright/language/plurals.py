"""A language's plural forms, each with a number that shows the model which form is wanted."""

import gettext
import re
from collections import Counter
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple, TypeVar

from babel import Locale, UnknownLocaleError
from babel.messages.plurals import PLURALS
from babel.plural import to_gettext

from phrasewright.errors import InputError
from phrasewright.language.codes import base_language

Form = TypeVar("Form", bound=Hashable)

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
_WHOLE_NUMBERS = (*range(2, 200), 1_000_000, 1, 0)  # the first in a form is its sample
_MOST_FORMS = 10


class Sample(NamedTuple):
    number: str
    is_singular: bool  # the form has 1 and nothing above it
    needs_count: bool = True  # it serves so many numbers that a text must show which is meant
    serves_zero: bool = False


def _samples(form_of: Callable[[float], Form], numbers: tuple[float, ...]) -> dict[Form, Sample]:
    served = Counter(map(form_of, numbers))
    samples = {}
    for number in reversed(numbers):
        form = form_of(number)
        samples[form] = Sample(str(number), number == 1, number > 2 or served[form] > 3, form == form_of(0))
    return samples


def _locale(language: str) -> Locale:
    try:
        return Locale.parse(base_language(language))
    except (UnknownLocaleError, ValueError) as error:
        raise InputError(f"the plural forms of {language!r} are not known") from error


@lru_cache(maxsize=64)
def categories(language: str, is_ordinal: bool = False) -> dict[str, Sample]:
    """CLDR's, as ICU messages name them."""
    locale = _locale(language)
    samples = _samples(locale.ordinal_form if is_ordinal else locale.plural_form, (*_WHOLE_NUMBERS, 1.5))
    return {name: samples[name] for name in CATEGORIES if name in samples}


def have_the_same_plurals(first: str, second: str) -> bool:
    try:
        return all(categories(first, is_ordinal) == categories(second, is_ordinal) for is_ordinal in (False, True))
    except InputError:
        return False  # the rule of one is not known


def gettext_rule(language: str) -> str:
    """Return the value of a PO file's Plural-Forms field."""
    known = PLURALS.get(language.replace("-", "_")) or PLURALS.get(base_language(language))
    rule = "nplurals={}; plural={};".format(*known) if known else to_gettext(_locale(language).plural_form)
    # CLDR has a form for round millions in the Romance languages, which gettext's catalogs do without.
    if [sample.number for sample in gettext_forms(rule) or ()] == ["1", "1000000", "2"]:
        return f"nplurals=2; plural=(n {'>' if _locale(language).plural_form(0) == 'one' else '!='} 1);"
    return rule


def gettext_forms(rule: str) -> list[Sample] | None:
    """Return a sample for each form, or None if the rule is no rule, as in a template."""
    match = re.search(r"nplurals\s*=\s*(\d+)\s*;\s*plural\s*=([^;]+)", rule)
    if not match or not 1 <= int(match[1]) <= _MOST_FORMS:
        return None
    try:
        form_of = gettext.c2py(match[2])
        samples = _samples(lambda number: form_of(int(number)), _WHOLE_NUMBERS)
    except (ValueError, ZeroDivisionError):
        return None
    return [samples.get(form, Sample("1.5", False)) for form in range(int(match[1]))]
