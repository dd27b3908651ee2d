"""Whether a shorter translation may stand in for a long one. It must not drop a word, stay English or turn informal."""

import re
from dataclasses import replace

from phrasewright.language.address import address_of
from phrasewright.language.attested import exists, has_word_list, lemma_of
from phrasewright.language.codes import base_language
from phrasewright.language.en import FUNCTION_WORDS
from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis, analysed
from phrasewright.quality.finding import Context, Kind
from phrasewright.quality.profiles import Profile, refusals
from phrasewright_client.segments import Translation

_WORD = re.compile(r"[^\W\d_]+")
_NEVER_LEFT_OUT = frozenset("not no all only if when or more".split())
_STEM = 4


def says_the_same(original: Analysis, long: Translation, short: Translation, context: Context) -> bool:
    source, to = original.text, base_language(context.language)
    if len(short.warnings) > len(long.warnings) or _faults(original, short, context) - _faults(original, long, context):
        return False
    ours, theirs = (_WORD.findall(each.text) for each in (long, short))
    known = {word.lower() for word in ours}
    new_words = [word for word in theirs if word.lower() not in known]
    in_source = {word.lower() for word in _WORD.findall(source)}
    if any(word.lower() in in_source and len(word) > 2 for word in new_words):
        return False
    if has_word_list(to) and not all(len(word) > 1 and exists(word, to) for word in new_words):
        return False
    if not _omitted(source, short) <= _omitted(source, long) or _drops_a_word(source, long, short, new_words):
        return False
    return not _changes_address(source, long.text, short.text, to)


def _faults(source: Analysis, translation: Translation, context: Context) -> set[Kind]:
    text = analysed(translation.text, source.syntax, source.markup, source.reading)
    found = refusals(Profile.SHORTENED, source, text, replace(context, alignment=translation.alignment))
    return {finding.kind for finding in found}


def _is_content(word: str) -> bool:
    return word.isalpha() and (word.lower() not in FUNCTION_WORDS or word.lower() in _NEVER_LEFT_OUT)


def _omitted(source: str, translation: Translation) -> set[tuple[int, int]]:
    spans = (link.source for link in translation.alignment if link.source and not link.target)
    return {span for span in spans if _is_content(source[slice(*span)])}


def _drops_a_word(source: str, long: Translation, short: Translation, new_words: list[str]) -> bool:
    """A word that is gone must have another in its place. Attention alone may link one word to two."""
    text = short.text.lower()
    gone = 0
    for link in long.alignment:
        if link.source and link.target and any(map(_is_content, _WORD.findall(source[slice(*link.source)]))):
            words = _WORD.findall(long.text[slice(*link.target)].lower())
            gone += any(word[:_STEM] not in text for word in words if len(word) >= _STEM)
    return gone > sum(len(word) > 2 for word in new_words)


def _changes_address(source: str, long: str, short: str, to: str) -> bool:
    before, after = address_of(source, long, to), address_of(source, short, to)
    if after:
        return after != before and (before is not None or after != "formal")
    # "Wählen Sie" has become "Wähle", an order with no pronoun.
    first = next(iter(_WORD.findall(short.lower())), "")
    lemma = lemma_of(first, to) or first
    return before == "formal" and lemma != first and rules_of(to).is_verb(lemma)
