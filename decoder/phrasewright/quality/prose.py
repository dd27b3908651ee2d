"""What a reader sees of a message: its words without tags and syntax, and where each character is written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import regex

from phrasewright.text.codes import Code
from phrasewright.text.edits import Span
from phrasewright.text.entities import unescape
from phrasewright.text.messages.scanning import HIDDEN, View
from phrasewright.text.messages.template import Part
from phrasewright.text.read.markup import BLOCKS

VALUE = HIDDEN  # stands in prose for a variable, a link or a piece of code

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*+(?:['’]\p{L}++)?")
_WIDE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}]")
_ENTITY_OR_HIDDEN = re.compile(rf"&#?\w{{1,32}};|{HIDDEN}+")
_INSIDE_A_TAG = re.compile(r"<!\[CDATA\[|\]\]>|(?:<|&lt;)/?(?P<name>[\w:.-]*)[^<>]*?(?:>|&gt;)|\[/?\w+[^\[\]]*\]")


class Word(NamedTuple):
    text: str
    span: Span  # in the message


@dataclass(frozen=True)
class Prose:
    text: str
    starts: Sequence[int]  # in the message, of each character
    ends: Sequence[int]

    def span(self, start: int, end: int) -> Span:
        """Return where a stretch of the prose is written in the message."""
        return self.starts[start], self.ends[end - 1]

    def find(self, pattern: "re.Pattern[str] | regex.Pattern[str]") -> list[Word]:
        return [Word(found[0], self.span(*found.span())) for found in pattern.finditer(self.text) if found[0]]

    @cached_property
    def words(self) -> list[Word]:
        return self.find(_WORD)

    @cached_property
    def size(self) -> float:
        """Its length, where a Chinese character counts as much as the letters that it would take in English."""
        text = " ".join(self.text.split())
        return len(text) + 1.5 * len(_WIDE.findall(text))


def plain_prose(text: str) -> Prose:
    return Prose(text, range(len(text)), range(1, len(text) + 1))


def prose_of(view: View, parts: Iterable[Part]) -> Prose:
    characters: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    for shown, start, end in (piece for part in parts for piece in _pieces(view, part)):
        characters.append(shown)
        if len(shown) == end - start:
            starts += range(start, end)
            ends += range(start + 1, end + 1)
        else:
            starts += [start] * len(shown)
            ends += [end] * len(shown)
    return Prose("".join(characters), starts, ends)


def _pieces(view: View, part: Part) -> Iterator[tuple[str, int, int]]:
    if isinstance(part, Code):
        yield _shown_for_code(part), part.start, part.end
        return
    position, end = part
    for found in _ENTITY_OR_HIDDEN.finditer(view.masked, position, end):
        yield view.text[position : found.start()], position, found.start()
        yield _shown_for_markup(view.text[found.start() : found.end()]), *found.span()
        position = found.end()
    yield view.text[position:end], position, end


def _shown_for_code(code: Code) -> str:
    if code.kind == "text":
        return code.shown
    if code.kind in ("open", "close", "accelerator"):
        return ""
    if code.kind in ("mark", "break"):
        return " "
    if code.name:
        return VALUE
    if code.written in ("%%", "\\n", "\\r", "\\t"):
        return "%" if code.written == "%%" else " "
    if code.written.startswith(("&", "<")):
        return _shown_for_markup(code.written)
    return VALUE if any(map(str.isalnum, code.written)) else code.written


def _shown_for_markup(written: str) -> str:
    """An inline tag shows nothing, a line break or a block parts two words, and protected text is a value."""
    rest = _INSIDE_A_TAG.sub("", written)
    if rest:
        character = unescape(rest)
        return character if len(character) == 1 else VALUE
    names = {(tag["name"] or "").lower() for tag in _INSIDE_A_TAG.finditer(written)}
    if names & BLOCKS:
        return "\n"
    return " " if "br" in names or written.endswith("/>") else ""
