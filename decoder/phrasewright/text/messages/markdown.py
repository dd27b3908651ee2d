"""Markdown within a paragraph: emphasis, links and images are pairs of tags, and code is copied."""

from collections import Counter
from functools import cache
from typing import Any

from phrasewright.text.messages.scanning import Rule, View
from phrasewright.text.messages.selectors import Tree
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.template_tags import CLOSING, TEMPLATE_TAG, name_of

_DESTINATION = r"\( (?: [^()\n] | \( [^()\n]{0,400}+ \) ){0,2000}+ \)"
_LABEL = r"\[ [^\[\]\n]{1,200}+ \]"
ATTRIBUTES = r"\{ [ ]? (?= : | [.\#] [\w-] | [\w-]{1,40} = ) [^{}\n]{1,300} \}"  # as in {target="_self"} or { .button }
_THEIRS = rf"(?: {ATTRIBUTES} )?"  # they must touch what they belong to
_LINKS = (
    Rule(r"\^ \[", "open", "["),  # a footnote within its sentence
    Rule(r"!? \[", "open", "[", is_weak=True),
    Rule(rf"\] (?: {_DESTINATION} | {_LABEL} ) {_THEIRS}", "close", "["),
    Rule(r"\]", "close", "[", is_weak=True, is_counted=False),
)


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt  # slow to import, and needed only for Markdown

    return MarkdownIt("commonmark").enable("strikethrough")


class Markdown(Syntax):
    name = "markdown"
    is_interface = False
    shares_rules = False
    escapes = {sign: f"\\{sign}" for sign in "*_[]`<~|"}  # noqa: RUF012
    sigils = ("markdown",)
    telltale = (
        Rule(r"(?<! \w ) __ \w{1,60}? __ (?! \w )"),
        Rule(r"(?<= [^\s*] ) (?: \*{1,3}+ | (?<! _ ) _{1,2}+ | ~~ ) (?! [\w*] )(?<! [(\[\"'“„«] [*_~]+ )", "close"),
        Rule(r"(?<! [\w*] ) (?: \*{1,3}+ | _{1,2}+ | ~~ ) (?= [^\s*.,;:)] )", "open"),
        *_LINKS,
    )
    rules = (
        Rule(CLOSING + TEMPLATE_TAG, "close", name_of, alone="mark"),
        Rule(TEMPLATE_TAG, "open", name_of, alone="variable"),
        # Square brackets may also be merely escaped.
        Rule(r"\\ \( [^\n]{1,1000}? \\ \) | \\ \[ (?= [^\]]{0,1000}? (?: \\\w | [=^] ) ) [^\n]{1,1000}? \\ \]"),
        Rule(r"\\ (?: \n | [ ]* \Z )", "mark", is_counted=False),
        Rule(r"\\ [!-/:-@\[-`{-~]", "mark", is_counted=False),
        Rule(
            r"(?<! ` ) (?: ``` (?s: .{1,2000}? ) ``` | `` (?s: .{1,2000}? ) `` | ` [^`]{1,2000} ` ) (?! ` )" + _THEIRS
        ),
        Rule(r"< [a-z][\w+.-]{1,30} [:@] [^\s<>]{1,2000} > | \$ (?! \s ) [^$\n]{1,400} (?<! \s ) \$ (?! \d )"),
        Rule(r"\[ [\^!] [^\s\[\]]{1,80} \] | \{\# [\w:.-]{1,200} \}", "mark"),
        Rule(r"(?<! \w ) : [a-z0-9_+-]{2,40} : (?! \w )" + _THEIRS, "mark"),
        Rule(ATTRIBUTES, "mark"),
        # PyMdown's keys, and its marked and inserted text.
        Rule(r"(?<! [\w+] ) \+\+ [\w\"'-]{1,40} (?: \+ [\w\"'-]{1,40} ){0,6} \+\+"),
        Rule(r"(?<! [\w=^] ) (?: == | \^\^ ) (?= [^\s=^] )", "open"),
        Rule(r"(?<= [^\s=^] ) (?: == | \^\^ ) (?! [\w=^] )", "close"),
        Rule(r"(?<= [^\s*] ) \*{1,3}+ (?= [^\s*] ) | (?<= \S ) ~~ (?= \S )", "open", alone="mark", may_close=True),
        Rule(r"(?<= [^\s*] ) \*{1,3}+ | (?<= [^\s_] ) _{1,3}+ (?! \w )", "close", alone="mark"),
        Rule(r"\*{1,3}+ (?= \S ) | (?<! \w ) _{1,3}+ (?= \S )", "open", alone="mark"),
    )

    def signature(self, view: View, tree: Tree | None = None) -> Counter[tuple[str, str]]:
        """Whether a delimiter counts depends on its neighbours, so a real parser decides."""
        tokens = _parser().parseInline(view.text)[0].children if view.text.strip() else []
        parsed = Counter(
            ("tag", f"markdown {token.type}") for token in tokens if token.nesting > 0 or token.type == "image"
        )
        return parsed + Counter({key: n for key, n in super().signature(view, tree).items() if key[1].strip("*_~")})
