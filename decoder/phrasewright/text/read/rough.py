"""Quick patterns for tags and placeholders, for work that only has to step around them and knows no syntax."""

import html
import re
from html.entities import html5

TAG = re.compile(r"</?\w[^<>]*+>|<!\[CDATA\[|\]\]>")
ENTITY = re.compile(r"&#?\w+;")
DIGITS = re.compile(r"\d+")
CODE_SPAN = re.compile(r"`([^`]++)`|<code>([^<]++)</code>")
TAG_OR_LINE = re.compile(r"<[^<>]*+>|<?[^<\r\n]*+(?:\r\n?|\n)|<?[^<\r\n]++|<")

_CODE = re.compile(r"<[^<>]*+>|[%$]?\{++[^{}]*+\}++|%\w+%|%(?:\d+\$|\(\w+\)|\[\d+\])?[a-z@\d]|&#?\w+;|\S+://\S+")
_XML_ENTITIES = ("&amp;", "&lt;", "&gt;", "&quot;", "&apos;")
_HTML_NAMES = "a b br code div em font hr i iframe img li p script span strong style svg u ul".split()
_TAG_OR_SIGN = re.compile(
    r"""(?s)(<!\[CDATA\[.*?\]\]>|<!--.*?-->|</?[A-Za-z][\w:.-]*+(?:\s++[\w:.-]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>]++))?)*+\s*+/?>"""
    r"|&(?:\w++|#\w++);)|[&<]"
)


def blank_codes(text: str, filler: str = " ") -> str:
    """Return the text with its tags, placeholders and links overwritten. All else keeps its place."""
    return _CODE.sub(lambda code: filler * len(code[0]), text)


def with_signs_escaped(typed: str, source: str | None = None) -> str:
    """Turn typed text into markup. Only what reads as a tag or an entity is one.

    Beside a source, words in angle brackets are a tag only if the source has such a tag, HTML has, or it is closed.
    """

    def escaped(found: re.Match[str]) -> str:
        written = found[0]
        if not found[1]:
            return html.escape(written)
        if written.startswith("&"):
            if written in _XML_ENTITIES or written.startswith("&#") or (source and written in source):
                return written
            # XML does not know HTML's names, such as &nbsp;.
            return html.escape(html5.get(written[1:], written), quote=False)
        name = re.match(r"<([\w:.-]+)", written)
        if source is None or not name or name[0] in source or f"</{name[1]}" in typed or name[1].lower() in _HTML_NAMES:
            return written
        return written if written.endswith("/>") or "=" in written else html.escape(written, quote=False)

    return _TAG_OR_SIGN.sub(escaped, typed)
