"""How a language writes numbers and dates, from CLDR. Each gives None for a language that CLDR lacks."""

from functools import lru_cache

from babel import Locale, UnknownLocaleError, dates, numbers

from phrasewright.language.codes import base_language
from phrasewright_client.request import with_script_subtag

_STRFTIME = {"y": "%Y", "yy": "%y", "M": "%-m", "MM": "%m", "MMM": "%b", "MMMM": "%B", "d": "%-d", "dd": "%d"}
_STRFTIME |= {"H": "%-H", "HH": "%H", "h": "%-I", "hh": "%I", "mm": "%M", "ss": "%S", "a": "%p", "B": "%p"}


@lru_cache(maxsize=256)
def cldr_locale(language: str) -> Locale | None:
    for name in (with_script_subtag(language).replace("-", "_"), base_language(language)):
        try:
            return Locale.parse(name)
        except (UnknownLocaleError, ValueError):
            continue
    return None


def decimal_mark(language: str) -> str | None:
    locale = cldr_locale(language)
    return numbers.get_decimal_symbol(locale) if locale else None


def group_mark(language: str) -> str | None:
    locale = cldr_locale(language)
    return numbers.get_group_symbol(locale) if locale else None


def currency_pattern(language: str, number: str, unit: str) -> str | None:
    locale = cldr_locale(language)
    if locale is None:
        return None
    pattern = locale.currency_formats["standard"]
    return f"{pattern.prefix[0]}{number}{pattern.suffix[0]}".replace("¤", unit)


def strftime_pattern(language: str, width: str, with_time: bool) -> str | None:
    """Return the pattern for strftime, or None if that lacks one of the fields, such as an era."""
    locale = cldr_locale(language)
    if locale is None:
        return None
    pattern = locale.date_formats[width].pattern
    if with_time:
        time = locale.time_formats["short"].pattern
        pattern = str(locale.datetime_formats[width]).replace("{1}", pattern).replace("{0}", time)
    parts = []
    for kind, content in dates.tokenize_pattern(pattern):
        part = _STRFTIME.get(content[0] * int(content[1])) if kind == "field" else str(content).replace("%", "%%")
        if part is None:
            return None
        parts.append(part)
    return "".join(parts)
