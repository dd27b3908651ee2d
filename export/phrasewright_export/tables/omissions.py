"""What the empty model learns from: which source words of a corpus have no link."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from phrasewright.alignment.aligner import MAX_TOKENS, encode_source
from phrasewright.text.direction import Direction
from phrasewright_export.tables.extraction import AlignedPair

_MOST_SENTENCES = 300_000
_PRIOR_COUNT = 2


@dataclass(frozen=True, slots=True)
class Omissions:
    ids: NDArray[np.int32]
    edges: NDArray[np.int32]  # [words + 1] where each word begins among the ids
    unlinked: NDArray[np.bool_]  # [words]

    def words(self) -> Iterator[tuple[bytes, bool]]:
        spelled = (self.ids[start:stop].tobytes() for start, stop in pairwise(self.edges))
        return zip(spelled, self.unlinked.tolist(), strict=True)


def sample_omissions(
    pairs: Iterable[AlignedPair], direction: Direction, sample: list[Omissions]
) -> Iterator[AlignedPair]:
    """Pass the pairs on, and fill `sample` evenly from them, so that a corpus is aligned only once."""
    sampler = random.Random(0)
    for seen, pair in enumerate(pairs):
        yield pair
        slot = len(sample) if len(sample) < _MOST_SENTENCES else sampler.randint(0, seen)
        if slot >= _MOST_SENTENCES or not pair.links:
            continue
        encoded, linked = encode_source(pair.source, direction, keeps_spaces=True), {i for i, _ in pair.links}
        if len(encoded.ids) <= MAX_TOKENS:
            edges = [*(word.start for word in encoded.words), encoded.words[-1].stop]
            unlinked = np.array([index not in linked for index in range(len(pair.source))])
            sample[slot : slot + 1] = [Omissions(np.array(encoded.ids, np.int32), np.array(edges, np.int32), unlinked)]


def frequency_log_loss(training: Sequence[Omissions], held_out: Sequence[Omissions]) -> float:
    """Return the loss of a baseline that gives each word the share of its occurrences that had no link."""
    counts = Counter(word for sentence in training for word in sentence.words())
    overall = (sum(count for (_, unlinked), count in counts.items() if unlinked) + 1) / (counts.total() + 2)
    losses = [
        -math.log(
            (counts[word, unlinked] + _PRIOR_COUNT * (overall if unlinked else 1 - overall))
            / (counts[word, True] + counts[word, False] + _PRIOR_COUNT)
        )
        for sentence in held_out
        for word, unlinked in sentence.words()
    ]
    return sum(losses) / len(losses)
