"""What every message syntax has in common. A subclass states how its framework differs.

Any of them may hold ICU's plurals, since most frameworks have a plug-in for those.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

import regex

from phrasewright.language.table import rules_of
from phrasewright.text.codes import Code
from phrasewright.text.edits import Edit, Span
from phrasewright.text.messages.icu_parser import SELECTOR, IcuParser, without_code_spans
from phrasewright.text.messages.scanning import Rule, Scanner, View
from phrasewright.text.messages.selectors import (
    Count,
    Expansion,
    Forms,
    Selector,
    Tree,
    counted,
    flattened,
    target_forms,
)
from phrasewright.text.messages.template import Branch, Part, Template, Written, cut

_ICU_SIGNS = {False: regex.compile(r"[{}]+"), True: regex.compile(r"[{}#]+")}
_QUOTING_APOSTROPHE = regex.compile(r"'(?=['{}#<>|]|\Z)")
_ELISION = regex.compile(r"(?<=\p{L})'(?=\{)")


class Syntax:
    name: ClassVar[str]
    # Rules that cannot be mistaken for prose. Every syntax has them, since a file's syntax is only a guess.
    telltale: ClassVar[Sequence[Rule]] = ()
    rules: ClassVar[Sequence[Rule]] = ()  # those that need the syntax to be known
    evidence: ClassVar[str] = ""  # a pattern that a file's strings show it by
    escapes: ClassVar[Mapping[str, str]] = {}  # for characters that the model or a term writes
    sigils: ClassVar[tuple[str, ...]] = ()  # a translation may not gain a code that begins with one of these
    optional: ClassVar[tuple[str, ...]] = ()  # variables that the framework offers, and that a person may leave out
    counts: ClassVar[tuple[str, ...]] = ()  # the variables that print the number in a form between pipes
    is_interface: ClassVar[bool] = True  # its strings may have accelerators, and words in brackets
    shares_rules: ClassVar[bool] = True
    is_icu: ClassVar[bool] = False  # also where a message has no plural
    quotes: ClassVar[bool] = True  # in ICU's way, with apostrophes
    form_names: ClassVar[Mapping[str, str]] = {}  # keys of a plural that are other names for CLDR's forms
    form_key: ClassVar[str] = ""  # if plural forms have a key each: a pattern whose groups are the name and the form

    def __init__(self, shared: Sequence[Rule] = ()) -> None:
        self._scanner = Scanner([*self.rules, *(shared if self.shares_rules else self.telltale)])

    # Reading.

    def codes(self, view: View) -> list[Code]:
        return self._scanner.codes(view.text, view.masked)

    def tree(self, view: View) -> Tree:
        if not self.reads_as_icu(view):
            return list(cut((0, len(view.text)), self.codes(view)))
        return IcuParser(view.text, view.masked, self.quotes).parse(
            lambda masked: self.codes(replace(view, masked=masked))
        )

    def template(self, view: View, language: str) -> Template:
        template = Expansion(self, language).of(self.tree(view))
        if self.reads_as_icu(view):
            before, after = view.text.removesuffix(view.text.lstrip()), view.text[len(view.text.rstrip()) :]
            template.pieces = [Written(before), *template.pieces, Written(after * bool(view.text.strip()))]
        return template

    def reads_as_icu(self, view: View) -> bool:
        return (self.is_icu and view.masked.count("{") == view.masked.count("}")) or (
            "{" in view.masked and bool(SELECTOR.search(without_code_spans(view.masked)))
        )

    def signature(self, view: View, tree: Tree | None = None) -> Counter[tuple[str, str]]:
        """The kind and name of all that a translation must keep. Raises InputError if the message does not parse."""
        found: Counter[tuple[str, str]] = Counter()
        for part in flattened(self.tree(view) if tree is None else tree):
            if isinstance(part, Selector) and part.name:  # one with no argument chooses by its own language's grammar
                found["branch", f"{part.kind} of {part.name}"] += 1
                found.update(("branch", f"{key} of {part.name}") for key in part.branches if part.kind == "select")
                found.update(("form", key) for key in part.branches)
            elif isinstance(part, Code | Count) and (code := part.code if isinstance(part, Count) else part).name:
                found["variable" if code.kind in ("variable", "known") else "tag", code.name] += 1
        return found

    def misread_signs(self, text: View, source: View) -> Iterator[tuple[Span, str]]:
        """Yield each sign that the framework reads otherwise than its translator meant, with what to write for it."""
        yield from ()

    # Plurals and selects.

    def piped_forms(self, view: View, tree: Tree) -> list[Tree]:
        """Split a message into its forms, in a syntax that parts them with pipes."""
        return [tree]

    def forms_needed(self, view: View, in_source: int, language: str) -> int:
        """Return how many forms between pipes a translation needs at least."""
        return 1

    def forms_for_several_numbers(self, view: View, forms: int, language: str) -> list[int]:
        """Return which of a translation's forms between pipes must show the count."""
        return []

    def forms(self, selector: Selector, language: str) -> Forms:
        exact = {key: (branch, key[1:]) for key, branch in selector.branches.items() if key.startswith("=")}
        return target_forms(selector, language, exact)

    def around_branch(self, selector: Selector, key: str, depth: int) -> tuple[str, str]:
        return f" {key} {{", "}"

    def selector_end(self, selector: Selector, depth: int) -> str:
        return "}"

    def in_branch(self, part: Part | Count, numbers: dict[str, str], innermost: Selector | None, language: str) -> Part:
        if isinstance(part, Code) and part.shown == "#" and numbers and self.quotes:
            return replace(part, written=f"'{part.written}'")
        if not (isinstance(part, Count) and part.is_number_sign):
            return counted(part, numbers)
        # A number sign means the plural right around it, and may now be inside another argument.
        number, suffix = numbers.get(part.name, ""), part.code.written[1:]
        sign = "#" if innermost and innermost.name == part.name else f"{{{part.name}, number}}"
        form = (rules_of(language).ordinal(number) or f"#{suffix}") if suffix else "#"
        return replace(part.code, written=form.replace("#", sign), shown=form.replace("#", number))

    # Writing.

    def escaped(self, target: View, own: str, source: View, branch: Branch, is_strict: bool) -> Iterator[Edit]:
        """Keeps what the model or a term wrote from being syntax. `own` is the target with all else hidden.

        Unless it is strict, a character that the source has bare stays bare.
        """
        for match in regex.finditer(f"[{regex.escape(''.join(self.escapes))}]", own) if self.escapes else ():
            if is_strict or not self._is_bare_in(source, branch, match[0]):
                yield match.start(), match.end(), self.escapes[match[0]]
        if not (self.quotes and self.reads_as_icu(source)):
            if self.reads_as_icu(source):  # with no quoting, a sign can only be left out
                yield from ((match.start(), match.end(), "") for match in _ICU_SIGNS[branch.is_in_plural].finditer(own))
            # Right whether or not an ICU library reads it.
            yield from (
                (match.start(), match.end(), "’")
                for match in _ELISION.finditer(target.text)
                if own[match.start()] == "'"
            )
            return
        yield from (
            (match.start(), match.end(), f"'{match[0]}'") for match in _ICU_SIGNS[branch.is_in_plural].finditer(own)
        )
        for match in regex.finditer("'", target.masked):
            if self._doubles_apostrophes(source) or _QUOTING_APOSTROPHE.match(target.text, match.start()):
                yield match.start(), match.end(), "''"

    def _doubles_apostrophes(self, source: View) -> bool:
        return "''" in source.masked

    @staticmethod
    def _is_bare_in(source: View, branch: Branch, character: str) -> bool:
        return any(source.masked.find(character, *part) >= 0 for part in branch.parts if isinstance(part, tuple))

    def set_apart(self, text: str, placed: Sequence[tuple[int, int, Code]]) -> Iterator[Edit]:
        """Insertions, for a syntax whose codes only count beside certain characters."""
        yield from ()

    def parted(self, code: Code, following: str) -> str:
        """Return what to write for the character after a code, where that has merged with it."""
        return f" {following}"
