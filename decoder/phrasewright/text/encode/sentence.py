"""One sentence of a segment: its atoms, and the form in which the search gets them."""

from collections.abc import Sequence

from phrasewright.language.table import rules_of
from phrasewright.search.guide import Guide
from phrasewright.search.leaning import Favourite
from phrasewright.search.planning import Choice
from phrasewright.search.result import Result
from phrasewright.search.source import Source
from phrasewright.text.atoms import WORDS, Atom, Kind
from phrasewright.text.casing import in_sentence_case, is_all_caps
from phrasewright.text.direction import Direction
from phrasewright.text.encode.forbidden import forbidden_uses
from phrasewright.text.encode.remedy import Remedy
from phrasewright.text.encode.source_builder import SourceBuilder
from phrasewright.text.hints import favourites
from phrasewright_client.segments import Hint

_SEEN_BY_SEARCH = (*WORDS, Kind.PUNCTUATION, Kind.OPEN, Kind.CLOSE)
_LONGEST_EXAMPLE = 48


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
        if direction.source_language == "en":
            self.respelled |= _plainer_words(self.symbols)
        self._example: list[int] = []
        self._favourites: Sequence[Favourite] = ()
        self.forbidden = forbidden
        self.remedy = Remedy()
        self.source = self._build_source()
        self.choice: Choice = None
        self.guide: Guide | None = None
        self.result: Result | None = None

    def forced_atom(self, covers: int) -> Atom:
        """The forced word among a phrase's positions; a compound has others too."""
        return self.symbols[(covers & self.source.forced or covers).bit_length() - 1]

    def follow(self, example: Sequence[int]) -> None:
        """Show the encoder the tokens of a similar sentence's translation."""
        if len(example) <= _LONGEST_EXAMPLE:
            self._example = [*example, self.direction.controls["example"]]
            self.source = self._build_source()

    def lean_towards(self, hints: Sequence[Hint]) -> None:
        self._favourites = favourites(hints, self.symbols, self.direction)
        self.source.favourites = self._favourites

    def apply(self, remedy: Remedy) -> None:
        self.remedy |= remedy
        self.source = self._build_source()

    def forbidden_words(self) -> list[str]:
        return list(forbidden_uses(self.result.derivation, self.forbidden)) if self.result else []

    def _build_source(self) -> Source:
        builder = SourceBuilder(self.symbols, self.direction, self.respelled, self.remedy)
        self.shown = builder.shown_for_fixed()
        source = builder.build(self.gaps, self.keeps_tag_order, self._example)
        source.favourites = self._favourites
        return source


def _plainer_words(symbols: Sequence[Atom]) -> dict[Atom, str]:
    """After an amount alone, as in "%d left" or "Upload (%s left)", a model takes "left" for a direction or a verb."""
    words = [atom for atom in symbols if atom.kind in WORDS]
    if len(words) == 2 and words[1].text == "left" and (words[0].text.isdecimal() or words[0].stand_in == "number"):
        return {words[1]: "remain"}
    found = {}
    for opening, amount, word, closing in zip(symbols, symbols[1:], symbols[2:], symbols[3:], strict=False):
        is_amount = amount.text.isdecimal() or amount.stand_in != "itself"
        if is_amount and (opening.text, word.text, closing.text) == ("(", "left", ")"):
            found[word] = "remaining"
    return found
