"""Finds a syntax's codes in a message, by its rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from heapq import heappop, heappush

import regex

from phrasewright.text.atoms import Kind
from phrasewright.text.codes import Code, CodeKind
from phrasewright.text.edits import Span, edited
from phrasewright.text.read.markup import read_markup
from phrasewright.text.read.placeholders import PLACEHOLDERS
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Markup

HIDDEN = "\ufffc"

_REFERENCE = regex.compile(r"&#\w{1,10};")
_COUNTED_GROUPS = ("printf", "variable")


def hidden(text: str, spans: Iterable[Span]) -> str:
    return edited(text, [(start, end, HIDDEN * (end - start)) for start, end in spans])


@dataclass(frozen=True)
class View:
    """A message. Its tags, and what they protect, are no part of its syntax, so `masked` hides them."""

    text: str
    markup: Markup
    masked: str
    tags: Sequence[Span] = ()

    @classmethod
    def of(cls, text: str, markup: Markup, reading: Reading = USUAL, protected: Sequence[Span] = ()) -> "View":
        tags, text_left = [], hidden(text, protected)
        if "<" in text or "[" in text or "&lt;" in text:
            tags = [
                (atom.start, atom.end) for atom in read_markup(text_left, markup, reading) if atom.kind is not Kind.TEXT
            ]
        masked = hidden(text_left, tags)
        return cls(text, markup, _REFERENCE.sub(lambda match: HIDDEN * len(match[0]), masked), tags)


@dataclass(frozen=True)
class Rule:
    """`pattern` is verbose, and has no named groups."""

    pattern: str
    kind: CodeKind = "variable"
    pair: str | Callable[[str], str] = ""  # halves pair up where this is equal; by default, by their own text
    alone: CodeKind | None = None  # what a half with no partner is; by default, text
    is_weak: bool = False  # two such halves are only text
    may_close: bool = False  # an opening half that closes a pair where one is open
    is_counted: bool = True
    shown: str = ""

    def key(self, written: str) -> str:
        return self.pair(written) if callable(self.pair) else self.pair or written


class Scanner:
    """Of two rules that match at one place, the earlier applies. The reader's own placeholders come last."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: list[Rule | None] = [*rules, None]

    @cached_property
    def _patterns(self) -> list["regex.Pattern[str]"]:
        return [_compiled(rule.pattern if rule else PLACEHOLDERS) for rule in self._rules]

    def _matches(self, text: str) -> Iterator[tuple[Rule | None, "regex.Match[str]"]]:
        """Yield what one pattern of all the rules would find. That would try each rule at each place, and be slow."""
        firsts = enumerate([pattern.search(text) for pattern in self._patterns])
        upcoming = sorted((match.start(), rank, match) for rank, match in firsts if match)
        position = 0
        while upcoming:
            start, rank, match = heappop(upcoming)
            if start >= position:
                yield self._rules[rank], match
                position = max(match.end(), start + 1)
            if position <= len(text) and (following := self._patterns[rank].search(text, position)):
                heappush(upcoming, (following.start(), rank, following))

    def codes(self, text: str, masked: str) -> list[Code]:
        codes: list[Code] = []
        unclosed: dict[str, list[tuple[Code, Rule]]] = defaultdict(list)
        alone: list[tuple[Code, Rule]] = []
        for rule, match in self._matches(masked):
            written = text[match.start() : match.end()]
            if rule is None:
                codes.append(
                    Code(match.start(), match.end(), "known", written, written * (match.lastgroup in _COUNTED_GROUPS))
                )
                continue
            code = Code(match.start(), match.end(), rule.kind, written, written * rule.is_counted, rule.shown)
            if rule.kind not in ("open", "close"):
                codes.append(code)
                continue
            waiting = unclosed[rule.key(written)]
            if waiting and (rule.kind == "close" or rule.may_close):
                opening, its_rule = waiting.pop()
                if not (rule.is_weak and its_rule.is_weak):
                    codes += [replace(opening, partner=code.start), replace(code, kind="close", partner=opening.start)]
            else:
                (waiting if rule.kind == "open" else alone).append((code, rule))
        alone += [half for waiting in unclosed.values() for half in waiting]
        codes += [replace(code, kind=rule.alone) for code, rule in alone if rule.alone]
        return sorted(codes, key=lambda code: code.start)


@cache  # most rules belong to every syntax
def _compiled(pattern: str) -> "regex.Pattern[str]":
    return regex.compile(pattern, regex.VERBOSE | regex.VERSION1)
