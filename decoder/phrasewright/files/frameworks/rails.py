"""Rails. Under `date`, `time` and `number` it has formats for display, and symbols that its code reads."""

import re

from phrasewright.files.frameworks.framework import Framework, Leaf
from phrasewright.language import formats

_NUMBER_FORMAT = re.compile(r"number\.(?:(\w+)\.)?format\.(\w+)")
_WIDTHS = {"default": "medium", "short": "short", "long": "long"}


class Rails(Framework):
    def value_of(self, leaf: Leaf, source: str, to: str) -> str | None:
        if leaf.format != "yaml" or leaf.path[0] not in ("date", "time", "number"):
            return None
        if leaf.path[:2] == ("date", "order"):
            return leaf.text
        if len(leaf.path) == 3 and leaf.path[1] == "formats" and "%" in leaf.text:
            return _date_format(leaf, to) or leaf.text
        if found := _NUMBER_FORMAT.fullmatch(".".join(leaf.path)):
            return _number_format(found[1], found[2], leaf.text, to) or leaf.text
        return None


def _date_format(leaf: Leaf, to: str) -> str | None:
    """A project's own formats may be read by programs, so only the three that Rails defines change."""
    kind, _, name = leaf.path
    if name not in _WIDTHS:
        return None
    return formats.strftime_pattern(to, _WIDTHS[name], with_time=kind == "time")


def _number_format(kind: str | None, name: str, text: str, to: str) -> str | None:
    if name == "separator":
        return formats.decimal_mark(to)
    if name == "delimiter":
        return formats.group_mark(to)
    if (kind, name) == ("currency", "format"):
        return formats.currency_pattern(to, number="%n", unit="%u")
    return None
