"""Puts what the model never saw (marks, line breaks, special spaces) back between the target's words."""

from collections.abc import Iterator
from dataclasses import dataclass

from phrasewright.search.phrases import Phrase
from phrasewright.search.source import ROOT, positions_in
from phrasewright.text.atoms import WORDS, Atom, Kind
from phrasewright.text.encode.sentence import Sentence

# In crossed links.
_AWAY_FROM_ITS_WORD = 50
_NO_SPACE_THERE = 200
_EMPTIES_ITS_TAG = 1000


@dataclass(frozen=True)
class Gap:
    atoms: list[Atom]  # without plain spaces at the edges, unless it separates
    space_before: bool
    space_after: bool
    separates: bool  # it takes the place of the space between two words


def place_gaps(sentence: Sentence, target: list[Phrase | int]) -> list[Phrase | int | Gap]:
    """Each gap goes where the fewest links cross it, inside its own tag, and in order with the others there."""
    placed: dict[int, list[Gap]] = {}
    earliest: dict[int, int] = {}
    source = sentence.source
    closed_by = {region.close: name for name, region in source.regions.items()}
    for position, atoms in enumerate(sentence.gaps):
        if all(map(_is_plain_space, atoms)):
            continue
        gap = _gap(sentence, position)
        region = closed_by.get(position, source.region_of[position])
        costs = _costs(sentence, target, position, gap)
        allowed = (place for place in _places(sentence, target, region, position) if place >= earliest.get(region, 0))
        place = earliest[region] = min(allowed, key=costs.__getitem__)
        placed.setdefault(place, []).append(gap)
    result: list[Phrase | int | Gap] = []
    for place, element in enumerate(target):
        result += [*placed.get(place, ()), element]
    return [*result, *placed.get(len(target), ())]


def _is_plain_space(atom: Atom) -> bool:
    return atom.kind is Kind.SPACE and not atom.text.strip(" ")


def _gap(sentence: Sentence, position: int) -> Gap:
    atoms = sentence.gaps[position]
    before, after = _is_plain_space(atoms[0]), _is_plain_space(atoms[-1])
    core = atoms[before : len(atoms) - after]
    between_words = sentence.symbols[position - 1].kind in WORDS and sentence.symbols[position].kind in WORDS
    separates = any(atom.text.isspace() for atom in core) or (between_words and not before and not after)
    return Gap(atoms if separates else core, before, after, separates)


def _places(sentence: Sentence, target: list[Phrase | int], region: int, position: int) -> Iterator[int]:
    """Indices into the target before which a gap of this region may go."""
    stack, places = [ROOT], list[int]()
    for place, element in enumerate([*target, None]):
        if stack[-1] == region:
            places.append(place)
        if isinstance(element, int):
            stack = [*stack, element] if sentence.symbols[element].kind is Kind.OPEN else stack[:-1]
        ordered = _ordered_position(sentence, element)
        if ordered is not None and ordered < position:
            places = []
        elif ordered is not None:
            break
    return iter(places)


def _ordered_position(sentence: Sentence, element: Phrase | int | None) -> int | None:
    if not sentence.keeps_tag_order or element is None:
        return None
    if isinstance(element, int):
        return element
    return element.covers.bit_length() - 1 if element.origin == "forced" else None


def _costs(sentence: Sentence, target: list[Phrase | int], position: int, gap: Gap) -> list[int]:
    """Return a cost for each place in the target."""
    linked = [[element] if isinstance(element, int) else list(positions_in(element.covers)) for element in target]
    crossings = sum(positions[0] < position for positions in linked if positions)
    sticks_left = not gap.space_before and sentence.symbols[position - 1].kind is not Kind.PUNCTUATION
    sticks_right = not gap.space_after and sentence.symbols[position].kind is not Kind.PUNCTUATION
    if gap.separates and "\n" in "".join(atom.text for atom in gap.atoms):
        sticks_left = sticks_right = False
    phrases = [place for place, element in enumerate(target) if isinstance(element, Phrase)]
    # Half of a pair that goes on in another sentence keeps a word on its inner side.
    partners = [atom.partner.start - atom.start for atom in gap.atoms if atom.is_half and atom.partner]
    opens, closes = any(distance > 0 for distance in partners), any(distance < 0 for distance in partners)
    costs = []
    for place in range(len(target) + 1):
        at_start, at_end = not phrases or place <= phrases[0], not phrases or place > phrases[-1]
        cost = crossings + _EMPTIES_ITS_TAG * ((opens and at_end) or (closes and at_start))
        if sticks_left:
            cost += _AWAY_FROM_ITS_WORD * (not place or position - 1 not in linked[place - 1])
        if sticks_right:
            cost += _AWAY_FROM_ITS_WORD * (place == len(target) or position not in linked[place])
        if gap.separates:
            following = next((phrase.text for phrase in target[place:] if isinstance(phrase, Phrase)), "")
            cost += _NO_SPACE_THERE * (1 if at_start or at_end else 0 if following.startswith(" ") else 2)
        costs.append(cost)
        if place < len(target) and linked[place]:
            crossings += -1 if linked[place][0] < position else 1
    return costs
