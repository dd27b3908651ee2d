"""Faults that show only in a finished translation, and that a different encoder input mends."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from phrasewright.search.beam import Result
from phrasewright.search.rules import Item
from phrasewright.text.atoms import Atom, Kind

_UNEXPECTED_TERM = -3.0  # the score of its option
_DIGITS = re.compile(r"\d+")
_SHORT_TERM = 4  # it may be inside another word by chance
_ECHOED_SHARE = 0.75
_HOPELESS_PER_POSITION = -2.0


@dataclass(frozen=True)
class Retelling:
    # The encoder first sees a term's source, which gives the best translations. But around a target that the model
    # never expected, articles agree with the word that it had in mind; so it is then shown that target.
    shown_as_target: frozenset[Atom] = frozenset()
    # The model copied the sentence instead of translating it.
    echoed: bool = False
    # It lost a bracket or a number, or changed a number's value.
    forced: frozenset[Atom] = frozenset()

    def better(self, first: Result, second: Result, positions: int) -> Result:
        """The second, unless the model found it hopeless: some text is right as it stands."""
        is_hopeless = second.finished_by_rule or second.score < first.score + _HOPELESS_PER_POSITION * positions
        return first if is_hopeless and not self.forced else second


def retell(symbols: Sequence[Atom], respelled: dict[Atom, str], derivation: Sequence[Item]) -> Retelling | None:
    unexpected, written = set[Atom](), set[str]()
    for item in derivation:
        option = item.option
        if option and option.origin == "forced" and item.previous:
            atom = symbols[option.covers.bit_length() - 1]
            hides_plural = atom.inflection and atom.targets == atom.base_targets
            may_be_shown = atom.link == "term" and len(atom.targets) == 1 and not hides_plural
            if may_be_shown and item.score - item.previous.score < _UNEXPECTED_TERM:
                unexpected.add(atom)
        elif option:
            written.add(option.text.strip().lower())
    text = "".join(item.option.text for item in derivation if item.option)
    forced = _lost_numbers(symbols, text) | _lost_brackets(symbols, derivation)
    if unexpected or forced:
        return Retelling(shown_as_target=frozenset(unexpected), forced=forced)
    words = [respelled.get(atom, atom.text) for atom in symbols if atom.kind is Kind.WORD and atom.text.isalpha()]
    may_be_name = not any(word.islower() for word in words[1:])
    echoed = not may_be_name and sum(word.lower() in written for word in words) >= _ECHOED_SHARE * len(words)
    return Retelling(echoed=True) if echoed else None


def _lost_brackets(symbols: Sequence[Atom], derivation: Sequence[Item]) -> frozenset[Atom]:
    """Only around a placeholder. A translation may well work other words in brackets into its sentence."""
    held = {atom for before, atom in pairwise(symbols) if before.text == "(" and atom.link == "placeholder"}
    if not held:
        return frozenset()
    opened, closed, has_left = 0, 0, False
    for option in (item.option for item in derivation if item.option):
        has_left |= option.origin == "forced" and opened <= closed and symbols[option.covers.bit_length() - 1] in held
        opened, closed = opened + option.text.count("("), closed + option.text.count(")")
    brackets = [atom for atom in symbols if atom.text in ("(", ")") and atom.kind is Kind.PUNCTUATION]
    return frozenset(brackets if has_left or opened + closed < len(brackets) else ())


def _lost_numbers(symbols: Sequence[Atom], written: str) -> frozenset[Atom]:
    """A 1 may become an article."""
    numbers = [atom for atom in symbols if atom.kind is Kind.WORD and atom.text.isdecimal()]
    if not numbers:
        return frozenset()
    own = Counter(int(digits[:9]) for atom in symbols for digits in _DIGITS.findall(atom.shown or atom.text))
    lost = own - Counter(int(digits[:9]) for digits in _DIGITS.findall(written))
    return frozenset(numbers if any(lost[int(atom.text[:9])] and atom.text != "1" for atom in numbers) else ())


def forbidden_uses(derivation: Sequence[Item], forbidden: Sequence[str]) -> dict[str, list[int]]:
    """Each forbidden term that the model wrote by itself, with its tokens. An ending or a compound does not hide it."""
    uses = {}
    for term in forbidden:
        pattern = re.escape(term) if len(term) > _SHORT_TERM else rf"\b{re.escape(term)}(?:e?[ns])?\b"
        if tokens := tokens_of_match(derivation, f"(?i){pattern}"):
            uses[term] = tokens
    return uses


def tokens_of_match(derivation: Sequence[Item], pattern: str) -> list[int]:
    """Of the first match in what the model wrote by itself."""
    options = [item.option for item in derivation if item.option and item.option.text]
    texts = [option.text if option.origin != "forced" else "\0" for option in options]
    if not (found := re.search(pattern, "".join(texts))):
        return []
    ends = list(accumulate(map(len, texts)))
    touched = options[bisect_right(ends, found.start()) : bisect_left(ends, found.end()) + 1]
    return [token for option in touched for token in option.tokens]
