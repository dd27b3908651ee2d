"""Why a translation may be wrong, in plain words. Each reason points at its words."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import regex

from phrasewright.language.attested import exists, has_word_list, lemma_of
from phrasewright.language.codes import base_language, language_name
from phrasewright.language.en import FUNCTION_WORDS, LIGHT_WORDS, MAY_BECOME_NEGATIVE
from phrasewright.language.table import rules_of
from phrasewright.text.edits import Span
from phrasewright_client.segments import Translation

ReasonKind = Literal["omitted", "untranslated", "unknown word", "negation", "too long", "inconsistent", "warning"]

_WORD = regex.compile(r"\p{L}+")
_SHORTEST = 4
_SHORT_SHARE = 0.9  # of the source's length
_MOST_WORDS = 12
_MAY_BE_A_COMPOUND = regex.compile(r"\p{L}{10}|\p{L}-\p{L}")


class Reason(NamedTuple):
    kind: ReasonKind
    message: str
    source: Span | None = None
    target: Span | None = None


MAY_CHANGE_THE_MEANING = Reason("warning", "an alternative follows another plan, and may change the meaning")


def reasons(
    source: str,
    translation: Translation,
    languages: tuple[str, str],
    checks_words: bool = True,
    known_words: Collection[str] = (),
) -> list[Reason]:
    """Checking words loads the target's word list. `known_words` are in lower case, and people have written them."""
    own, to = map(base_language, languages)
    found = [*_omitted(source, translation, to), *_negation(source, translation.text, own, to)]
    for reason in _foreign_words(source, translation, own, to, checks_words and has_word_list(to)):
        if reason.target and translation.text[slice(*reason.target)].lower() not in known_words:
            found.append(reason)
    return found


def _omitted(source: str, translation: Translation, to: str) -> Iterator[Reason]:
    """A word with no link is mostly in a compound or an idiom, so the translation must also be too short for it."""
    if len(translation.text) > _SHORT_SHARE * len(source) or len(source.split()) > _MOST_WORDS:
        return
    if rules_of(to).compounds and _MAY_BE_A_COMPOUND.search(translation.text):
        return
    links = [(link.source, link.target) for link in translation.alignment]
    grown = set()
    for own, written in links:
        if own and written and written[1] - written[0] >= own[1] - own[0] + _SHORTEST:
            grown |= {own[0] - 1, own[1] + 1}
    for span, written in links:
        if not span or written or not grown.isdisjoint(span):
            continue
        word = source[slice(*span)]
        is_joined = "-" in source[max(span[0] - 1, 0) : span[1] + 1]
        if (
            len(word) >= _SHORTEST
            and word.isalpha()
            and word.lower() not in FUNCTION_WORDS | LIGHT_WORDS
            and not is_joined
        ):
            yield Reason("omitted", f"“{word}” seems to be left out", span)


def _negation(source: str, target: str, own: str, to: str) -> Iterator[Reason]:
    ours = rules_of(own)
    theirs = rules_of(to)
    if not ours.negation or not theirs.negation:
        return
    said = regex.search(ours.negation, source)
    written = regex.search(theirs.negation, target)
    if said and not written and not regex.search(theirs.implied_negation, target):
        yield Reason("negation", f"the negation “{said[0]}” seems to be lost", said.span())
    if said or not written or (own == "en" and MAY_BECOME_NEGATIVE.search(source)):
        return
    # "Unsaved changes" may become "not saved", but not "no changes".
    if written["none"] or not regex.search(ours.implied_negation, source):
        yield Reason("negation", f"“{written[0]}” adds a negation", None, written.span())


def _foreign_words(source: str, translation: Translation, own: str, to: str, has_list: bool) -> Iterator[Reason]:
    """Languages borrow English nouns freely. One that capitalizes its nouns shows what was merely copied."""
    rules = rules_of(to)
    given = {word.lower() for word in _WORD.findall(source)}
    for link in translation.alignment:
        if not link.target or link.kind not in ("phrase", "insertion"):
            continue
        for word in _WORD.finditer(translation.text, *link.target):
            text = word[0]
            around = translation.text[max(word.start() - 1, 0) : word.end() + 1]
            if len(text) < _SHORTEST or not text[1:].islower() or regex.search(r"[-&_'’./]", around.rstrip(".")):
                continue
            if text.lower() in given:
                is_copied = text.islower() and (rules.capitalizes_nouns or (own == "en" and text in FUNCTION_WORDS))
                if is_copied and (not has_list or (exists(text, own) and not _is_listed(text, to))):
                    yield Reason("untranslated", f"“{text}” is still {language_name(own)}", link.source, word.span())
            elif (
                has_list
                and rules.has_full_word_list
                and not any(exists(each, to) for each in (text, *rules.bases_of(text)))
            ):
                yield Reason("unknown word", f"“{text}” is not in the word list", link.source, word.span())


def _is_listed(word: str, language: str) -> bool:
    return bool(lemma_of(word, language) or lemma_of(word.capitalize(), language))
