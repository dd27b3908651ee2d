"""Quick patterns for tags and placeholders, for work that only has to step around them and knows no syntax."""

import html
import re

TAG = re.compile(r"</?\w[^<>]*+>|<!\[CDATA\[|\]\]>")
ENTITY = re.compile(r"&#?\w+;")
DIGITS = re.compile(r"\d+")
CODE_SPAN = re.compile(r"`([^`]++)`|<code>([^<]++)</code>")
TAG_OR_LINE = re.compile(r"<[^<>]*+>|<?[^<\r\n]*+(?:\r\n?|\n)|<?[^<\r\n]++|<")

_CODE = re.compile(r"<[^<>]*+>|[%$]?\{++[^{}]*+\}++|%\w+%|%(?:\d+\$|\(\w+\))?[a-z@\d]|&#?\w+;|\S+://\S+")
_TAG_OR_SIGN = re.compile(
    r"""(?s)(<!\[CDATA\[.*?\]\]>|<!--.*?-->|</?[A-Za-z][\w:.-]*+(?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?)*+\s*+/?>"""
    r"|&(?:\w++|#\w++);)|[&<]"
)


def blank_codes(text: str, filler: str = " ") -> str:
    """Return the text with its tags, placeholders and links overwritten. All else keeps its place."""
    return _CODE.sub(lambda code: filler * len(code[0]), text)


def with_signs_escaped(typed: str) -> str:
    """Turn typed text into markup. Only what reads as a tag or an entity is one."""
    return _TAG_OR_SIGN.sub(lambda found: found[1] or html.escape(found[0]), typed)
