"""Why a translation may be wrong, in plain words. Each reason points at its words."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import regex

from phrasewright.language.attested import exists, has_word_list
from phrasewright.language.codes import base_language, language_name
from phrasewright.language.en import FUNCTION_WORDS
from phrasewright.language.table import rules_of
from phrasewright.text.edits import Span
from phrasewright_client.segments import Translation

ReasonKind = Literal["omitted", "untranslated", "unknown word", "negation", "too long", "inconsistent", "warning"]

_WORD = regex.compile(r"\p{L}+")
_SHORTEST = 4
_USUALLY_LEFT_OUT = frozenset(["please"])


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
    found = [*_omitted(source, translation), *_negation(source, translation.text, own, to)]
    for reason in _foreign_words(source, translation, own, to, checks_words and has_word_list(to)):
        if reason.target and translation.text[slice(*reason.target)].lower() not in known_words:
            found.append(reason)
    return found


def _omitted(source: str, translation: Translation) -> Iterator[Reason]:
    """A word beside a long compound is usually in it."""
    links = [link for link in translation.alignment if link.source]
    grown = {
        edge
        for link in links
        if link.source
        and link.target
        and link.target[1] - link.target[0] >= link.source[1] - link.source[0] + _SHORTEST
        for edge in (link.source[0] - 1, link.source[1] + 1)
    }
    for link in links:
        word = source[slice(*link.source)] if link.source and not link.target else ""
        is_content = (
            len(word) >= _SHORTEST and word.isalpha() and word.lower() not in FUNCTION_WORDS | _USUALLY_LEFT_OUT
        )
        if is_content and link.source and grown.isdisjoint(link.source):
            yield Reason("omitted", f"“{word}” seems to be left out", link.source)


def _negation(source: str, target: str, own: str, to: str) -> Iterator[Reason]:
    ours, theirs = rules_of(own), rules_of(to)
    if not ours.negation or not theirs.negation:
        return
    said, written = regex.search(ours.negation, source), regex.search(theirs.negation, target)
    if said and not written and not regex.search(theirs.implied_negation, target):
        yield Reason("negation", f"the negation “{said[0]}” seems to be lost", said.span())
    # "Unsaved changes" may become "not saved", but not "no changes".
    elif written and not said and (written["none"] or not regex.search(ours.implied_negation, source)):
        yield Reason("negation", f"“{written[0]}” adds a negation", None, written.span())


def _foreign_words(source: str, translation: Translation, own: str, to: str, has_list: bool) -> Iterator[Reason]:
    given = {word.lower() for word in _WORD.findall(source)}
    for link in translation.alignment:
        if not link.target or link.kind not in ("phrase", "insertion"):
            continue
        for word in _WORD.finditer(translation.text, *link.target):
            text, is_given = word[0], word[0].lower() in given
            if len(text) < _SHORTEST or not text[1:].islower() or (has_list and exists(text, to)):
                continue
            if is_given and (
                exists(text.lower(), own) if has_list else text.islower() and rules_of(to).capitalizes_nouns
            ):
                yield Reason("untranslated", f"“{text}” is still {language_name(own)}", link.source, word.span())
            elif has_list and not is_given:
                yield Reason("unknown word", f"“{text}” is not in the word list", link.source, word.span())
