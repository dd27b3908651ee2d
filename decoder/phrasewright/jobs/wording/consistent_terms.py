"""Finds the terms that a body of translations renders consistently. It needs no model: they occur together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from phrasewright.language.attested import lemma_of
from phrasewright.language.en import FUNCTION_WORDS
from phrasewright.language.table import rules_of
from phrasewright.text.read.rough import blank_codes

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|[^\w\s]")
_LEAST_AGREEMENT, _LEAST_DICE = 0.8, 0.45
_LONGEST_STRING = 200
_STEM = 0.8  # of a word, which its forms and compounds have too


def consistent_terms(pairs: Iterable[tuple[str, str]], source: str, to: str, least: int) -> dict[str, tuple[str, int]]:
    """Return each term with its translation, and the number of strings that have both."""
    usable = [
        tuple(re.sub(r"[&~]|\S*[/_@]\S*", _nothing_or_a_break, blank_codes(side, "|")) for side in pair)
        for pair in dict.fromkeys(pairs)
        if len(pair[0]) <= _LONGEST_STRING
    ]
    having: dict[str, list[int]] = defaultdict(list)
    for index, (text, _) in enumerate(usable):
        for term in set(_source_terms(text, source)):
            having[term].append(index)
    candidates = [set(_target_terms(text, to)) for _, text in usable]
    overall, found = Counter(term for each in candidates for term in each), {}
    for term, strings in having.items():
        together = (
            Counter(each for index in strings for each in candidates[index]) if len(strings) >= least else Counter()
        )
        dice = {each: 2 * count / (len(strings) + overall[each]) for each, count in together.items()}
        best = max(
            sorted(dice), key=lambda each: (dice[each], each.count(" ") == term.count(" "), len(each)), default=""
        )
        stem = best.lower()[: max(round(_STEM * len(best)), 4)]
        agreeing = sum(stem in usable[index][1].lower() for index in strings)
        if best and dice[best] >= _LEAST_DICE and agreeing >= max(_LEAST_AGREEMENT * len(strings), least):
            found[term] = best, agreeing
    # A pair of words adds nothing where it is translated as one of them is.
    return {
        term: each
        for term, each in found.items()
        if not any(
            found.get(word, ("",))[0].lower() in each[0].lower().split() for word in term.split() if word != term
        )
    }


def _nothing_or_a_break(found: re.Match[str]) -> str:
    """An accelerator's mark is within a word, and a path parts two."""
    return "" if len(found[0]) == 1 else " | "


def _source_terms(text: str, language: str) -> Iterator[str]:
    words = [word if not word[1:].islower() else word.lower() for word in _WORD.findall(text)]
    words = [word if len(word) > 2 and word[0].isalpha() and word not in FUNCTION_WORDS else "" for word in words]
    for before, word in zip(["", *words], words, strict=False):
        base = lemma_of(word, language) if word.endswith("s") and word.islower() else word
        if word and not word.endswith(("ed", "ing")):
            yield base or word
            yield from [f"{before} {base or word}"] if before else ()


def _target_terms(text: str, language: str) -> Iterator[str]:
    words = [word if word[0].isalpha() else "" for word in _WORD.findall(text)]
    keeps_capitals = rules_of(language).capitalizes_nouns
    words = [word if keeps_capitals or not word[1:].islower() else word.lower() for word in words]
    for index, word in enumerate(words):
        if len(word) > 2:
            yield lemma_of(word, language) or word
            for size in () if keeps_capitals else (2, 3):
                phrase = words[index : index + size]
                yield from (
                    [" ".join(phrase)]
                    if len(phrase) == size and all(phrase) and len(phrase[-1]) > 3 and len(word) > 3
                    else ()
                )
