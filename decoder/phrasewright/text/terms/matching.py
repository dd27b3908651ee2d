"""Finds a glossary's terms in a segment."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.language.codes import Languages
from phrasewright.language.en import looks_like_a_noun
from phrasewright.language.rules import Inflection, Language
from phrasewright.language.table import rules_of
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.terms.glossary import Glossary, Tokens, term_tokens
from phrasewright.text.terms.inflection import base_forms

_MOST_AT_ONE_PLACE = 4  # the longest
_MOST_STEPS = 600_000
_MOST_TARGETS = 16  # that the model chooses among


class _Entry(NamedTuple):
    targets: tuple[str, ...]
    base_targets: tuple[str, ...] = ()
    inflection: Inflection | None = None


class _Match(NamedTuple):
    first: int  # among the atoms
    last: int
    entry: _Entry


def apply_terms(
    atoms: list[Atom], glossaries: Sequence[Glossary], direction: Languages, warnings: list[str]
) -> list[Atom]:
    """Turn each term into one FIXED atom, longest match first. An earlier glossary goes before a later one."""
    taken: set[int] = set()
    replacements: dict[int, list[Atom]] = {}
    matches = list(_matches(atoms, glossaries, direction))
    matches.sort(key=lambda match: (atoms[match.first].start - atoms[match.last].end, bool(match.entry.inflection)))
    for first, last, (targets, base_targets, inflection) in matches:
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
        term.in_cdata, term.base_targets, term.inflection = span[0].in_cdata, base_targets, inflection
        replacements[first] = [term, *(atom for atom in span if atom.kind is Kind.SPACE and "\n" in atom.text)]
    if not taken:
        return atoms
    return [
        atom for index, old in enumerate(atoms) for atom in (replacements.get(index, ()) if index in taken else (old,))
    ]


def _own_abbreviation(following: list[Atom], targets: tuple[str, ...]) -> int:
    """Count the atoms that only repeat the target: with "European Union" as "EU", "European Union (EU)" is one term."""
    is_repeat = len(targets) == 1 and [atom.text for atom in following] == [" ", "(", targets[0], ")"]
    return len(following) if is_repeat and not any(atom.is_markup for atom in following) else 0


def _is_tag(atom: Atom) -> bool:
    return atom.is_markup and atom.kind in (Kind.OPEN, Kind.CLOSE, Kind.MARK)


def _matches(atoms: list[Atom], glossaries: Sequence[Glossary], direction: Languages) -> Iterator[_Match]:
    places, spellings = [], list[Tokens]()
    for index, atom in enumerate(atoms):
        if atom.kind is not Kind.SPACE and not _is_tag(atom):
            matchable = atom.kind in (Kind.WORD, Kind.PUNCTUATION, Kind.MARK) or atom.yields_to_terms
            places.append(index)
            spellings.append(term_tokens(atom.text) if matchable else ())
    lowered = [[token.lower() for token in spelling] for spelling in spellings]
    steps = 0
    for glossary, start in product(filter(None, glossaries), range(len(spellings))):
        ends, walked = _possible_ends(glossary, lowered, start, direction.source_language)
        for end in ends[-_MOST_AT_ONE_PLACE:]:
            tokens = tuple(token for spelling in spellings[start : end + 1] for token in spelling)
            entry = _entry(glossary, tokens, direction)
            before, after = ("".join(lowered[at]) if 0 <= at < len(lowered) else "" for at in (start - 1, end + 1))
            if (
                entry
                and direction.source_language == "en"
                and len(tokens) == 1
                and looks_like_a_noun(before, tokens[0], after)
            ):
                entry = _without_verbs(entry, rules_of(direction.target_language))
            yield from [_Match(places[start], places[end], entry)] if entry else ()
        if (steps := steps + walked * (1 + len(ends[-_MOST_AT_ONE_PLACE:]))) > _MOST_STEPS:
            raise InputError(
                f"long terms overlap too often at character {atoms[places[start]].start + 1}; split the text"
            )


def _possible_ends(glossary: Glossary, lowered: list[list[str]], start: int, language: str) -> tuple[list[int], int]:
    """Where an entry that begins here may end, and how many words were looked at."""
    ends, node, following = [], 0, glossary._next.get
    for end in range(start, len(lowered)):
        for token in lowered[end][:-1]:
            node = following((node, token), -1)
        last = lowered[end][-1] if lowered[end] else ""
        forms = (last, *(base for base, _ in base_forms(last, language)))
        if any(following((node, form)) in glossary._ends for form in forms):
            ends.append(end)
        if (node := following((node, last), -1)) < 0:
            break
    return ends, end + 1 - start


def _without_verbs(entry: _Entry, target: Language) -> _Entry | None:
    """The entry for "export" as a verb is none for "the export"."""
    pairs = zip(entry.targets, entry.base_targets, strict=False)
    if not (verbs := {form for form, base in pairs if target.is_verb(base)}):
        return entry
    bases = tuple(base for base in entry.base_targets if not target.is_verb(base))
    return (
        _Entry(tuple(form for form in entry.targets if form not in verbs), bases, entry.inflection) if bases else None
    )


def _entry(glossary: Glossary, tokens: Tokens, direction: Languages) -> _Entry | None:
    """Return the entry for these very words, or else one whose last word they inflect."""
    source, target = direction.source_language, rules_of(direction.target_language)
    if key := glossary._key(tokens):
        targets = glossary._targets[key][:_MOST_TARGETS]
        return _Entry(targets, targets if glossary._inflects(key, source) else ())
    for base, inflection in base_forms(tokens[-1], source):
        key = glossary._key((*tokens[:-1], base))
        if not key or not glossary._inflects(key, source):
            continue
        # "filed" is no form of the noun "file".
        if bases := tuple(
            each for each in glossary._targets[key][:_MOST_TARGETS] if inflection == "plural" or target.verb_stem(each)
        ):
            # In other languages an ending may show a case and no plural, so there the model chooses the form.
            forms = (target.likely_form(each, inflection, each.lower() == base.lower()) for each in bases)
            return _Entry(
                tuple(dict.fromkeys(forms)) if rules_of(source).endings_show_number else bases, bases, inflection
            )
    return None
