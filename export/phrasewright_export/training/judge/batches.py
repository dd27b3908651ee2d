"""Batches in which each pair is a hard negative for the others: one language, like lengths and near sources."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from phrasewright.files.checking import syntax_of
from phrasewright.files.formats.document import Unit
from phrasewright.language.codes import base_language
from phrasewright.quality.analysis import analysed
from phrasewright_export.training.judge.corpus import Catalogue
from phrasewright_export.training.judge.negatives import (
    letters_of,
    near_sources,
    reversed_meaning,
    without_a_clause,
)

LEAST_PAIRS = 3000  # of a language that the judge is to know

_PAIRS = 40
_MADE_NEGATIVES = 5  # on each side
_LONGEST = 170  # characters
_SAME_LENGTH = 400  # pairs among which a batch is chosen
_FULL_WEIGHT = 20_000  # pairs, from which on a language is drawn as often as any


class Batch(NamedTuple):
    """The first `pairs` sources and texts are pairs. The others translate none of them."""

    sources: list[str]
    texts: list[str]
    pairs: int


def prose_pair(unit: Unit) -> tuple[str, str]:
    syntax = syntax_of(unit)
    source = analysed(unit.segment.text, syntax, unit.segment.markup)
    text = analysed(unit.existing or "", syntax, unit.segment.markup)
    return source.prose.text.strip(), text.prose.text.strip()


class Sampler:
    def __init__(self, catalogues: Iterable[Catalogue], seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._by_language: dict[str, list[list[Unit]]] = defaultdict(list)
        for catalogue in catalogues:
            units = [unit for unit in catalogue.units if len(unit.segment.text) <= _LONGEST]
            if len(units) >= 2 * _PAIRS:
                units.sort(key=lambda unit: len(unit.segment.text))
                self._by_language[base_language(catalogue.language)].append(units)
        sizes = {language: sum(map(len, projects)) for language, projects in self._by_language.items()}
        self.languages = {language: size for language, size in sorted(sizes.items()) if size >= LEAST_PAIRS}

    def __iter__(self) -> Iterator[Batch]:
        weights = [min(size, _FULL_WEIGHT) ** 1.5 for size in self.languages.values()]
        while True:
            [language] = self._random.choices(list(self.languages), weights)
            projects = self._by_language[language]
            [units] = self._random.choices(projects, [len(each) ** 0.7 for each in projects])
            batch = self._batch(units)
            if batch.pairs >= _PAIRS // 2:
                yield batch

    def _batch(self, units: list[Unit]) -> Batch:
        width = min(_SAME_LENGTH, max(len(units) // 5, 2 * _PAIRS))
        start = self._random.randint(0, len(units) - width)
        alike = units[start : start + width]
        written = [unit.segment.text for unit in alike]
        pairs: list[tuple[str, str]] = []
        seen = {""}
        for seed in self._random.sample(range(width), _PAIRS):
            for place in [seed, *near_sources(written[seed], written, 2)]:
                source, text = prose_pair(alike[place])
                names = {letters_of(source), letters_of(text)}
                if len(pairs) < _PAIRS and len(names) == 2 and seen.isdisjoint(names):
                    seen |= names
                    pairs.append((source, text))
        sources = [source for source, _ in pairs]
        texts = [text for _, text in pairs]
        flipped = [reversed_meaning(source, self._random) for source in sources]
        cut = [without_a_clause(text, self._random) for source, text in pairs if source.count(" ") >= 2]
        for side, made in ((sources, flipped), (texts, cut)):
            side += [each for each in made if letters_of(each) not in seen][:_MADE_NEGATIVES]
        return Batch(sources, texts, len(pairs))
