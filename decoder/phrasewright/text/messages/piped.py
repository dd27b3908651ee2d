"""Plural forms that are parted by pipes, as in vue-i18n, Laravel and Symfony."""

import re
from collections.abc import Sequence
from dataclasses import replace
from math import inf

from phrasewright.errors import InputError
from phrasewright.language.plurals import Sample
from phrasewright.text.codes import Code
from phrasewright.text.limits import MAX_BRANCHES
from phrasewright.text.messages.scanning import Rule, View
from phrasewright.text.messages.selectors import Tree
from phrasewright.text.messages.showing_count import showing_count
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.template import Branch, Part, Template, Written

_NUMBER = r"[ ]? (?: -? \d{1,9} (?: \.\d{1,9} )? | \* | [-+]?Inf ) [ ]?"
_RANGE = rf"(?: \{{ {_NUMBER} (?: , {_NUMBER} ){{0,20}} \}} | [\[\]] {_NUMBER} , {_NUMBER} [\[\]] )"
PIPE_RULES = [
    Rule(rf"\| \s{{0,8}}+ {_RANGE} | \A {_RANGE} (?= [^|]{{0,2000}}+ \| \s{{0,8}}+ {_RANGE} )", "break"),
    Rule(r"(?<! \| ) \| (?! \| )", "break"),
]
_USUAL_COUNTS = range(1000)


def numbers_in_range(written: str) -> set[int]:
    """Return the usual counts that a range such as `{0}`, `[2,*]` or `]1,Inf[` holds."""
    if not (found := re.fullmatch(rf"\|? \s* ({_RANGE})", written, re.VERBOSE)):
        return set()
    opening, closing, items = found[1][0], found[1][-1], found[1][1:-1].replace("*", "inf").split(",")
    bounds = [float(item) for item in items]
    if opening == "{" and "*" not in written:
        return {count for count in _USUAL_COUNTS if count in bounds}
    low, high = (-inf if bounds[0] == inf else bounds[0]), bounds[-1]
    left_out = [low] * (opening == "]") + [high] * (closing == "[")
    return {count for count in _USUAL_COUNTS if low <= count <= high and count not in left_out}


class Piped(Syntax):
    def plural_forms(self, language: str) -> Sequence[Sample]:
        raise NotImplementedError

    def samples(self, forms: int, language: str) -> Sequence[tuple[int, Sample]]:
        """For each form to write, which of the source's it comes from and the number that it is for."""
        if forms != 2:
            return [(index, Sample("", False)) for index in range(forms)]
        return [(int(not each.is_singular), each) for each in self.plural_forms(language)]

    def is_plural(self, view: View) -> bool:
        return " | " not in view.text or any(name in view.text for name in self.counts)

    def piped_forms(self, view: View, tree: Tree) -> list[Tree]:
        if "|" not in view.masked or not self.is_plural(view):
            return [tree]
        forms = [Tree()]
        for part in tree:
            if isinstance(part, Code) and part.kind == "break" and part.written.startswith("|"):
                forms.append([])
            else:
                forms[-1].append(part)
        return forms

    def forms_needed(self, view: View, in_source: int, language: str) -> int:
        # With ranges, a translator chooses the forms.
        return 1 if self._has_ranges(view) else len(self.plural_forms(language))

    def forms_for_several_numbers(self, view: View, forms: int, language: str) -> list[int]:
        if self._has_ranges(view):
            return [forms - 1] if "*" in view.masked or "Inf" in view.masked else []
        samples = self.plural_forms(language)
        return [index for index, sample in enumerate(samples[:forms]) if sample.needs_count or forms == 1]

    def _has_ranges(self, view: View) -> bool:
        return any(code.kind == "break" and code.written != "|" for code in self.codes(view))

    def template(self, view: View, language: str) -> Template:
        template = super().template(view, language)
        whole = template.pieces[0]
        if len(template.pieces) > 1 or not isinstance(whole, Branch) or not self.is_plural(view):
            return template
        forms, pipes = [list[Part]()], list[Code]()
        for part in whole.parts:
            if isinstance(part, Code) and part.kind == "break" and part.written.startswith("|"):
                forms.append([])
                pipes.append(part)
            else:
                forms[-1].append(part)
        if len(forms) == 1 or any(pipe.written != "|" for pipe in pipes):
            return template  # forms with ranges are the same in every language
        if len(forms) > MAX_BRANCHES:
            raise InputError(f"the message has too many forms; the limit is {MAX_BRANCHES}")
        samples = self.samples(len(forms), language)
        template = Template([], len(samples) != len(forms))
        for index, sample in samples:
            parts = forms[index]
            if sample.is_singular and sample.serves_zero:
                parts = showing_count(parts, forms[-1], view.masked, self._is_count)
                template.has_other_forms |= parts != forms[index]
            template.pieces += [Written("|")] * bool(template.pieces)
            template.pieces.append(Branch([self._counted(part, sample.number) for part in parts], True))
        return template

    def _is_count(self, part: Part) -> bool:
        return isinstance(part, Code) and part.written in self.counts

    def _counted(self, part: Part, number: str) -> Part:
        return replace(part, shown=number) if isinstance(part, Code) and part.written in self.counts else part
