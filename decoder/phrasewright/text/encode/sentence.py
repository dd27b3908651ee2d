"""One sentence of a segment: its atoms, and the form in which the search gets them."""

from collections.abc import Sequence

from phrasewright.language.address import unwanted_pronouns
from phrasewright.language.table import rules_of
from phrasewright.search.beam import Beam, Result
from phrasewright.search.planning import Choice
from phrasewright.search.settings import Settings
from phrasewright.search.source import Source
from phrasewright.text.atoms import WORDS, Atom, Kind
from phrasewright.text.casing import in_sentence_case, is_all_caps
from phrasewright.text.direction import Direction
from phrasewright.text.encode.retelling import Retelling, forbidden_uses, retell, tokens_of_match
from phrasewright.text.encode.source_builder import SourceBuilder

_SEEN_BY_SEARCH = (*WORDS, Kind.PUNCTUATION, Kind.OPEN, Kind.CLOSE)
_LONGEST_EXAMPLE = 48
_MOST_BANS = 5  # searches that avoid a forbidden term or the other form of address


class Sentence:
    def __init__(
        self, atoms: list[Atom], direction: Direction, is_rigid: bool = False, forbidden: Sequence[str] = ()
    ) -> None:
        self.symbols: list[Atom] = []  # by source position
        self.gaps: list[list[Atom]] = []  # the spaces and marks before each position
        gap: list[Atom] = []
        for atom in atoms:
            if atom.kind in _SEEN_BY_SEARCH:
                self.symbols.append(atom)
                self.gaps.append(gap)
                gap = []
            else:
                gap.append(atom)
        self.all_caps = is_all_caps(atoms, direction.source)
        self.keeps_tag_order = is_rigid or any(
            atom.is_half or (atom.positional and atom.kind is Kind.MARK) for atom in atoms
        )
        self.direction = direction
        may_respell = self.all_caps or rules_of(direction.source_language).has_title_case
        self.respelled = in_sentence_case(self.symbols, direction.source, self.all_caps) if may_respell else {}
        self._retelling: Retelling | None = None
        self._example: list[int] = []
        self._forbidden, self._banned = forbidden, frozenset[int]()
        self._bans = 0
        self.source = self._build_source(Retelling())
        self._needs_care = False
        self.choice: Choice = None
        self.result: Result | None = None

    def forced_atom(self, covers: int) -> Atom:
        """The forced word among a phrase's positions; a compound has others too."""
        return self.symbols[(covers & self.source.forced or covers).bit_length() - 1]

    def follow(self, example: Sequence[int]) -> None:
        """Show the encoder the tokens of a similar sentence's translation."""
        if len(example) <= _LONGEST_EXAMPLE:
            self._example = [*example, self.direction.controls["example"]]
            self.source = self._build_source(Retelling())

    def forbidden_words(self) -> list[str]:
        return list(forbidden_uses(self.result.derivation, self._forbidden)) if self.result else []

    def take(self, result: Result) -> bool:
        """Take the search's result. False asks for another search, on a new `beam`."""
        if result.finished_by_rule and not self._needs_care:
            self._needs_care = True
            return False
        uses = [*forbidden_uses(result.derivation, self._forbidden).values(), *self._wrong_address(result)]
        if uses and self._bans < _MOST_BANS:
            pieces = self.direction.vocabulary.pieces
            self._banned |= {max(tokens, key=lambda token: len(pieces[token])) for tokens in uses}
            self.source = self._build_source(self._retelling or Retelling())
            self._bans += 1
            return False
        if self.result and self._retelling:
            # Both sources number their positions alike, so either result can be read against this one.
            self.result = self._retelling.better(self.result, result, len(self.symbols))
            return True
        self.result = result
        if self.direction.table_only:
            return True
        self._retelling = retell(self.symbols, self.respelled, result.derivation)
        if self._retelling:
            self.source = self._build_source(self._retelling)
        return self._retelling is None

    def beam(self, settings: Settings) -> Beam:
        settings = settings.second_try() if self._needs_care else settings
        return Beam(self.source, self.direction.vocabulary, settings, choice=self.choice)

    def _wrong_address(self, result: Result) -> list[list[int]]:
        direction = self.direction
        if "informal" not in direction.controls:
            return []
        source = " ".join(atom.text for atom in self.symbols)
        pattern = unwanted_pronouns(source, direction.formality, direction.target_language)
        return [tokens] if pattern and (tokens := tokens_of_match(result.derivation, pattern)) else []

    def _build_source(self, retelling: Retelling) -> Source:
        builder = SourceBuilder(self.symbols, self.direction, self.respelled, retelling)
        self.shown = builder.shown_for_fixed()
        return builder.build(self.gaps, self.keeps_tag_order, self._example, set(self._banned))
