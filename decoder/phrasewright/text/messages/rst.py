"""reStructuredText within a paragraph, as in Sphinx's catalogues: roles, links, substitutions and emphasis."""

from collections.abc import Iterator, Sequence

import regex

from phrasewright.text.codes import Code
from phrasewright.text.edits import Edit
from phrasewright.text.messages.markdown import Markdown
from phrasewright.text.messages.scanning import Rule
from phrasewright.text.messages.syntax import Syntax

_BEFORE = r"(?<! [\w`*\\] )"
_ROLE = r": (?: [\w+.-]{1,40} : ){1,3}"
_TARGET = r"\s{1,80}+ (?: < | &lt; ) [^<>`]{1,2000}? (?: > | &gt; ) ` _{0,2}"
_TITLED = rf"(?= [^`<]{{1,400}}? {_TARGET} )"
# Letters are left to the check, which knows whether the source has one there.
_BARS_OPENING = regex.compile(r"[.,;!?%+=&>#$@^~\p{Pe}]")
_BARS_CLOSING = regex.compile(r"[%+=&<#$@^~\p{Ps}](?<![„‚])")


class Rst(Syntax):
    name = "rst"
    evidence = r":[a-z:]+:`|>`__?|``\S"
    is_interface = False
    shares_rules = False
    escapes = {sign: f"\\{sign}" for sign in "*`|"}  # noqa: RUF012
    telltale = (
        Rule(rf"{_BEFORE} `` (?s: .{{1,2000}}? ) `` (?! [\w`] )"),
        Rule(rf"{_BEFORE} (?: {_ROLE} | (?= ` [^`]{{1,2400}}+ `_ ) ) ` {_TITLED}", "open", "`", "mark"),
        Rule(rf"{_TARGET} (?! \w )", "close", "`"),
        Rule(rf"{_BEFORE} (?: {_ROLE} ` [^`]{{1,2000}} ` | ` [^`]{{1,400}} ` (?: _{{1,2}} | {_ROLE} ) ) (?! \w )"),
        Rule(r"(?<! [^\s(\"'] ) \| [\w-]{1,60} \| _{0,2} (?! [\w|] )"),
        Rule(r"\[ (?: \# [\w-]{0,60} | \* | \w{1,60} ) \] _ (?! \w )"),
    )
    rules = (
        Rule(r"\\ (?s: . )", "mark", is_counted=False),
        Rule(r"(?<! [\w-] ) [^\W_] [\w.-]{0,60}? (?<= [^\W_] ) _{1,2} (?! \w )"),
        Rule(r"(?<= \S ) [ ]? :: \Z", "break", is_counted=False),
        *Markdown.telltale[1:3],
    )

    def set_apart(self, text: str, placed: Sequence[tuple[int, int, Code]]) -> Iterator[Edit]:
        for start, end, code in placed:
            if (
                code.kind in ("open", "variable")
                and code.written[0] in "*`:|"
                and _BARS_OPENING.match(text[start - 1 : start])
            ):
                yield start, start, " "
            if code.kind in ("close", "variable") and code.written[-1] in "*`_|" and _BARS_CLOSING.match(text, end):
                yield end, end, " "
