"""Matches a phrase table against a sentence."""

from collections.abc import Iterator

from phrasewright.language.scripts import is_unspaced
from phrasewright.search.source import Option
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.casing import capitalized
from phrasewright.text.phrase_table import PhraseTable, Target, source_key

_FREE = (Kind.WORD, Kind.PUNCTUATION)
_FINAL_MARKS = frozenset(".,;:!?")
_MAY_OPEN = 10  # of a span's likeliest targets, which are also offered with a capital


class TableOptions:
    """A sentence may have thousands, so they are made when its search begins and not kept while it waits."""

    def __init__(self, atoms: list[Atom], table: PhraseTable) -> None:
        self._atoms, self._table = atoms, table
        marks = {atom.text for atom in atoms if atom.kind is Kind.PUNCTUATION}
        # A word follows without a space only after something like a bracket or a hyphen.
        self._may_glue, self._has_percent = bool(marks - _FINAL_MARKS), "%" in marks

    def covered(self) -> int:
        """Return the positions that some option translates."""
        known = 0
        for covers, key in self._spans():
            if covers & ~known and any(self._targets(key)):
                known |= covers
        return known

    def __iter__(self) -> Iterator[Option]:
        tokens_of = self._table.tokens
        for covers, key in self._spans():
            for rank, (text, trust, tokens) in enumerate(self._targets(key)):
                trust = trust if covers else 0.0
                yield Option(covers, tokens, f" {text}", "table", None, -1, trust)
                if rank < _MAY_OPEN and (opening := capitalized(text)) != text:
                    yield Option(covers, tokens_of(opening, True), f" {opening}", "table", True, -1, trust)
                if self._may_glue or not text[0].isalnum() or is_unspaced(text[0]):
                    yield Option(covers, tokens_of(text, False), text, "table", None, -1, trust)

    def _spans(self) -> Iterator[tuple[int, str]]:
        """Phrases never cross a tag or a forced word. Insertable words cover nothing."""
        yield 0, ""
        for start in range(len(self._atoms)):
            words = []
            for end, atom in enumerate(self._atoms[start : start + self._table.longest_source], start):
                if atom.kind not in _FREE:
                    break
                words.append(atom.text)
                yield (2 << end) - (1 << start), source_key(words)

    def _targets(self, key: str) -> Iterator[Target]:
        """In a format string, a percent sign would be a new placeholder."""
        return (target for target in self._table.targets(key) if self._has_percent or "%" not in target.text)
