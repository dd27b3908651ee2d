"""Finds the word that existing translations have for a term. It needs no model, since the two occur together."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from phrasewright.jobs.wording.nouns import mentions_in
from phrasewright.jobs.wording.roots import folded, has_word, root_of, words_in
from phrasewright.language.en import FUNCTION_WORDS
from phrasewright.language.stems import stem
from phrasewright.language.table import rules_of
from phrasewright.text.read.rough import blank_codes

Pair = tuple[str, str]

_MOST_PAIRS = 20_000
_SAMPLE = 60  # strings that are read for one term
_LEAST_STRINGS = 3
_LEAST_AGREEMENT = 0.7
_LEAST_DICE = 0.45
_MOST_CANDIDATES = 8
_NEAR_TIE = 0.85
_NEARLY_ALWAYS = 0.75
_FEW_STRINGS = 4  # must all agree
_STARTS_A_PHRASE = re.compile(r"[^\W\d_]{5,}|[^\W\d_]{3,} [^\W\d_]{2}")
_ENDS_A_PHRASE = re.compile(r"(?:[^\W\d_]{2} )?(?:\w['’])?[^\W\d_]{4,}")


class Precedent(NamedTuple):
    word: str
    texts: list[str]  # the folded translations that have the term in their source


class Precedents:
    def __init__(self, pairs: Sequence[Pair], language: str) -> None:
        self._pairs = pairs[:_MOST_PAIRS]
        self._language = language

    def know(self, term: str) -> bool:
        return len(self._alike(term)) >= _LEAST_STRINGS

    def of(self, term: str) -> Precedent | None:
        """Return nothing if the term is rare, or has several translations."""
        alike = self._alike(term)
        sample = dict.fromkeys(alike[:: len(alike) // _SAMPLE + 1])
        pairs = [pair for pair in sample if any(each.term == term for each in mentions_in(pair[0]))]
        if len(pairs) < _LEAST_STRINGS:
            return None
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for word in (word for _, text in pairs for word in dict.fromkeys(words_in(text))):
            spellings[root_of(word, self._language)][word] += 1
        texts = [folded(text) for _, text in pairs]
        in_any_form = sum(stem(term.split()[-1]) in map(stem, words_in(source)) for source, _ in sample)
        recurring = [root for root in spellings if spellings[root].total() > 1 and len(root) > 2]
        root = self._closest_root(recurring, texts, len(alike) * in_any_form / len(sample))
        agreeing = [source for (source, _), text in zip(pairs, texts, strict=True) if root in text]
        if not root or _has_a_rival(term, agreeing, _NEAR_TIE) or len(agreeing) < min(len(pairs), _FEW_STRINGS):
            return None
        word = min(spellings[root], key=lambda word: (len(word), -spellings[root][word]))
        return Precedent(whole_phrase(term, word, pairs, self._language), texts)

    def _closest_root(self, roots: list[str], texts: list[str], sources: float) -> str:
        """Return the root that most of these texts have and few others do, by Dice's coefficient."""
        shares = {root: sum(root in text for text in texts) / len(texts) for root in roots}
        frequent = sorted((root for root in roots if shares[root] >= _LEAST_AGREEMENT), key=lambda it: -shares[it])
        dice = {
            root: shares[root] * min(2 * sources / (sources + self._all_texts.count(root)), 1)
            for root in frequent[:_MOST_CANDIDATES]
        }
        best = max(dice, key=lambda root: (dice[root], len(root)), default="")
        if not best or dice[best] < _LEAST_DICE:
            return ""
        is_tied = any(dice[root] > _NEAR_TIE * dice[best] and root not in best and best not in root for root in dice)
        return "" if is_tied else best

    def _alike(self, term: str) -> list[Pair]:
        """Return the pairs whose source has the term in any form."""
        start = term.removesuffix("y")
        return [self._pairs[index] for index, source in enumerate(self._sources) if start in source]

    @cached_property
    def _sources(self) -> list[str]:
        return [source.lower() for source, _ in self._pairs]

    @cached_property
    def _all_texts(self) -> str:
        return folded("\n".join(text for _, text in self._pairs))


def whole_phrase(term: str, word: str, pairs: Sequence[Pair], language: str) -> str:
    """Return the word with those that nearly always stand beside it, as "base de" does before "données"."""
    pairs = [pair for pair in pairs if has_word(pair[1], word, language)]
    if rules_of(language).compounds or _has_a_rival(term, [source for source, _ in pairs], _NEARLY_ALWAYS):
        return word
    around: Counter[tuple[str, str]] = Counter()
    for _, text in pairs:
        words = blank_codes(text, "|").replace("&", "").lower().rstrip(".:!?…").split()
        at = next((at for at, other in enumerate(words) if has_word(other, word, language)), 0)
        for size in (1, 2):
            before, after = words[max(at - size, 0) : at], words[at + 1 : at + 1 + size]
            if len(before) == size and _STARTS_A_PHRASE.fullmatch(" ".join(before)):
                around[" ".join([before[0].removesuffix("s"), *before[1:]]), ""] += 1
            if len(after) == size and _ENDS_A_PHRASE.fullmatch(" ".join(after)):
                around["", " ".join(after)] += 1
    usual = [each for each, count in around.items() if count >= max(_NEARLY_ALWAYS * len(pairs), _LEAST_STRINGS)]
    start, end = max(usual, key=lambda each: len("".join(each)), default=("", ""))
    return " ".join(filter(None, (start, word, end)))


def _has_a_rival(term: str, sources: list[str], share: float) -> bool:
    """Say whether another word is in that share of these sources too, so that the translation may be that word's."""
    words = Counter(word for source in sources for word in set(map(stem, words_in(source))))
    passed_over = set(map(stem, [*term.split(), *FUNCTION_WORDS]))
    return max((count for word, count in words.items() if word not in passed_over), default=0) >= share * len(sources)
