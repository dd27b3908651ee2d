"""Single words that the alignment casts doubt on. The checks are strict, so that they are nearly always right."""

from collections.abc import Iterator

import regex

from phrasewright.language.attested import exists, has_word_list, lemma_of
from phrasewright.language.codes import base_language, language_name
from phrasewright.language.en import FUNCTION_WORDS, LIGHT_WORDS
from phrasewright.language.lengths import length_ratio
from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.quality.prose import Word
from phrasewright.text.edits import Span
from phrasewright_client.segments import Link

_WORD = regex.compile(r"\p{L}+")
_SHORTEST = 4
_SHORT_SHARE = 0.9  # of the source's length
_MOST_WORDS = 12
_MAY_BE_A_COMPOUND = regex.compile(r"\p{L}{10}|\p{L}-\p{L}")


@kind("omitted", "“{lost}” seems to be left out")
def omitted(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """A word with no link is mostly in a compound or an idiom, so the text must also be too short for it."""
    is_short = text.prose.size <= _SHORT_SHARE * source.prose.size * min(
        length_ratio(context.source_language, context.language), 1
    )
    if not is_short or len(source.text.split()) > _MOST_WORDS:
        return
    if rules_of(context.language).compounds and _MAY_BE_A_COMPOUND.search(text.text):
        return
    beside_grown = set()
    for link in context.alignment:
        if link.source and link.target and _length(link.target) >= _length(link.source) + _SHORTEST:
            beside_grown |= {link.source[0] - 1, link.source[1] + 1}
    for span in (link.source for link in context.alignment if link.source and not link.target):
        word = source.text[slice(*span)]
        is_joined = "-" in source.text[max(span[0] - 1, 0) : span[1] + 1] or not beside_grown.isdisjoint(span)
        has_meaning = len(word) >= _SHORTEST and word.isalpha() and word.lower() not in FUNCTION_WORDS | LIGHT_WORDS
        if has_meaning and not is_joined:
            yield Evidence([word], source=span)


@kind("untranslated", "“{added}” is still {lost}")
def untranslated(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """Languages borrow English nouns freely. One that capitalizes its nouns shows what was merely copied."""
    own, to = base_language(context.source_language), base_language(context.language)
    for word, link in _own_words(source, text, context, is_in_source=True):
        is_copied = word.text.islower() and (
            rules_of(to).capitalizes_nouns or (own == "en" and word.text in FUNCTION_WORDS)
        )
        if is_copied and context.checks_words and has_word_list(to):
            is_copied = exists(word.text, own) and not (lemma_of(word.text, to) or lemma_of(word.text.capitalize(), to))
        if is_copied:
            yield Evidence([language_name(own)], [word.text], link.source, word.span)


@kind("unknown word", "“{added}” is not in the word list")
def unknown(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    to = base_language(context.language)
    rules = rules_of(to)
    if context.checks_words and rules.has_full_word_list:
        for word, link in _own_words(source, text, context, is_in_source=False):
            if not any(exists(each, to) for each in (word.text, *rules.bases_of(word.text))):
                yield Evidence(added=[word.text], source=link.source, target=word.span)


def _length(span: Span) -> int:
    return span[1] - span[0]


def _own_words(source: Analysis, text: Analysis, context: Context, is_in_source: bool) -> Iterator[tuple[Word, Link]]:
    """Yield the plain words that the translator chose, and that no person has written."""
    given = {word.lower() for word in _WORD.findall(source.text)}
    for link in context.alignment:
        for found in (
            _WORD.finditer(text.text, *link.target) if link.target and link.kind in ("phrase", "insertion") else ()
        ):
            word = found[0]
            around = text.text[max(found.start() - 1, 0) : found.end() + 1].rstrip(".")
            is_plain = len(word) >= _SHORTEST and word[1:].islower() and not regex.search(r"[-&_'’./]", around)
            if is_plain and (word.lower() in given) == is_in_source and word.lower() not in context.known_words:
                yield Word(word, found.span()), link
