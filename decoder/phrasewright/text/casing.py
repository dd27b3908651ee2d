"""Letter case. Models learn from running text, and tend to copy labels in capitals instead of translating them."""

from itertools import pairwise
from typing import TYPE_CHECKING

from phrasewright.language.rules import Language
from phrasewright.text.atoms import WORDS, Atom, Kind

if TYPE_CHECKING:
    from phrasewright.text.subwords import Subwords  # a check needs this file, and has no sentencepiece

_ANY_LANGUAGE = Language()
_LONGEST_ACRONYM = 4
_ACRONYMS = frozenset("API DVD HTML HTTP PDF PHP RAM URL VPN".split())  # that vocabularies also have in lower case
_LONGEST_MINOR_WORD = 4  # title case leaves words such as "from" in lower case


def capitalized(text: str, language: Language = _ANY_LANGUAGE) -> str:
    """Only the first letter changes, and not in a name such as "iPhone"."""
    word = text.lstrip()
    if not word[:1].islower() or word[1:2].isupper():
        return text
    return text.removesuffix(word) + language.upper(word[0]) + word[1:]


def is_all_caps(atoms: list[Atom], subwords: "Subwords") -> bool:
    words = [atom.text for atom in atoms if atom.kind is Kind.WORD or atom.link == "term"]
    return "".join(words).isupper() and any(len(word) > 1 and _is_shouted(word, subwords) for word in words)


def _is_shouted(word: str, subwords: "Subwords") -> bool:
    if word in _ACRONYMS:
        return False
    return word.isupper() and (len(word) > _LONGEST_ACRONYM or subwords.is_one_piece(word.lower()))


def in_sentence_case(atoms: list[Atom], subwords: "Subwords", all_caps: bool) -> dict[Atom, str]:
    """New spellings for the words of a label in capitals or in title case."""
    words = [atom for atom in atoms if atom.kind is Kind.WORD and atom.text[0].isalpha() and atom.text != "I"]
    first = next((atom for atom in atoms if atom.kind in WORDS), None)
    if all_caps:
        lowered = {atom: atom.text.lower() for atom in words if _is_shouted(atom.text, subwords)}
        if first in lowered:
            lowered[first] = capitalized(lowered[first])
        return lowered
    is_title = atoms[-1].text != "." and all(w.text[0].isupper() or len(w.text) <= _LONGEST_MINOR_WORD for w in words)
    if not is_title:
        return {}
    common = {atom for atom in words if atom.text.istitle() and subwords.is_one_piece(atom.text.lower())}
    # A common word after a name is often part of it, as in "New York Times".
    in_names = {atom for before, atom in pairwise(words[1:]) if before.text.istitle() and before not in common}
    return {atom: atom.text.lower() for atom in common - in_names if atom is not first and len(atom.text) > 1}


def opens_in_capitals(first_word: Atom) -> bool:
    """A sentence's translation starts with a capital unless the sentence itself does not."""
    return not (first_word.text[:1].islower() and (first_word.kind is Kind.WORD or first_word.link == "term"))
