"""MDX: Markdown with imports, exports, components and expressions, all of which are code."""

import regex

from phrasewright.files.formats.markdown_page import MarkdownPage
from phrasewright.text.edits import Span

_BRACES = r"(?P<braces>\{(?:[^{}]++|(?&braces))*+\})"
_DEFINED = rf"(?(DEFINE){_BRACES}(?P<tag></?(?:[A-Za-z][\w.:-]*+(?:\"[^\"]*+\"|'[^']*+'|(?&braces)|[^<>{{}}\"'])*+)?>))"
_MODULE = (
    r"^(?:import|export)\s(?:(?&braces)|(?P<round>\((?:[^()]++|(?&round))*+\))|[^\r\n]|"
    r"\r?\n(?![ \t]*\r?$))*+"
)
_ALONE = r"^[ \t]*+(?:(?:(?&tag)|(?&braces))[ \t]*+)++(?=\r?$)"
_CODE = regex.compile(f"(?m){_DEFINED}(?:{_MODULE}|{_ALONE})")
_EXPRESSION = regex.compile(rf"``.*?``(*SKIP)(*FAIL)|`[^`]*`(*SKIP)(*FAIL)|\\.(*SKIP)(*FAIL)|(?!\{{#){_BRACES}")
_MOST_UNCLOSED = {"{}": 50, "()": 1000}


class MdxPage(MarkdownPage):
    name = "mdx"
    suffixes = (".mdx",)
    switched_off = ("code", "html_block")

    def code_spans(self, outside: str) -> list[Span]:
        return self._spans(_CODE, "\n" * self.first + outside[self.first :])  # a line begins after a byte-order mark

    def protected(self, text: str) -> list[Span]:
        return self._spans(_EXPRESSION, text) if "{" in text else []

    def _spans(self, pattern: "regex.Pattern[str]", text: str) -> list[Span]:
        """Each brace that is never closed is followed to the end of the text, and MDX allows none."""
        for pair, most in _MOST_UNCLOSED.items():
            opening, closing = pair[0], pair[1]
            if text.count(opening) - text.count(closing) > most:
                place = max(self.text.find(text[:200]), 0) + text.find(opening)
                raise self.broken(place, f"more than {most} of {opening} are not closed")
        return [match.span() for match in pattern.finditer(text)]
