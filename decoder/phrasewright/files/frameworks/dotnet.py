""".NET. A form's .resx file holds the properties of its controls beside their text."""

import re

from phrasewright.files.frameworks.framework import Framework

_PROPERTY = re.compile(
    r"\.(?:AccessKey|Key|Modifiers|ImageKey|Font\w*|Glyph|\w*Uri|\w*Width|\w*Height|\w*Colou?r|Foreground|Background"
    r"|Margin|Padding|Visibility|FlowDirection|\w*Alignment|Mask|\w*Format)$"
)
_TWO_WORDS = re.compile(r"\b[^\W\d_]{2,}\b[^\w\n]* (?!tt\b|dd+\b|yy+\b|hh\b|mm\b)[a-z]{2,}\b")


class DotNet(Framework):
    unnamed_sources = {r"((?:.*/|)[^/.]+)\.resx": r"\1.{lang}.resx"}  # noqa: RUF012


def is_designers(name: str, text: str, is_in_a_form: bool) -> bool:
    """Whether an entry is a property that holds no text. Elsewhere than in a form, `Errors.InvalidFormat` is a key."""
    if name.startswith(">>"):
        return True
    if not _PROPERTY.search(name):
        return False
    return is_in_a_form or not _TWO_WORDS.search(text)
