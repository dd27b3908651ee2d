"""From a segment's string to its sentences and the copied stretches between them."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import regex

from phrasewright.errors import InputError
from phrasewright.text.atoms import TAGS, Atom, Kind
from phrasewright.text.codes import Code
from phrasewright.text.direction import Direction
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.limits import MAX_STAND_IN_CHARACTERS, check_text
from phrasewright.text.read.glue import glue_placeholders
from phrasewright.text.read.inline import mark_wordless_pairs, resolve_tags_in_words, resolve_voids
from phrasewright.text.read.markup import read_markup
from phrasewright.text.read.numbers import join_numbers
from phrasewright.text.read.placeholders import is_filled_by_position
from phrasewright.text.read.sentences import resolve_breaks, split_sentences
from phrasewright.text.read.signs import resolve_signs
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright.text.terms.matching import apply_terms
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Markup, Segment

_DIGIT = regex.compile(r"\d")
_NO_REORDERING = regex.compile(r"""\scanReorder\s*=\s*["'](?:no|firstNo)""")  # XLIFF 2


@dataclass(frozen=True)
class Prepared:
    text: str
    markup: Markup
    parts: list[Sentence | list[Atom]]
    warnings: list[str]

    @property
    def sentences(self) -> list[Sentence]:
        return [part for part in self.parts if isinstance(part, Sentence)]

    def with_sentences(self, sentences: Iterator[Sentence]) -> "Prepared":
        return replace(self, parts=[next(sentences) if isinstance(part, Sentence) else part for part in self.parts])


def prepare(
    segment: Segment,
    glossaries: Sequence[Glossary],
    lexer: Lexer,
    direction: Direction,
    reading: Reading = USUAL,
    codes: Mapping[str, Code] | None = None,
    is_rigid: bool = False,
) -> Prepared:
    text, markup = segment.text, segment.markup
    check_text(text)
    warnings: list[str] = []
    atoms = read_markup(text, markup, reading)
    atoms = resolve_signs(text, atoms, codes) if codes else atoms
    has_tags = any(atom.kind is not Kind.TEXT for atom in atoms)
    atoms = lexer.cut(text, atoms, has_entities=markup != "text")
    if has_tags:
        atoms = resolve_tags_in_words(atoms)
        resolve_voids(atoms)
    reflows = markup == "html" if reading.sentences == "usual" else reading.sentences != "every line"
    resolve_breaks(atoms, reflows, at_every_line=reading.sentences == "every line")
    forbidden: list[str] = []
    if any(glossaries):
        forbidden = [word for glossary in glossaries for word in glossary._forbidden_in(atoms)]
        atoms = apply_terms(atoms, glossaries, direction, warnings)
    if _DIGIT.search(text):
        atoms = join_numbers(text, atoms, direction.source_language, direction.target_language)
    atoms = glue_placeholders(text, atoms, direction.target_language)
    if any(atom.kind in TAGS for atom in atoms):
        mark_wordless_pairs(atoms)
    if "%" in text or "{" in text:
        _find_positional(text, atoms)
    if text.endswith(" left)"):
        _find_an_amount_left(text, atoms)
    _give_stand_ins(atoms, segment.stand_ins)
    is_rigid = is_rigid or (has_tags and bool(_NO_REORDERING.search(text)))
    parts: list[Sentence | list[Atom]] = [
        Sentence(run, direction, is_rigid, forbidden) if is_sentence else run
        for run, is_sentence in split_sentences(atoms, direction.source_language, at_marks=reading.sentences != "one")
        if run
    ]
    return Prepared(text, markup, parts, warnings)


def _find_an_amount_left(text: str, atoms: list[Atom]) -> None:
    """In "(%s left)" the variable is an amount, and no person who has left."""
    for atom in atoms:
        if atom.stand_in == "name" and (text[: atom.start], text[atom.end :]) == ("(", " left)"):
            atom.stand_in = "number"


def _give_stand_ins(atoms: list[Atom], stand_ins: Sequence[tuple[int, str]]) -> None:
    for offset, shown in stand_ins:
        if len(shown) > MAX_STAND_IN_CHARACTERS:
            raise InputError(f"the stand-in at offset {offset} is too long; the limit is {MAX_STAND_IN_CHARACTERS}")
        if (index := bisect_right(atoms, offset, key=lambda atom: atom.start)) and offset < atoms[index - 1].end:
            atoms[index - 1].shown = shown


def _find_positional(text: str, atoms: list[Atom]) -> None:
    for atom in atoms:
        if (atom.is_markup or atom.link == "placeholder") and is_filled_by_position(text[atom.start : atom.end]):
            atom.positional = True
