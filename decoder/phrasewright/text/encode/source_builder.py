"""Turns a sentence's atoms into what the search needs: the encoder's input, and forced options."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from phrasewright.language.scripts import is_unspaced
from phrasewright.language.table import rules_of
from phrasewright.search.source import Option, Source, Symbol
from phrasewright.text.atoms import WORDS, Atom, Kind
from phrasewright.text.casing import capitalized, opens_in_capitals
from phrasewright.text.direction import Direction
from phrasewright.text.encode.remedy import Remedy
from phrasewright.text.encode.table_options import TableOptions
from phrasewright.text.terms.inflection import TargetForms

# Words that models copy well, and that take no inflection.
_STAND_INS = {
    "name": ["ABC", "IBM", "NBC", "CBS", "HTC", "AMD", "X", "Y"],
    "number": ["37", "42", "58", "64", "73", "86", "29", "47"],
}
_LONGEST_SHOWN = {"term": 80}
_LONGEST_SHOWN_OTHERWISE = 24
_POSITIONAL_CHAIN, _TAG_CHAIN, _TWIN_CHAIN = 1, 2, 4


class SourceBuilder:
    def __init__(self, atoms: list[Atom], direction: Direction, respelled: dict[Atom, str], remedy: Remedy) -> None:
        self._remedy = remedy
        self._atoms, self._direction = atoms, direction
        self._first_word = next(atom for atom in atoms if atom.kind in WORDS)
        self._banned: set[int] = set()
        self._stand_ins: dict[str, Iterator[str]] = {}
        self._forced: dict[int, list[Option]] = {}
        self._forms: dict[int, TargetForms] = {}
        self._shown = [
            self._force(position, atom)
            if atom.kind is Kind.FIXED or atom in remedy.forced
            else respelled.get(atom, atom.text.replace("…", "..."))
            for position, atom in enumerate(atoms)
        ]

    def shown_for_fixed(self) -> dict[Atom, str]:
        return {atom: shown for atom, shown in zip(self._atoms, self._shown, strict=True) if atom.kind is Kind.FIXED}

    def build(self, gaps: list[list[Atom]], keeps_tag_order: bool, example: Sequence[int]) -> Source:
        ids = [*example, *self._direction.prefix]
        self._banned |= self._remedy.banned
        tokens: dict[int, range] = {}
        for spaced, positions in self._chunks(gaps):
            self._encode(spaced, positions, ids, tokens)
        if self._remedy.discourages_echo:
            self._discourage_echo(ids, tokens)
        table = TableOptions(self._atoms, self._direction.table) if self._direction.table else None
        if table and self._direction.table_only:
            self._copy_unknown_words(table.covered())
        symbols, twins = [], self._twins()
        for position, atom in enumerate(self._atoms):
            is_ordered = keeps_tag_order and (atom.kind is Kind.OPEN or position in self._forced)
            chains = _POSITIONAL_CHAIN * atom.positional | _TAG_CHAIN * is_ordered | _TWIN_CHAIN * (position in twins)
            if position in tokens:
                forced, forms = self._forced.get(position, ()), self._forms.get(position)
                symbols.append(Symbol("word", atom.text, tokens[position], forced, chains, forms))
            else:
                symbols.append(Symbol("open" if atom.kind is Kind.OPEN else "close", chains=chains))
        # In a format string, a percent sign of the model's own would be a new placeholder.
        free_text = "".join(atom.text for atom in self._atoms if atom.kind is Kind.PUNCTUATION)
        if "%" not in free_text and any(atom.link == "placeholder" and "%" in atom.text for atom in self._atoms):
            self._banned |= self._direction.vocabulary.percent_signs
        return Source(
            [*ids, self._direction.vocabulary.end_id], symbols, table or (), frozenset(self._banned), len(example)
        )

    def _twins(self) -> set[int]:
        """Placeholders that look alike to the model. Only their order tells them apart."""
        by_shown: dict[str, list[int]] = defaultdict(list)
        for position in self._forced:
            if self._atoms[position].stand_in != "itself":
                by_shown[self._shown[position]].append(position)
        return {position for alike in by_shown.values() if len(alike) > 1 for position in alike}

    def _after(self, spaced: bool, text: str) -> str:
        """In a language without spaces, a term's own score is too weak to decide on one, so its script does."""
        return f" {text}" if spaced and not (self._direction.target.is_unspaced and is_unspaced(text[:1])) else text

    def _copy_unknown_words(self, known: int) -> None:
        """A word that the table lacks is forced to be itself, so that it cannot be omitted."""
        for position, atom in enumerate(self._atoms):
            if atom.kind in (Kind.WORD, Kind.PUNCTUATION) and not known >> position & 1:
                copies = [
                    Option(
                        1 << position,
                        self._direction.target.encode(seen, spaced),
                        self._after(spaced, atom.text),
                        "forced",
                    )
                    for seen in [self._direction.fold(atom.text) or "?"]
                    for spaced in (True, False)
                ]
                self._forced[position] = copies

    def _discourage_echo(self, ids: list[int], tokens: dict[int, range]) -> None:
        """Make a label look like a sentence, and bar the model from starting its lower-case words."""
        last = max(tokens)
        if self._atoms[last].kind is not Kind.PUNCTUATION:
            ids += self._direction.source.encode(".", False)
        for position in tokens:
            word = self._shown[position]
            if self._atoms[position].kind is Kind.WORD and word.islower() and len(word) > 2:
                spelled = self._direction.target.encode(word)
                self._banned.update(spelled if len(spelled) == 1 else ())

    def _chunks(self, gaps: list[list[Atom]]) -> list[tuple[bool, list[int]]]:
        """Runs of positions to tokenize together, and whether a space comes first. A forced word stands alone."""
        chunks: list[tuple[bool, list[int]]] = []
        spaced, previous = True, None
        for position, atom in enumerate(self._atoms):
            spaced = spaced or any(inner.text.isspace() for inner in gaps[position])
            if atom.kind in (Kind.OPEN, Kind.CLOSE):
                continue
            if previous and previous.kind in WORDS and atom.kind in WORDS:
                spaced = spaced or not (is_unspaced(previous.text[-1:]) or is_unspaced(atom.text[:1]))
            if spaced or Kind.FIXED in (previous and previous.kind, atom.kind):
                chunks.append((spaced, []))
            chunks[-1][1].append(position)
            spaced, previous = False, atom
        return chunks

    def _encode(self, spaced: bool, positions: list[int], ids: list[int], tokens: dict[int, range]) -> None:
        subwords, first = self._direction.source, len(ids)
        chunk = subwords.encode("".join([self._shown[position] for position in positions]), spaced)
        ids += chunk
        if len(positions) == 1:
            tokens[positions[0]] = range(first, len(ids))
            return
        token_ends = list(itertools.accumulate(len(subwords.pieces[token]) for token in chunk))
        start = 0
        for position in positions:
            end = (start or spaced) + len(self._shown[position])
            low = sum(token_end <= start for token_end in token_ends[:-1])
            high = sum(token_end < end for token_end in token_ends[:-1]) + 1
            tokens[position] = range(first + low, first + high)
            start = end

    def _unused(self, words: list[str]) -> Iterator[str]:
        """Stand-ins that the sentence itself has no use for. Beyond their number they repeat, which is harmless."""
        encode = self._direction.target.encode
        return itertools.cycle([word for word in words if encode(word)[-1] not in self._own_tokens] or words)

    def _stand_in(self, atom: Atom) -> str:
        """The model may not write it by itself."""
        is_number = atom.stand_in == "number" or atom.text.isdigit()
        kind, encode = "number" if is_number else "name", self._direction.target.encode
        if kind not in self._stand_ins:
            self._stand_ins[kind] = self._unused(_STAND_INS[kind])
        word = self._direction.fold(atom.shown) or next(self._stand_ins[kind])
        self._banned |= {ids[0] for ids in (encode(word), encode(word, False)) if len(ids) == 1} - self._own_tokens
        return word

    @cached_property
    def _own_tokens(self) -> set[int]:
        texts = (atom.text for atom in self._atoms if atom.kind in WORDS and atom.stand_in == "itself")
        return {token for text in texts for token in self._direction.target.encode(text)}

    def _force(self, position: int, atom: Atom) -> str:
        """Record a FIXED atom's options, and return what the encoder is shown in its place."""
        spellings: list[tuple[str, bool | None]] = []
        may_open = atom.link == "term" and opens_in_capitals(self._first_word)
        for target in atom.targets or [atom.text]:
            opening = capitalized(target, rules_of(self._direction.target_language)) if may_open else target
            spellings += [(target, None)] if opening == target else [(target, False), (opening, True)]
        folded = [self._direction.fold(text) for text, _ in spellings]
        longest = _LONGEST_SHOWN.get(atom.link or "", _LONGEST_SHOWN_OTHERWISE)
        if atom.stand_in != "itself" or not all(0 < len(text) <= longest for text in folded):
            shown = self._stand_in(atom)
            folded = [shown] * len(folded)
        elif atom.targets and not atom.shown and atom not in self._remedy.shown_as_target:
            shown = self._direction.source.fold(atom.text) or folded[0]
        else:
            shown = folded[-1 if atom is self._first_word else 0]
        # The model can build only on a target that it can spell.
        if atom.base_targets and all(target in folded and target[-1].isalpha() for target in atom.targets):
            language, lacking = self._direction.target_language, self._direction.lexicon_letters
            self._forms[position] = TargetForms(atom.base_targets, language, atom.inflection, lacking)
        self._forced[position] = [
            Option(
                1 << position, self._direction.target.encode(seen, spaced), self._after(spaced, text), "forced", opens
            )
            for (text, opens), seen in zip(spellings, folded, strict=True)
            for spaced in (True, False)
        ]
        return shown
