"""Finds the sentences in a segment. Whatever lies outside them is copied to the output as it is."""

from collections.abc import Iterator

import regex

from phrasewright.language import en
from phrasewright.language.rules import Language
from phrasewright.language.scripts import ascii_marks, is_unspaced
from phrasewright.language.table import rules_of
from phrasewright.text.atoms import TAGS, WORDS, Atom, Kind, neighbour, unpair

# In estimated subwords. Translation models begin to drop clauses well below their input limit.
_LONGEST_SENTENCE = 100

_CLOSERS = frozenset("\"'”’»)]」』）")
_OPENERS = frozenset("\"'“‘„«([¿¡「『（")
_SEPARATORS = frozenset("|•·→►")
_BULLETS = frozenset("-–—•*#>")
_BRACKETS = {"(": ")", "[": "]"}
_NUMBERING = regex.compile(r"(?:\((?:\d{1,3}|[a-z]|[ivx]{1,4})\)|(?:\d{1,2}|[a-z])\)|(?:\d{1,2}\.){1,5})(?!\d)")
_WEIGHTS = {Kind.FIXED: 2, Kind.PUNCTUATION: 1, Kind.OPEN: 1}
_UNSEEN = (*TAGS, Kind.SPACE, Kind.MARK)


def resolve_breaks(atoms: list[Atom], reflows: bool, at_every_line: bool = False) -> None:
    """Decide which breaks end a sentence. Where text `reflows`, as in HTML, line ends and tabs are only spaces."""
    preformatted = 0
    for index, atom in enumerate(atoms):
        if atom.kind is Kind.BOUNDARY and atom.text == "pre":
            preformatted ^= 1
        elif atom.kind is Kind.LINE_BREAK:
            atom.kind = Kind.MARK if _is_in_mid_sentence(atoms, index) else Kind.BOUNDARY
            atom.text = "\n"
        elif atom.kind is Kind.SPACE and atom.text != " " and (preformatted or not reflows):
            lines = len(f"{atom.text}.".splitlines()) - 1
            is_column_gap = not lines and ("\t" in atom.text or "   " in atom.text)
            if is_column_gap or lines > 1 or (lines and (at_every_line or not _is_in_mid_sentence(atoms, index))):
                atom.kind = Kind.BOUNDARY
        elif atom.text in _SEPARATORS and not atom.is_markup and atoms[index - 1].kind is Kind.SPACE:
            atom.kind = Kind.BOUNDARY
    _end_at_brackets_around_a_separator(atoms)


def _end_at_brackets_around_a_separator(atoms: list[Atom]) -> None:
    """In "Name (A → Z)", each half would otherwise have one bracket, and get a partner of the model's own."""
    opening, has_a_separator = None, False
    for atom in atoms:
        if atom.kind is Kind.PUNCTUATION and atom.text in _BRACKETS:
            opening, has_a_separator = atom, False
        elif opening and atom.kind is Kind.PUNCTUATION and atom.text == _BRACKETS[opening.text]:
            if has_a_separator:
                opening.kind = atom.kind = Kind.BOUNDARY
            opening = None
        else:
            has_a_separator |= atom.kind is Kind.BOUNDARY and atom.text in _SEPARATORS


def _is_in_mid_sentence(atoms: list[Atom], index: int) -> bool:
    before, after = neighbour(atoms, index, -1, _UNSEEN), neighbour(atoms, index, 1, _UNSEEN)
    if not before or not after or after.kind not in WORDS or (before.kind not in WORDS and before.text != ","):
        return False
    return before.text in en.NEVER_LAST or (after.kind is Kind.WORD and after.text[0].islower())


def split_sentences(atoms: list[Atom], language: str, at_marks: bool = True) -> Iterator[tuple[list[Atom], bool]]:
    """Consecutive runs of atoms, each with whether it is a sentence."""
    start = 0
    ends = [
        end for end in _sentence_ends(atoms, rules_of(language)) if at_marks or atoms[end - 1].kind is Kind.BOUNDARY
    ]
    for end in [*ends, len(atoms)]:
        yield from _trim(atoms[start:end])
        start = end


def _sentence_ends(atoms: list[Atom], rules: Language) -> Iterator[int]:
    for index, atom in enumerate(atoms):
        if atom.kind is Kind.BOUNDARY or (atom.text == ":" and _introduces_value(atoms, index)):
            yield index + 1
        elif atom.kind is Kind.PUNCTUATION and ascii_marks(atom.text) in (".", "!", "?", "...", "…"):
            end = index + 1
            while end < len(atoms) and (atoms[end].text in _CLOSERS or atoms[end].kind is Kind.CLOSE):
                end += 1
            before = atoms[index - 1].text
            is_ordinal = atom.text == "." and rules.ordinals_take_a_stop and before.isdigit() and len(before) < 3
            is_wide = atom.text == "。" or (atom.text in "!?！？" and is_unspaced(before[-1:]))
            if (is_wide and _starts_word(atoms, end)) or (not is_ordinal and _ends_sentence(atoms, index, end, rules)):
                yield end


def _starts_word(atoms: list[Atom], index: int) -> bool:
    following = neighbour(atoms, index - 1, 1, _UNSEEN)
    return following is not None and (following.kind in WORDS or following.text in _OPENERS)


def _introduces_value(atoms: list[Atom], colon: int) -> bool:
    """In "Not allowed: %s" and "%s: Reset" nothing may move across the colon."""
    sides = (neighbour(atoms, colon, step, _UNSEEN) for step in (-1, 1))
    is_spaced = colon + 1 < len(atoms) and atoms[colon + 1].kind is Kind.SPACE
    return is_spaced and any(atom and atom.kind is Kind.FIXED and atom.stand_in != "itself" for atom in sides)


def _ends_sentence(atoms: list[Atom], stop: int, end: int, rules: Language) -> bool:
    following = end
    while following < len(atoms) and atoms[following].kind in _UNSEEN:
        following += 1
    if not any(atom.kind in (Kind.SPACE, Kind.MARK, Kind.OPEN) for atom in atoms[end:following]):
        return False
    while following < len(atoms) and (atoms[following].text in _OPENERS or atoms[following].kind in TAGS):
        following += 1
    if following == len(atoms) or atoms[following].kind not in WORDS:
        return False
    after = atoms[following]
    if after.text[:1].islower() and (after.kind is Kind.WORD or after.link == "term"):
        return False
    before = atoms[stop - 1]
    if atoms[stop].text != "." or not stop or before.kind is not Kind.WORD or end > stop + 1:
        return True
    word = before.text.lower()
    is_abbreviation = word in rules.abbreviations or word in en.ENGLISH.abbreviations
    is_initial = len(word) == 1 and word.isalpha() and atoms[stop - 2].text not in ("'", "’")
    return not (
        is_initial or is_abbreviation or (word in en.ABBREVIATIONS_BEFORE_NUMBERS and not after.text[:1].isalpha())
    )


def _trim(atoms: list[Atom]) -> Iterator[tuple[list[Atom], bool]]:
    """Take off the edges whatever stays put: spaces, marks, numbering, and pairs around the whole."""
    present = set(atoms)
    for atom in atoms:
        if atom.kind in TAGS and atom.partner not in present:
            unpair(atom)
    outer = (Kind.SPACE, Kind.MARK, Kind.BOUNDARY)
    start, end = 0, len(atoms)
    while start < end:
        if atoms[start].kind in outer:
            start += 1
        elif atoms[end - 1].kind in outer:
            end -= 1
        elif (atoms[start].partner is atoms[end - 1] and not atoms[end - 1].marks_initial) or _is_bracketed(
            atoms, start, end
        ):
            start, end = start + 1, end - 1
        elif marker := _list_marker(atoms, start, end):
            start += marker
        else:
            break
    core = atoms[start:end]
    yield atoms[:start], False
    if sum(map(_weight, core)) > _LONGEST_SENTENCE:
        cut = _best_cut(core)
        yield from _trim(core[:cut])
        yield from _trim(core[cut:])
    else:
        yield core, any(_needs_model(atom) for atom in core)
    yield atoms[end:], False


def _needs_model(atom: Atom) -> bool:
    if atom.kind is Kind.WORD:
        return (len(atom.text) > 1 or is_unspaced(atom.text)) and not atom.text.isdigit()
    return len(atom.targets) > 1 or atom.inflection is not None


def _is_bracketed(atoms: list[Atom], start: int, end: int) -> bool:
    closing = _BRACKETS.get(atoms[start].text)
    return closing == atoms[end - 1].text and all(atom.text != closing for atom in atoms[start : end - 1])


def _list_marker(atoms: list[Atom], start: int, end: int) -> int:
    """Return how many atoms a leading bullet or number takes up."""
    if _is_a_bullet(atoms[start]) and start + 1 < end and not atoms[start + 1].text[:1].isdigit():
        return 1
    text = ""
    for length, atom in enumerate(atoms[start : min(start + 10, end - 1)], 1):
        if atom.kind not in (Kind.WORD, Kind.PUNCTUATION):
            break
        text += atom.text
        if _NUMBERING.fullmatch(text) and not atoms[start + length].text[:1].isdigit():
            return length
    return 0


def _weight(atom: Atom) -> int:
    if atom.kind is Kind.WORD:
        return 1 + len(atom.text) // 7
    return _WEIGHTS.get(atom.kind, 0)


def _best_cut(atoms: list[Atom]) -> int:
    """A clause's end if there is one, else a space; near the middle, and outside tags if possible."""
    total, weight, depth = sum(map(_weight, atoms)), 0, 0
    costs = []
    for cut in range(1, len(atoms)):
        before = atoms[cut - 1]
        weight += _weight(before)
        depth += (before.kind is Kind.OPEN) - (before.kind is Kind.CLOSE)
        cost = {";": 0.0, ":": 0.05, ",": 0.1}.get(before.text, 0.45) if atoms[cut].kind is Kind.SPACE else 0.8
        cost += abs(weight / total - 0.5) + 0.15 * bool(depth) + (not 0.1 < weight / total < 0.9)
        costs.append((cost, cut))
    return min(costs)[1]


def _is_a_bullet(atom: Atom) -> bool:
    """A plural's # is a number."""
    return atom.text in _BULLETS and atom.stand_in == "itself"
