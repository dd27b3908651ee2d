"""Which words a memory's translators use for a source's words. It needs no model.

A target word is linked to the words of its source that it most often occurs with. It is offered only if the new source
has all of those, so that "started" lends nothing to "stopped".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from phrasewright.text.hints import stem_of
from phrasewright.text.read.rough import blank_codes
from phrasewright_client.segments import Hint

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*['’]?")
_LONGEST = 40  # words of a pair that is learned from
_SAMPLE = 100  # pairs that show what a source word occurs with
_NEAR_TIE = 0.9
_LEAST_DICE = 0.05
_SHARPNESS = 5
_PRIOR = 0.12  # so that a word from dissimilar pairs alone weighs little
_LEAST_WEIGHT = 0.2
_MOST_HINTS = 24


def words_of(text: str) -> list[str]:
    return _WORD.findall(blank_codes(text).replace("&", ""))


@lru_cache(1 << 16)
def _target_stem(word: str) -> str:
    return word.lower()[: max(5, len(word) - 2)] if len(word) < 8 else word.lower()[:7]


class Similar(NamedTuple):
    number: int  # of the pair
    similarity: float  # from 0 to 1


class Usage:
    """`pair_at` gives a source and its translation."""

    def __init__(self, pair_at: Callable[[int], tuple[str, str]]) -> None:
        self._pair_at = pair_at
        self.having: dict[str, list[int]] = defaultdict(list)  # by source stem
        self._target_counts: Counter[str] = Counter()
        self._companions = lru_cache(1 << 14)(self._count_companions)
        self._links = lru_cache(1 << 14)(self._link)

    def add(self, index: int) -> None:
        source, target = map(words_of, self._pair_at(index))
        for stem in set(map(stem_of, source)):
            self.having[stem].append(index)
        self._target_counts.update(set(map(_target_stem, target)))

    def hints(self, text: str, pairs: Sequence[Similar]) -> list[Hint]:
        present = set(map(stem_of, words_of(text)))
        chances: dict[str, float] = defaultdict(float)  # how often each source word could have been translated so
        votes: dict[tuple[str, str], float] = defaultdict(float)
        before: dict[tuple[str, str], set[str]] = defaultdict(set)
        for index, similarity in pairs:
            weight = similarity**_SHARPNESS
            stems, links = self._links(index)
            for stem in stems & present:
                chances[stem] += weight
            previous = ""
            for word, sources in links:
                if sources and present.issuperset(sources):
                    votes[" ".join(sources), word] += weight
                    before[" ".join(sources), word].add(previous)
                previous = word
        found = []
        for (source, word), weight in votes.items():
            share = min(weight / (min(chances[stem] for stem in source.split()) + _PRIOR), 1.0)
            if share >= _LEAST_WEIGHT and len(word) <= _LONGEST and len(source) < 500:
                found.append(
                    Hint(
                        source,
                        word,
                        round(share, 2),
                        tuple(sorted(each[-_LONGEST:] for each in before[source, word])[:20]),
                    )
                )
        return sorted(found, key=lambda hint: -hint.weight)[:_MOST_HINTS]

    def _link(self, index: int) -> tuple[set[str], list[tuple[str, list[str]]]]:
        """A pair's source stems, and each of its target words with those that it is linked to."""
        source, target = map(words_of, self._pair_at(index))
        stems = set(map(stem_of, source))
        if max(len(source), len(target)) > _LONGEST:
            return set(), []
        links = []
        for word in target:
            dice = {stem: self._companions(stem).get(_target_stem(word), 0.0) for stem in stems}
            least = max(_NEAR_TIE * max(dice.values(), default=0), _LEAST_DICE)
            links.append((word, sorted(stem for stem in stems if dice[stem] >= least)))
        return stems, links

    def _count_companions(self, stem: str) -> dict[str, float]:
        """Dice's coefficient for each target stem, from a sample of the pairs."""
        having = self.having[stem]
        sample = having[:: len(having) // _SAMPLE + 1]
        together = Counter(
            each for index in sample for each in set(map(_target_stem, words_of(self._pair_at(index)[1])))
        )
        scale = len(having) / len(sample)
        return {each: 2 * count * scale / (len(having) + self._target_counts[each]) for each, count in together.items()}
