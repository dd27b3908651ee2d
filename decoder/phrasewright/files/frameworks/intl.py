"""Options for JavaScript's `Intl` formatters, which vue-i18n, next-intl and FormatJS keep beside their strings."""

import re

from phrasewright.files.frameworks.framework import Framework, Leaf

_WIDTHS = "long|short|narrow"
_DIGITS = "numeric|2-digit"
_OPTIONS = {
    "weekday era dayPeriod unitDisplay compactDisplay": _WIDTHS,
    "year day hour minute second": _DIGITS,
    "month": f"{_DIGITS}|{_WIDTHS}",
    "dateStyle timeStyle": "full|long|medium|short",
    "timeZoneName": "(?:long|short)(?:Offset|Generic)?",
    "timeZone": r"UTC|\w+/\w+",
    "hourCycle": r"h\d\d",
    "calendar": "gregory|iso8601|buddhist|japanese|islamic|hebrew|persian",
    "numberingSystem": "[a-z]{4}",
    "style": f"decimal|currency|percent|unit|{_WIDTHS}",
    "currency": "[A-Z]{3}",
    "currencyDisplay": "code|symbol|narrowSymbol|name",
    "currencySign": "standard|accounting",
    "notation": "standard|scientific|engineering|compact",
    "signDisplay useGrouping numeric": "auto|always|exceptZero|negative|never|min2",
    "type": "conjunction|disjunction",
}
_VALUES = {name: re.compile(values) for names, values in _OPTIONS.items() for name in names.split()}
_ANY_VALUE = re.compile(f"{_DIGITS}|{_WIDTHS}|[a-z-]{{3,30}}")


def _is_option(name: str, text: str) -> bool:
    return name in _VALUES and bool(_VALUES[name].fullmatch(text))


class Intl(Framework):
    def value_of(self, leaf: Leaf, source: str, to: str) -> str | None:
        if _is_option(leaf.path[-1], leaf.text):
            return leaf.text
        # Such as `unit`, or an option of the application's own, in a map that has nothing but options.
        if len(leaf.siblings) > 12 or not any(_is_option(*each) for each in leaf.siblings.items()):
            return None
        are_all_options = all(
            _is_option(name, text) or _ANY_VALUE.fullmatch(text) for name, text in leaf.siblings.items()
        )
        return leaf.text if are_all_options else None
