"""Java's MessageFormat. Only a message with arguments goes through it, and there every apostrophe quotes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from phrasewright.text.codes import Code
from phrasewright.text.edits import Edit
from phrasewright.text.messages.scanning import HIDDEN, Rule, View
from phrasewright.text.messages.selectors import Tree
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.template import Branch, Template, Written, cut

_ARGUMENT = re.compile(r"\{\d{1,3}\s*[,}]")
_QUOTED = re.compile(r"''|'[^']*+'?")
_LIMIT = r"[ ]? -? [\d.∞]{1,12} [\#<≤]"
_IN_CHOICE = r"(?<= \{ \d{1,3} , [ ]? choice , (?: [^{}] | \{ [^{}]{0,80} \} ){1,400} )"
_ONE_CHOICE = re.compile(r"\{\|{1,12}\}")  # the first character of each of its breaks
_MOVABLE = re.compile(r"(?:[^|#<≤']|''){1,600}")  # text that means the same inside a choice


class Java(Syntax):
    name = "java"
    sigils = ("{",)
    rules = (
        Rule(r"'' (?: (?<= \{ \d .{0,2000} ) | (?= .{0,2000} \{ \d ) )", "text", is_counted=False, shown="'"),
        Rule(r"' [{}] [^']{0,400} '", is_counted=False),
        Rule(rf"\{{ \d{{1,3}} , [ ]? choice , {_LIMIT} | \| {_LIMIT}", "break"),
        Rule(rf"\}} (?<= {_IN_CHOICE} \}} )", "break"),
    )

    def template(self, view: View, language: str) -> Template:
        """The text around a choice moves into its branches, so that each is a sentence."""
        codes = [] if self.reads_as_icu(view) or "choice" not in view.text else self.codes(view)
        breaks = [code for code in codes if code.kind == "break"]
        if not _is_movable_into(breaks, view.text):
            return super().template(view, language)
        before, after = (list(cut(span, codes)) for span in ((0, breaks[0].start), (breaks[-1].end, len(view.text))))
        template = Template()
        for opening, following in pairwise(breaks):
            branch = Branch([*before, *cut((opening.end, following.start), codes), *after])
            template.pieces += [Written(opening.written, (opening.start, opening.end)), branch]
        template.pieces.append(Written(breaks[-1].written))
        return template

    def signature(self, view: View, tree: Tree | None = None) -> Counter[tuple[str, str]]:
        """An odd apostrophe hides the arguments after it."""
        masked = _QUOTED.sub(lambda match: match[0] if match[0] == "''" else HIDDEN * len(match[0]), view.masked)
        return super().signature(replace(view, masked=masked) if _ARGUMENT.search(view.text) else view)

    def escaped(self, target: View, own: str, source: View, branch: Branch, is_strict: bool) -> Iterator[Edit]:
        if branch.is_in_selector:
            yield from super().escaped(target, own, source, branch, is_strict)
        elif _ARGUMENT.search(source.text):
            # A choice is formatted twice, so there no number of plain apostrophes is always right.
            apostrophe = "’" if "choice" in source.text else "''"
            yield from ((*match.span(), apostrophe) for match in re.finditer("'", target.masked))
            yield from ((*match.span(), f"'{match[0]}'") for match in re.finditer("[{}]+", own))


def _is_movable_into(breaks: list[Code], text: str) -> bool:
    is_one_choice = _ONE_CHOICE.fullmatch("".join(code.written[0] for code in breaks))
    return bool(is_one_choice and _MOVABLE.fullmatch(text[: breaks[0].start] + text[breaks[-1].end :]))
