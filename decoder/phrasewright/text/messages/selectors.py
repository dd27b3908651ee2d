"""Plurals and selects inside a message. The text around one moves into its branches, so that each is a sentence.

`You have {n, plural, one {# file} other {# files}}.` becomes
`{n, plural, one {Sie haben # Datei.} other {Sie haben # Dateien.}}`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from phrasewright.errors import InputError
from phrasewright.language.plurals import categories
from phrasewright.text.codes import Code
from phrasewright.text.edits import Span
from phrasewright.text.limits import MAX_BRANCHES, MAX_CHARACTERS, MAX_ICU_DEPTH
from phrasewright.text.messages.showing_count import showing_count
from phrasewright.text.messages.template import Branch, Part, Template, Written

_ZERO = ("=0", "0", "zero")


@dataclass(frozen=True)
class Count:
    """A place where the number that a plural depends on is printed."""

    code: Code
    name: str
    is_number_sign: bool = False
    has_offset: bool = False


@dataclass(frozen=True)
class Selector:
    opening: Written  # up to the first key
    name: str
    kind: str  # plural, selectordinal or select
    branches: dict[str, "Tree"]
    key_spans: dict[str, Span]
    default: str = "other"
    indentation: str = ""  # of its last line, in a syntax that has lines
    text: str = ""  # the whole message, which the spans in its branches are of


Tree = list[Part | Count | Selector]
Forms = dict[str, tuple[Tree, str]]  # by key: a branch, and the number that the model is shown in it


class Dialect(Protocol):
    def forms(self, selector: Selector, language: str) -> Forms: ...

    def around_branch(self, selector: Selector, key: str, depth: int) -> tuple[str, str]: ...

    def selector_end(self, selector: Selector, depth: int) -> str: ...

    def in_branch(
        self, part: Part | Count, numbers: dict[str, str], innermost: Selector | None, language: str
    ) -> Part: ...


def target_forms(selector: Selector, language: str, exact: Forms) -> Forms:
    """Return the `exact` forms, and one for each of the language's categories.

    Only a form for 1 alone is from the singular.
    """
    branches = selector.branches
    if selector.kind == "select":
        return {key: (branch, "") for key, branch in branches.items()}
    other = branches.get("other", branches.get(selector.default, [*branches.values()][-1]))
    forms = dict(exact)
    for name, sample in categories(language, selector.kind == "selectordinal").items():
        branch = branches.get("one", other) if sample.is_singular else other
        if sample.is_singular and sample.serves_zero and selector.kind == "plural" and exact.keys().isdisjoint(_ZERO):
            branch = with_count(selector, branch, other)
        forms.setdefault(name, (branch, sample.number))
    return forms


def with_count(selector: Selector, singular: Tree, plural: Tree) -> Tree:
    return showing_count(
        singular, plural, selector.text, lambda part: isinstance(part, Count) and part.name == selector.name
    )


class Expansion:
    def __init__(self, dialect: Dialect, language: str) -> None:
        self._dialect, self._language = dialect, language
        self._template, self._branches, self._size = Template(), 0, 0

    def of(self, tree: Tree) -> Template:
        self._template.pieces += self._expand(tree, {}, ())
        return self._template

    def _expand(self, tree: Tree, numbers: dict[str, str], path: tuple[Selector, ...]) -> Iterator[Written | Branch]:
        index, selector = next(((i, part) for i, part in enumerate(tree) if isinstance(part, Selector)), (0, None))
        if selector is None:
            yield self._branch([part for part in tree if not isinstance(part, Selector)], numbers, path)
            return
        if len(path) >= MAX_ICU_DEPTH:
            raise InputError(f"the message has too many plural and select arguments; the limit is {MAX_ICU_DEPTH}")
        before, after = tree[:index], tree[index + 1 :]
        # Nothing but its own number sign prints a number less its offset, so that cannot move into another argument.
        is_apart = any(isinstance(part, Count) and part.has_offset for part in (*before, *after))
        yield from self._expand(before, numbers, path) if is_apart else ()
        yield selector.opening
        forms = self._dialect.forms(selector, self._language)
        self._template.has_other_forms |= forms.keys() != selector.branches.keys()
        for key, (branch, number) in forms.items():
            self._template.has_other_forms |= branch != selector.branches.get(key)
            opening, closing = self._dialect.around_branch(selector, key, len(path))
            yield Written(opening, selector.key_spans.get(key))
            whole = branch if is_apart else [*before, *branch, *after]
            yield from self._expand(whole, numbers | ({selector.name: number} if number else {}), (*path, selector))
            yield Written(closing)
        yield Written(self._dialect.selector_end(selector, len(path)))
        yield from self._expand(after, numbers, path) if is_apart else ()

    def _branch(self, tree: Sequence[Part | Count], numbers: dict[str, str], path: tuple[Selector, ...]) -> Branch:
        parts = [self._dialect.in_branch(part, numbers, path[-1] if path else None, self._language) for part in tree]
        self._branches += 1
        self._size += sum(1 if isinstance(part, Code) else part[1] - part[0] for part in parts)
        if self._branches > MAX_BRANCHES or self._size > MAX_CHARACTERS:
            limits = f"{MAX_BRANCHES} branches, and {MAX_CHARACTERS:,} characters in them"
            raise InputError(f"the message is too large once each branch is a sentence; the limit is {limits}")
        return Branch(parts, bool(path), bool(numbers))


def counted(part: Part | Count, numbers: dict[str, str]) -> Part:
    return replace(part.code, shown=numbers.get(part.name, "")) if isinstance(part, Count) else part


def flattened(tree: Tree) -> Iterator[Part | Count | Selector]:
    for part in tree:
        yield part
        for branch in part.branches.values() if isinstance(part, Selector) else ():
            yield from flattened(branch)
