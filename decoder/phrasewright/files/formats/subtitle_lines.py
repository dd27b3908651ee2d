"""Joins a cue's lines, and wraps its translation by the rules and the widths of its script."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import regex

from phrasewright.language.cjk import LETTER
from phrasewright.language.scripts import needs_no_space
from phrasewright.language.table import rules_of

CODE = r"</?[A-Za-z][^<>\r\n]{0,200}+>|\{\\[^{}]{0,200}+\}"
_PIECE = regex.compile(rf"{CODE}|&#?\w+;|\X")
_CODE = regex.compile(CODE)
_LETTER = regex.compile(LETTER)
_NEVER_FIRST = frozenset("-–—?!:;»,.)…。、，！？：；）」』》】”’ー・々ぁぃぅぇぉっゃゅょァィゥェォッャュョ")
_NEVER_LAST = frozenset("«(（「『《【“‘")
_PAUSES = frozenset("。、，！？：；")
# In narrow characters: how much more uneven the lines may be, for a better place.
_WITHIN_A_CLAUSE = 8
_WITHIN_A_WORD = 6
_SAME_SCRIPT = regex.compile(r"\p{Han}\p{Han}|[\p{Katakana}ー]{2}|.\p{Hiragana}")


def joined(lines: Sequence[str]) -> str:
    text = ""
    for line in lines:
        is_glued = not text or needs_no_space(text[-1:], line[:1])
        text += line if is_glued else f" {line}"
    return text


def wrapped(text: str, lines: int, may_grow: bool, language: str) -> list[str]:
    """Lines of about equal width. Thai breaks only at its spaces, since nothing else shows where a word ends."""
    pieces = _PIECE.findall(regex.sub(r"[ \t\r\n]+", " ", text).strip(" "))
    widths = [_width(piece) for piece in pieces]
    total = sum(widths)
    if lines == 1 and may_grow and total >= rules_of(language).subtitle_width + 1:
        lines = 2
    places = _places_to_break(pieces, widths)
    cuts = [0]
    for line in range(1, lines):
        costs = {
            place: abs(before - line * total / lines) + cost
            for place, (before, cost) in places.items()
            if place > cuts[-1]
        }
        if costs:
            cuts.append(min(costs, key=costs.__getitem__))
    return ["".join(pieces[start:end]).strip(" ") for start, end in pairwise([*cuts, len(pieces)])]


def _width(piece: str) -> int:
    if _CODE.fullmatch(piece):
        return 0
    return 2 if unicodedata.east_asian_width(piece[0]) in "WF" else 1


def _places_to_break(pieces: Sequence[str], widths: Sequence[int]) -> dict[int, tuple[int, int]]:
    """Return, by the piece that would begin a line, the width before it and how bad a place to break it is."""
    visible = [index for index, width in enumerate(widths) if width]
    places = {}
    before = 0
    for number, (left, right) in enumerate(pairwise(visible)):
        before += widths[left]
        last = pieces[visible[number - 1]] if pieces[left] == " " else pieces[left]
        first = pieces[right]
        if first == " " or first in _NEVER_FIRST or last in _NEVER_LAST:
            continue
        place = left + 1
        while pieces[place].startswith("</"):
            place += 1
        if pieces[left] == " " or last in _PAUSES or (first in _NEVER_LAST and _LETTER.match(last)):
            places[place] = before, 0
        elif _LETTER.match(last) and _LETTER.match(first):
            places[place] = before, _WITHIN_A_CLAUSE + _WITHIN_A_WORD * bool(_SAME_SCRIPT.match(last + first))
    return places
