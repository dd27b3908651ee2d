"""The tags of site generators: Hugo's shortcodes, and Liquid's and Nunjucks's tags."""

import re

# A string within a tag may hold anything, even the tag's own end.
_INSIDE = r"""(?:"(?:[^"\\]|\\[\s\S]){0,5000}+"|`[^`]{0,5000}+`|[^{}"`]){0,5000}?"""
SHORTCODE = rf"\{{\{{[<%](?:/\*[\s\S]{{0,2000}}?\*/|{_INSIDE})[>%]\}}\}}"
LIQUID = rf"\{{%{_INSIDE}%\}}"
TEMPLATE_TAG = rf"(?:{SHORTCODE}|{LIQUID})"
CLOSING = r"(?=\{\{[<%]\s*/\s*\w|\{%-?\s*end)"

_NAME = re.compile(r"\{(?:\{[<%]\s*/?\s*|%-?\s*(?:end)?)([\w/.-]*)")
_WORDING = re.compile(
    r"""(?<=\s)((?!(?:link|href|src|url|path|ref|id)\b)[\w-]++)\s*=\s*(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|`[^`]*+`)"""
)


def name_of(tag: str) -> str:
    """A closing tag has the name of the one that it closes."""
    found = _NAME.match(tag)
    return found[1] if found else ""


def without_wording(tag: str) -> str:
    """Return the tag without the values that a translation may change. An address is not among those."""
    return _WORDING.sub(r"\1=", tag) if _NAME.match(tag) else tag
