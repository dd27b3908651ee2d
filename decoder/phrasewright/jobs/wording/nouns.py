"""Finds the words of an English source that a project should translate in one way. It needs no tagger."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from phrasewright.language.en import FUNCTION_WORDS, GENERAL_WORDS, LIGHT_WORDS, may_be_a_verb, singular_of
from phrasewright.text.edits import Span
from phrasewright.text.read.rough import blank_codes

_TOKEN = re.compile(r"\S*[/_@\\]\S*|\w+(?:[-.'’&]\w+)*|[^\w\s]")
_SHORTEST = 3
_OF_ADJECTIVES = ("tive", "sive", "tic", "ful", "able", "ible", "ous", "less", "lete")
_NO_TERMS = FUNCTION_WORDS | LIGHT_WORDS | GENERAL_WORDS


class Mention(NamedTuple):
    term: str  # in lower case and in the singular
    written: str
    span: Span
    is_noun: bool  # or else it is a participle, such as "forked"


@lru_cache(maxsize=1 << 14)
def mentions_in(text: str) -> list[Mention]:
    """Return each pair of words that stand where nouns do, then each such word and each participle."""
    return sorted(_mentions(text), key=lambda mention: " " not in mention.term)


def _mentions(text: str) -> Iterator[Mention]:
    tokens = list(_TOKEN.finditer(blank_codes(text, "0")))
    words = ["", *(token[0].lower() for token in tokens), ""]
    previous: Mention | None = None
    for token, before, word, after in zip(tokens, words, words[1:], words[2:], strict=False):
        is_ordinary = word.isalpha() and token[0][1:].islower() and len(word) >= _SHORTEST
        term = singular_of(word)
        mention = None
        if is_ordinary and word not in _NO_TERMS and term not in _NO_TERMS:
            if word.endswith("ed") and not word.endswith("eed"):
                # "To be added" is no participle in other languages.
                yield from [Mention(word, token[0], token.span(), is_noun=False)] if before != "be" else ()
            elif not may_be_a_verb(before, word, after) and not word.endswith(_OF_ADJECTIVES):
                mention = Mention(term, token[0], token.span(), is_noun=True)
                yield mention
        if previous and mention and previous.term == previous.written.lower():
            span = previous.span[0], mention.span[1]
            yield Mention(f"{previous.term} {term}", text[slice(*span)], span, is_noun=True)
        previous = mention
