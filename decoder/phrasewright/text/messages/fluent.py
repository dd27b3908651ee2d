"""A pattern of Mozilla's Fluent, as it stands after the equals sign.

What is in braces is code, apart from selectors.
"""

import re
from collections.abc import Iterator

from fluent.syntax import ast, parse

from phrasewright.errors import InputError
from phrasewright.language.plurals import CATEGORIES
from phrasewright.text.codes import Code
from phrasewright.text.edits import Edit, Span
from phrasewright.text.messages.scanning import View
from phrasewright.text.messages.selectors import Count, Forms, Selector, Tree, target_forms
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.template import Branch, Written

_HEAD = "m = "
_VARIABLE = re.compile(r"\$[\w-]+")


def parse_fluent(text: str) -> ast.Resource:
    try:
        return parse(text)
    except RecursionError as error:
        raise InputError("line 1: the placeables nest too deeply") from error


def span_of(node: ast.SyntaxNode) -> Span:
    assert node.span
    return node.span.start, node.span.end


class Fluent(Syntax):
    name = "fluent"
    sigils = ("{",)
    shares_rules = False
    quotes = False

    def tree(self, view: View) -> Tree:
        if not view.text.strip():
            return [(0, len(view.text))] if view.text else []
        entries = parse_fluent(_HEAD + view.text).body
        if (
            len(entries) != 1
            or not isinstance(entries[0], ast.Message)
            or not entries[0].value
            or entries[0].attributes
        ):
            causes = [note.message for entry in entries if isinstance(entry, ast.Junk) for note in entry.annotations]
            raise InputError(f"broken Fluent pattern: {causes[0] if causes else 'a line is not indented'}")
        return self._pattern(view.text, entries[0].value, (0, len(view.text)))

    def reads_as_icu(self, view: View) -> bool:
        return False

    def _pattern(self, text: str, pattern: ast.Pattern, span: Span) -> Tree:
        tree, position = Tree(), span[0]
        for element in pattern.elements:
            if isinstance(element, ast.Placeable):
                start, end = _within(element)
                tree += [(position, start)] * (position < start)
                tree.append(self._placeable(text, element))
                position = end
        return tree + [(position, span[1])] * (position < span[1])

    def _placeable(self, text: str, placeable: ast.Placeable) -> Count | Selector:
        (start, end), expression = _within(placeable), placeable.expression
        if not isinstance(expression, ast.SelectExpression):
            written = text[start:end]
            named = _VARIABLE.search(written) or re.search(r"(?<![\"\w])-?[A-Za-z][\w.-]*", written)
            name = "" if isinstance(expression, ast.Literal) or not named else named[0]
            return Count(Code(start, end, "variable", written, name and f"{{{name}}}"), name)
        arrow = text.index("->", _within(expression.selector)[1]) + 2
        variants = {text[slice(*_within(variant.key))]: variant for variant in expression.variants}
        named = _VARIABLE.search(text, start, arrow)
        starred = next(key for key, variant in variants.items() if variant.default)
        default = "other" if "other" in variants else starred
        has_plural_keys = all(key in CATEGORIES or key.lstrip("-").isdigit() for key in variants)
        is_plural = named and has_plural_keys and default in CATEGORIES
        kind = ("selectordinal" if "ordinal" in text[start:arrow] else "plural") if is_plural else "select"
        selector = Selector(
            Written(text[start:arrow], (start, arrow)),
            named[0] if named else "",
            kind,
            {},
            {},
            default if is_plural else starred,
            " " * max(end - 2 - text.rfind("\n", 0, end), 1),
            text,
        )
        for key, variant in variants.items():
            first, last = _within(variant.value)
            inner = text[first:last]
            span = first + len(inner) - len(inner.lstrip()), first + len(inner.rstrip())
            selector.branches[key], selector.key_spans[key] = (
                self._pattern(text, variant.value, span),
                _within(variant.key),
            )
        return selector

    def forms(self, selector: Selector, language: str) -> Forms:
        exact = {key: (branch, key) for key, branch in selector.branches.items() if key not in CATEGORIES}
        return target_forms(selector, language, exact)

    def around_branch(self, selector: Selector, key: str, depth: int) -> tuple[str, str]:
        default = selector.default if selector.kind == "select" else "other"
        return f"\n{selector.indentation}   {'*' if key == default else ' '}[{key}] ", ""

    def selector_end(self, selector: Selector, depth: int) -> str:
        return f"\n{selector.indentation}}}"

    def escaped(self, target: View, own: str, source: View, branch: Branch, is_strict: bool) -> Iterator[Edit]:
        """At a line's start, three more characters are syntax."""
        signs = [*re.finditer("[{}]", own), *re.finditer(r"\n *+[\[*.]", target.masked)]
        yield from ((sign.end() - 1, sign.end(), f'{{"{sign[0][-1]}"}}') for sign in signs)


def _within(node: ast.SyntaxNode) -> Span:
    start, end = span_of(node)
    return start - len(_HEAD), end - len(_HEAD)
