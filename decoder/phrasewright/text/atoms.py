"""The units that a segment is cut into. Each pass of `segment.prepare` rewrites a list of them."""

from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Literal

from phrasewright.language.rules import Inflection
from phrasewright_client.segments import LinkKind


class Kind(IntEnum):
    TEXT = auto()  # between tags, not yet cut into words
    WORD = auto()
    PUNCTUATION = auto()
    SPACE = auto()
    FIXED = auto()  # moves like a word, but its translation is given
    OPEN = auto()
    CLOSE = auto()
    VOID = auto()  # an element with no text, not yet known to be FIXED or a MARK
    MARK = auto()  # the model never sees it; it goes back between the words that it stood between
    LINE_BREAK = auto()  # a tag such as <br>, not yet known to be a MARK or a BOUNDARY
    BOUNDARY = auto()  # ends a sentence, and stays put


_FARTHEST_NEIGHBOUR = 32

WORDS = (Kind.WORD, Kind.FIXED)
TAGS = (Kind.OPEN, Kind.CLOSE)

# What the model is shown for a FIXED atom.
StandIn = Literal["itself", "name", "number"]


@dataclass(slots=True, eq=False)
class Atom:
    kind: Kind
    start: int  # in the segment's string
    end: int
    text: str = ""  # with entities decoded; for a tag, its name
    partner: "Atom | None" = None
    link: LinkKind | None = None  # its kind in the alignment, if it is not the model's to translate
    stand_in: StandIn = "itself"
    shown: str = ""  # a stand-in that the caller chose
    targets: tuple[str, ...] = ()  # texts to choose from; with none, a FIXED atom is copied
    base_targets: tuple[str, ...] = ()  # of a term that may inflect, as the glossary has them
    inflection: Inflection | None = None  # how its source word differs from the entry
    quoted: str = ""  # a variable, to be written in the target language's quotation marks
    positional: bool = False  # filled by position, so it keeps its order among its like
    is_markup: bool = False
    is_half: bool = False  # an opening or closing tag that cannot be treated as one of a pair
    yields_to_terms: bool = False
    in_cdata: bool = False
    marks_initial: bool = False  # a closing tag that goes after its word's first letter


def unpair(atom: Atom) -> None:
    """Turn a tag into a mark that keeps its order among all the tags of its sentence."""
    atom.kind, atom.is_half = Kind.MARK, True


def neighbours(atoms: list[Atom], skip: tuple[Kind, ...]) -> list[tuple[Atom | None, Atom | None]]:
    """Return each atom's nearest of another kind on both sides, in linear time however long the skipped runs are."""

    def nearest(run: list[Atom]) -> list[Atom | None]:
        found: list[Atom | None] = [None]
        for atom in run[:-1]:
            found.append(found[-1] if atom.kind in skip else atom)
        return found

    return list(zip(nearest(atoms), reversed(nearest(atoms[::-1])), strict=True))


def neighbour(atoms: list[Atom], index: int, step: int, skip: tuple[Kind, ...]) -> Atom | None:
    """Return the nearest atom of another kind, if it is close."""
    for place in range(index + step, index + step * _FARTHEST_NEIGHBOUR, step):
        if not 0 <= place < len(atoms):
            break
        if atoms[place].kind not in skip:
            return atoms[place]
    return None
