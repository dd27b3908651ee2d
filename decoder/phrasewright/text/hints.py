"""Turns a segment's hints into tokens for one of its sentences."""

from collections import defaultdict
from collections.abc import Sequence

from phrasewright.language.stems import stem_of
from phrasewright.search.leaning import Favourite
from phrasewright.text.atoms import Atom, Kind
from phrasewright.text.casing import capitalized
from phrasewright.text.direction import Direction
from phrasewright_client.segments import Hint


def favourites(hints: Sequence[Hint], symbols: Sequence[Atom], direction: Direction) -> list[Favourite]:
    positions: dict[str, list[int]] = defaultdict(list)
    for position, atom in enumerate(symbols):
        if atom.kind is Kind.WORD:
            positions[stem_of(atom.text)].append(position)

    def tokens(word: str, is_spaced: bool = True) -> tuple[int, ...]:
        return direction.target.encode(direction.fold(word.replace("’", "'")), is_spaced)

    found = []
    for source, target, weight, after in hints:
        stems = [stem_of(part) for word in source.split() for part in word.split("-")]
        if not target or not all(stem in positions for stem in stems):
            continue
        linked = [position for stem in stems for position in positions[stem]]
        before = frozenset(last for word in after if word for last in tokens(word)[-1:])
        spellings = {tokens(target), tokens(capitalized(target))}
        if "" in after:
            spellings.add(tokens(target[0].lower() + target[1:]))
        if any(word.endswith(("'", "’")) for word in after):
            spellings.add(tokens(target, is_spaced=False))
        found += [Favourite(each, linked, weight, before, "" in after) for each in sorted(spellings) if each]
    return found
