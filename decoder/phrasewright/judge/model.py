"""The judge: how likely it is that a text says what its source says."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phrasewright.judge.encoder import Encoder, Reading
from phrasewright.judge.evidence import evidence, relative_length
from phrasewright.judge.folder import read_manifest
from phrasewright.language.codes import base_language
from phrasewright.language.lengths import length_ratio
from phrasewright.quality.prose import Prose
from phrasewright.search.protocol import Floats
from phrasewright.text.edits import Span

# Chosen on the development projects. People translate a sentence less freely than a label.
_SURELY_WRONG = 0.04
_SURELY_WRONG_IF_SHORT = 0.05
_SURELY_WRONG_IF_A_SENTENCE = 0.065
_SURELY_WRONG_IF_CUT = 0.15
_LONGEST_CUT = 0.6  # of the length that its language usually needs
_MOST_WORDS_OF_A_SHORT_ONE = 2
_FEWEST_WORDS_OF_A_SENTENCE = 8
DOUBTFUL = 0.5
_PAIRS_AT_ONCE = 256


class Pair(NamedTuple):
    source: Prose
    text: Prose
    languages: tuple[str, str]


class Opinion(NamedTuple):
    pair: Pair
    confidence: float
    cosines: Floats  # between the source's tokens and the text's
    source_spans: list[Span]  # of those tokens, in the prose
    text_spans: list[Span]

    @property
    def is_surely_wrong(self) -> bool:
        source, text, languages = self.pair
        if len(source.words) <= _MOST_WORDS_OF_A_SHORT_ONE:
            return self.confidence < _SURELY_WRONG_IF_SHORT
        if relative_length(source, text, length_ratio(*languages)) < _LONGEST_CUT:
            return self.confidence < _SURELY_WRONG_IF_CUT
        is_a_sentence = len(source.words) >= _FEWEST_WORDS_OF_A_SENTENCE
        return self.confidence < (_SURELY_WRONG_IF_A_SENTENCE if is_a_sentence else _SURELY_WRONG)


class Judge:
    def __init__(self, folder: Path, triton: str | None = None, threads: int = 1) -> None:
        manifest = read_manifest(folder)
        self.encoder = Encoder(folder, manifest.name, triton, threads)
        self._languages = {"en", *manifest.languages}
        self._head = {name: np.array(values, np.float32) for name, values in manifest.head.items()}

    def knows(self, language: str) -> bool:
        return base_language(language) in self._languages

    def opinions(self, pairs: Sequence[Pair]) -> Iterator[Opinion]:
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            batch = pairs[start : start + _PAIRS_AT_ONCE]
            readings = self.encoder.read([prose.text for pair in batch for prose in pair[:2]])
            yield from map(self.opinion, batch, readings[::2], readings[1::2])

    def opinion(self, pair: Pair, ours: Reading, theirs: Reading) -> Opinion:
        confidence = float(not ours.spans and not theirs.spans)
        if ours.spans and theirs.spans:
            found = evidence(pair.source, pair.text, ours, theirs, length_ratio(*pair.languages))
            hidden = np.tanh(self._head["first"] @ np.array(found, np.float32) + self._head["first_bias"])
            odds = float(self._head["second"] @ hidden + self._head["second_bias"][0])
            confidence = 1 / (1 + math.exp(-odds))
        return Opinion(pair, confidence, ours.tokens @ theirs.tokens.T, ours.spans, theirs.spans)
