"""Finds the texts that seem to belong to another string, or to an older source."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phrasewright.files.checking import analysis_of
from phrasewright.jobs.checks.findings import Finding
from phrasewright.jobs.sync.plan.operations import FilePlan
from phrasewright.jobs.sync.reporting.warnings import Translated, current_texts
from phrasewright.judge.encoder import Reading
from phrasewright.judge.model import DOUBTFUL, Judge, Opinion, Pair
from phrasewright.quality.prose import Prose

# Chosen on the development projects.
_LEAST_DOUBT = 4.0
_LEAST_WORDS_ALONE = 4  # a shorter label is translated too freely to be doubted with no other evidence
_CANDIDATES = 3
_FITS = 0.9
_ALIKE = 0.45  # the cosine of two sources
_TEXTS_AT_ONCE = 256


class Doubt(NamedTuple):
    size: float  # the log odds against the text
    finding: Finding


class _Sources:
    """The sources of one file, as the judge has read them."""

    def __init__(self, judge: Judge, plan: FilePlan) -> None:
        units = [unit for unit in plan.pair.strings.values() if not unit.is_constant and analysis_of(unit).prose.words]
        self.keys = [unit.key for unit in units]
        self.prose = [analysis_of(unit).prose for unit in units]
        self.readings = judge.encoder.read([each.text for each in self.prose])
        self.places = {key: place for place, key in enumerate(self.keys)}
        self._means = np.array([reading.mean for reading in self.readings])

    def are_alike(self, first: int, second: int) -> bool:
        is_one_word = min(len(self.prose[each].words) for each in (first, second)) < 2
        return is_one_word or float(self._means[first] @ self._means[second]) >= _ALIKE

    def nearest(self, reading: Reading) -> list[int]:
        return [int(place) for place in np.argsort(-(self._means @ reading.mean))[:_CANDIDATES]]


class MeaningCheck:
    """It reads each source file once, for all languages."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._sources: dict[tuple[str, ...], _Sources] = {}

    def doubts(self, plan: FilePlan) -> Iterator[Doubt]:
        name = tuple(key + unit.segment.text for key, unit in plan.pair.strings.items())
        if name not in self._sources:
            self._sources[name] = _Sources(self._judge, plan)
        sources = self._sources[name]
        texts = [each for each in current_texts([plan]) if each.source.key in sources.places]
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            yield from self._of_texts(texts[start : start + _TEXTS_AT_ONCE], sources)

    def _of_texts(self, texts: Sequence[Translated], sources: _Sources) -> Iterator[Doubt]:
        proses = [analysis_of(each.source, each.text).prose for each in texts]
        readings = self._judge.encoder.read([prose.text for prose in proses])
        for text, prose, reading in zip(texts, proses, readings, strict=True):
            if prose.words and (doubt := self._of_text(text, prose, reading, sources)):
                yield doubt

    def _of_text(self, text: Translated, prose: Prose, reading: Reading, sources: _Sources) -> Doubt | None:
        purpose = text.plan.pair.purpose

        def opinion(place: int) -> Opinion:
            pair = Pair(sources.prose[place], prose, (purpose.source, purpose.to))
            return self._judge.opinion(pair, sources.readings[place], reading)

        own = opinion(sources.places[text.source.key])
        if own.confidence >= DOUBTFUL:
            return None
        size = _odds_against(own.confidence)
        fit, other = max((opinion(place).confidence, place) for place in sources.nearest(reading))
        message = f"{text.text[:200]!r} does not seem to translate {text.source.segment.text[:200]!r}"
        is_long = len(own.pair.source.words) >= _LEAST_WORDS_ALONE
        if fit >= _FITS:
            # A label with the words of another may only be its synonym.
            may_be_a_synonym = not is_long and sources.are_alike(sources.places[text.source.key], other)
            size += -1 if may_be_a_synonym else min(-_odds_against(fit), 4 if is_long else 2)
            message += f"; it fits {text.plan.pair.strings[sources.keys[other]].segment.text[:200]!r}"
        elif not is_long:
            return None
        return Doubt(size, text.finding("meaning", message)) if size >= _LEAST_DOUBT else None


def _odds_against(confidence: float) -> float:
    return math.log((1 - confidence + 1e-6) / (confidence + 1e-6))
