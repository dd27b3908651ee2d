"""A glossary's terms. One counts with any ending and within a compound, unless its entry is exact."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache, partial

import regex
from anyascii import anyascii

from phrasewright.language.attested import exists, lemma_of
from phrasewright.language.codes import base_language
from phrasewright.language.scripts import is_unspaced
from phrasewright.language.stems import stem
from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.text.atoms import Atom
from phrasewright.text.terms.inflection import TargetForms

_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_LONGEST_ENDING = 4
_SHORTEST_PART = 3  # of a compound
_WITH_PREFIXES = ("ar", "fa", "he")  # they join articles and prepositions to a word
_JOINTS = ("", "s", "n", "en", "e", "es")


@kind("term", "it lacks the term {lost}")
def lacking(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    for term in context.terms:
        prose = text.prose_of_all_forms.text
        # A term such as a product's address is read as a value, and so is not in the prose.
        is_a_value = term.targets[0] in text.text and term.targets[0] not in prose
        if not is_a_value and not has_term(prose, term, context.language):
            yield Evidence([repr(term.targets[0])], source=source.span_of([term.text]))


@kind("forbidden term", "it has the forbidden term {added}")
def forbidden(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    for word in context.forbidden:
        if found := text.prose_of_all_forms.find(re.compile(rf"(?i)(?<!\w){re.escape(word)}(?!\w)")):
            yield Evidence(added=[repr(word)], target=found[0].span)


def has_term(prose: str, term: Atom, language: str) -> bool:
    language = base_language(language)
    written = _words(prose)
    for target in dict.fromkeys((*term.targets, *term.base_targets)):
        wanted = _words(target)
        if not wanted or any(map(is_unspaced, target)):
            is_found = _folded(target) in _folded(prose)
        else:
            runs = (written[start : start + len(wanted)] for start in range(len(written) - len(wanted) + 1))
            is_form = partial(_is_form, language=language) if term.base_targets else _is_same
            is_found = any(all(map(is_form, run, wanted)) for run in runs)
        if is_found:
            return True
    return False


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().replace("’", "'").replace("ß", "ss")


def _words(text: str) -> list[str]:
    """A word in a script without spaces ends one that is in another. GTK's accelerator lies within a word."""
    spaced = "".join(" " if is_unspaced(each) else each for each in text.replace("_", "").replace("&", ""))
    return list(_WORD.findall(unicodedata.normalize("NFC", spaced).lower()))


def _is_same(word: str, target: str) -> bool:
    """Korean joins its particles to any word, even to a name."""
    rest = _folded(word).removeprefix(_folded(target))
    return not rest or (rest != _folded(word) and bool(regex.fullmatch(r"\p{Hangul}+", rest)))


def _is_form(word: str, target: str, language: str) -> bool:
    if _is_same(word, target) or _is_inflected(word, target, language):
        return True
    if language in _WITH_PREFIXES:
        return any(_is_inflected(word[cut:], target, language) for cut in range(1, _LONGEST_ENDING))
    return rules_of(language).compounds and _is_compound(word, target, language)


def _is_inflected(word: str, target: str, language: str) -> bool:
    if word[:1] != target[:1] and anyascii(word[:1]) != anyascii(target[:1]):
        return False
    if (
        word == target
        or stem(word, language) == stem(target, language)
        or _search_forms(target, language).is_inflected(word)
    ):
        return True
    has_ending = word.startswith(target) and len(target) >= _LONGEST_ENDING and not rules_of(language).endings
    return has_ending or target == (lemma_of(word, language) or lemma_of(word.capitalize(), language) or "").lower()


@lru_cache(maxsize=4096)
def _search_forms(target: str, language: str) -> TargetForms:
    """Whatever our own search takes for the term must count, or `sync` would translate it again and again."""
    return TargetForms((target,), language, "plural", "")


def _is_compound(word: str, target: str, language: str) -> bool:
    """A word that the list knows, and whose other letters make no word, has the term only by chance."""
    capital = target.capitalize()
    stems = {target, *(each.lower() for form in (target, capital) for each in rules_of(language).changed_stems(form))}
    for member in sorted(
        (each for each in stems if len(each) >= _SHORTEST_PART and each in word), key=len, reverse=True
    ):
        if member == target and not (lemma_of(word, language) or lemma_of(word.capitalize(), language)):
            return True
        before, _, after = word.partition(member)
        is_part_after = len(after) < _SHORTEST_PART and _is_inflected(member + after, target, language)
        is_part_after = is_part_after or any(_is_word(after.removeprefix(joint), language) for joint in _JOINTS)
        if is_part_after and (not before or any(_is_word(before.removesuffix(joint), language) for joint in _JOINTS)):
            return True
    return False


def _is_word(letters: str, language: str) -> bool:
    """A verb's stem begins a compound too."""
    return len(letters) >= _SHORTEST_PART and (exists(letters, language) or exists(f"{letters}en", language))
