"""Cuts the text between tags into words, punctuation, spaces and placeholders."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache

import regex

from phrasewright.errors import InputError
from phrasewright.language.scripts import UNSPACED, ascii_marks
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.entities import unescape
from phrasewright.text.read.placeholders import (
    IDENTIFIERS,
    NUMBERS,
    PLACEHOLDERS,
    UNCLOSED_PLACEHOLDERS,
    stands_for_a_number,
)

# A possessive 's is a word of its own, so that a term or a name can stand before it.
WORD = r"[\w--[\u200c\u200d\ufe0f]]++(?:['’](?![sS]\b)\p{L}++)*"
_UNSPACED_WORD = rf"[{UNSPACED}]\p{{M}}*"


def _stopping_at_unspaced(pattern: str) -> str:
    """Return the pattern, with its words ending where a script without spaces begins."""
    letter = rf"[\w--[{UNSPACED}]]"
    edge = f"(?:(?<={letter})(?!{letter})|(?<!{letter})(?={letter}))"
    return pattern.replace(r"\w", letter).replace(r"\p{L}", rf"[\p{{L}}--[{UNSPACED}]]").replace(r"\b", edge)


_WORD_TOKEN = regex.compile(rf"{_UNSPACED_WORD}|{_stopping_at_unspaced(WORD)}|\.{{3,}}|\S", regex.VERSION1)
_ENTITY = regex.compile(r"&(?:[A-Za-z][A-Za-z0-9]*|#\d{1,8}|#[xX][0-9a-fA-F]{1,8});")
_LONGEST_WORD = 40
_PLAIN = {"plain": Kind.WORD, "space": Kind.SPACE}


class Lexer:
    """`carries` says whether the model's vocabulary can spell a string exactly.

    If the model reads an `unspaced` script, each character of one is a word. Otherwise a run of them is copied whole.
    """

    def __init__(
        self,
        carries: Callable[[str], bool],
        identifiers: bool = True,
        patterns: Sequence[str] = (),
        unspaced: bool = False,
    ) -> None:
        self._carries = carries
        self._patterns = [_compile(pattern) for pattern in patterns]
        # The first two alternatives only spare most words the trial of all the others.
        alternatives = [r"(?P<plain>[A-Za-z][a-z]{0,30}+(?=[ ]))", r"(?P<space>\s+)", PLACEHOLDERS]
        words = [IDENTIFIERS] * identifiers + [NUMBERS, f"(?P<word>{WORD})"]
        if unspaced:
            alternatives[2:] = [
                f"(?P<word>{_UNSPACED_WORD})",
                _stopping_at_unspaced(UNCLOSED_PLACEHOLDERS),
                PLACEHOLDERS,
            ]
            words = [_stopping_at_unspaced(pattern) for pattern in words]
        alternatives += [*words, r"(?P<other>\.{3,}|\X)"]
        self._token = regex.compile("|".join(alternatives), regex.VERBOSE | regex.VERSION1)

    def cut(self, text: str, atoms: Iterable[Atom], has_entities: bool) -> list[Atom]:
        result: list[Atom] = []
        for atom in atoms:
            if atom.kind is not Kind.TEXT:
                result.append(atom)
                continue
            plain, offsets = _decode(text, atom.start, atom.end, has_entities and not atom.in_cdata)
            for group, start, end in self._tokens(plain):
                piece = Atom(Kind.WORD, offsets[start], offsets[end], plain[start:end], in_cdata=atom.in_cdata)
                if group in _PLAIN:
                    piece.kind = _PLAIN[group]
                else:
                    self._classify(piece, group)
                result.append(piece)
        return result

    def _tokens(self, plain: str) -> Iterator[tuple[str, int, int]]:
        spans = [match.span() for pattern in self._patterns for match in pattern.finditer(plain) if match[0]]
        position = 0
        for start, end in [*sorted(spans, key=lambda span: (span[0], -span[1])), (len(plain), len(plain))]:
            if start >= position:
                for match in self._token.finditer(plain, position, start):
                    yield match.lastgroup, match.start(), match.end()
                if start < end:
                    yield "variable", start, end
                position = end

    def _classify(self, atom: Atom, group: str) -> None:
        text = atom.text
        if group == "word":
            atom.text = unicodedata.normalize("NFC", text)
            if len(text) > _LONGEST_WORD or not self._carries(atom.text):
                atom.kind, atom.link, atom.yields_to_terms = Kind.FIXED, "copy", True
        elif group == "other":
            if not self._carries(text) and self._carries(ascii_marks(text)):
                atom.text = text = ascii_marks(text)  # SentencePiece reads a wide comma as a plain one
            atom.kind = Kind.PUNCTUATION if text == "…" or self._carries(text) else Kind.MARK
            atom.link = "copy" if atom.kind is Kind.MARK else None
        elif group == "symbol" or (group == "entity" and len(unescape(text)) == 1 and text != "&amp;"):
            atom.kind, atom.link = Kind.MARK, "placeholder"
        else:
            atom.kind, atom.link = Kind.FIXED, "placeholder"
            atom.yields_to_terms = group in ("path", "name", "number")
            if group in ("printf", "variable"):
                atom.stand_in = "number" if stands_for_a_number(text) else "name"
            elif group == "grouped_number":
                # The digits are fixed; the model chooses the target language's separators.
                swapped = text.translate(str.maketrans(",.", ".,"))
                atom.targets = tuple(dict.fromkeys([text, swapped, swapped.replace(".", " ")]))
            elif text in ("%%", "&amp;"):
                atom.text = text[0]
            elif group not in ("name", "number"):
                atom.stand_in = "name"


def word_tokens(text: str) -> list[str]:
    """Words and punctuation marks, with no regard for placeholders."""
    tokens: list[str] = _WORD_TOKEN.findall(text)
    return tokens


def _compile(pattern: str) -> "regex.Pattern[str]":
    try:
        return regex.compile(pattern)
    except regex.error as error:
        raise InputError(f"bad placeholder pattern {pattern!r}: {error}") from error


def _decode(text: str, start: int, end: int, has_entities: bool) -> tuple[str, Sequence[int]]:
    """A run's characters, and the place in `text` of each one and of the end."""
    if not has_entities or text.find("&", start, end) < 0:
        return text[start:end], range(start, end + 1)
    parts, offsets, position = [], list[int](), start
    for match in _ENTITY.finditer(text, start, end):
        character = unescape(match[0])
        if len(character) == 1:
            parts += [text[position : match.start()], character]
            offsets += range(position, match.start() + 1)
            position = match.end()
    return "".join(parts) + text[position:end], [*offsets, *range(position, end + 1)]


@cache
def any_text_lexer() -> Lexer:
    """Return a lexer for text that no model's vocabulary has to spell."""
    return Lexer(lambda _: True)
