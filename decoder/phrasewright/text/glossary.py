"""Glossary terms, and where they occur."""

import html
import unicodedata
from collections.abc import Iterable, Sequence

import regex

from phrasewright.errors import InputError
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.limits import MAX_TERM_CHARACTERS
from phrasewright.text.words import word_tokens
from phrasewright_client.segments import Segment

_CONTROL = regex.compile(r"[\p{Cc}\p{Cs}\ufffe\uffff]")

Tokens = tuple[str, ...]


def _tokens(text: str) -> Tokens:
    if text.isascii() and text.isalnum():
        return (text,)
    return tuple(word_tokens(unicodedata.normalize("NFC", text).replace("’", "'")))


class Glossary:
    """(source, target) pairs. Several targets for one source are alternatives, which the model chooses among."""

    def __init__(self, terms: Iterable[tuple[str, str]] = ()) -> None:
        self._targets: dict[Tokens, tuple[str, ...]] = {}
        self._longest: dict[str, int] = {}  # in tokens, by first token in lower case
        self._keys: dict[str, list[Tokens]] = {}  # likewise
        for source, target in terms:
            self.add(source, target)

    def __len__(self) -> int:
        return len(self._targets)

    def add(self, source: str, target: str) -> None:
        source, target = source.strip(), regex.sub(r"\s*[\t\r\n]\s*", " ", target.strip())
        if not source or not target:
            raise InputError(f"the term {source or target!r} has no {'target' if source else 'source'}")
        if max(len(source), len(target)) > MAX_TERM_CHARACTERS:
            raise InputError(f"the term {source[:30]!r} is too long; the limit is {MAX_TERM_CHARACTERS:,} characters")
        if _CONTROL.search(target):
            raise InputError(f"the target of the term {source!r} holds a control character")
        key = _tokens(source)
        if target not in (known := self._targets.get(key, ())):
            self._targets[key] = (*known, target)
        first = key[0].lower()
        if not known:
            self._keys.setdefault(first, []).append(key)
        self._longest[first] = max(self._longest.get(first, 0), len(key))

    def terms_for(self, segment: Segment) -> list[tuple[str, str]]:
        """The segment's own terms and every entry that could match in it, for a server that lacks this glossary."""
        plain = html.unescape(segment.text)
        tokens = _tokens(f"{plain} {regex.sub(r'<[^<>]*>', '', plain)}")
        present = {token.lower() for token in tokens}
        own = {_tokens(source.strip()) for source, _ in segment.terms}
        keys = [key for first in present for key in self._keys.get(first, ()) if key not in own]
        found = sorted(key for key in keys if present.issuperset(token.lower() for token in key))
        return [*segment.terms, *((" ".join(key), target) for key in found for target in self._targets[key])]

    def _lookup(self, tokens: Tokens) -> tuple[str, ...] | None:
        """An entry with capitals matches only as written, and goes before one without."""
        return self._targets.get(tokens) or self._targets.get(tuple(token.lower() for token in tokens))


def apply_terms(atoms: list[Atom], glossaries: Sequence[Glossary], warnings: list[str]) -> list[Atom]:
    """Turn each term into one FIXED atom, longest match first. An earlier glossary goes before a later one."""
    taken: set[int] = set()
    replacements: dict[int, list[Atom]] = {}
    matches = _matches(atoms, glossaries)
    for first, last, targets in sorted(matches, key=lambda match: atoms[match[0]].start - atoms[match[1]].end):
        if not taken.isdisjoint(range(first, last + 1)):
            continue
        span = atoms[first : last + 1]
        source = "".join(" " if atom.kind is Kind.SPACE else atom.text for atom in span if not _is_tag(atom))
        if any(map(_is_tag, span)):
            warnings.append(f"the term {source!r} at character {span[0].start + 1} crosses a tag and was skipped")
            continue
        last += _own_abbreviation(atoms[last + 1 : last + 5], targets)
        taken.update(range(first, last + 1))
        term = Atom(Kind.FIXED, span[0].start, atoms[last].end, source, link="term", targets=targets)
        term.in_cdata = span[0].in_cdata
        replacements[first] = [term, *(atom for atom in span if atom.kind is Kind.SPACE and "\n" in atom.text)]
    if not taken:
        return atoms
    return [
        atom for index, old in enumerate(atoms) for atom in (replacements.get(index, ()) if index in taken else (old,))
    ]


def _own_abbreviation(following: list[Atom], targets: tuple[str, ...]) -> int:
    """How many atoms only repeat the target: with "European Union" as "EU", "European Union (EU)" is one term."""
    is_repeat = len(targets) == 1 and [atom.text for atom in following] == [" ", "(", targets[0], ")"]
    return len(following) if is_repeat and not any(atom.is_markup for atom in following) else 0


def _is_tag(atom: Atom) -> bool:
    return atom.is_markup and atom.kind in (Kind.OPEN, Kind.CLOSE, Kind.MARK)


def _matches(atoms: list[Atom], glossaries: Sequence[Glossary]) -> list[tuple[int, int, tuple[str, ...]]]:
    places, spellings = [], list[Tokens]()
    for index, atom in enumerate(atoms):
        if atom.kind is not Kind.SPACE and not _is_tag(atom):
            matchable = atom.kind in (Kind.WORD, Kind.PUNCTUATION, Kind.MARK) or atom.yields_to_terms
            places.append(index)
            spellings.append(_tokens(atom.text) if matchable else ())
    matches = []
    for start, spelling in enumerate(spellings):
        for glossary in glossaries if spelling else ():
            longest = glossary._longest.get(spelling[0].lower(), 0)
            tokens: Tokens = ()
            for end in range(start, min(start + longest, len(spellings))):
                if not spellings[end]:
                    break
                tokens += spellings[end]
                if targets := glossary._lookup(tokens):
                    matches.append((places[start], places[end], targets))
    return matches
