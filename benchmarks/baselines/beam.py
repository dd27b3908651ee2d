"""Plain beam search, and with target phrases, dynamic beam allocation (Post and Vilar 2018)."""

import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from phrasewright.bundle import Bundle
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.machine import usable_cores
from phrasewright.search.protocol import StepRequest
from phrasewright.search.settings import Settings
from phrasewright.search.vocabulary import UNKNOWN, Vocabulary
from phrasewright.text.direction import Directions
from phrasewright_client.segments import Segment

_ROWS_A_BATCH = 96

Tokens = tuple[int, ...]


class Hypothesis(NamedTuple):
    score: float
    token: int
    parent: int
    tokens: Tokens
    met: Tokens  # how many tokens of each phrase


class AllocatedBeam:
    """The rows are shared evenly among the numbers of constraint tokens met."""

    def __init__(
        self, ids: list[int], phrases: list[Tokens], vocabulary: Vocabulary, width: int, count: int = 1
    ) -> None:
        self.ids, self.settings = ids, Settings(beam=width)
        self.rows = [Hypothesis(0.0, vocabulary.start_id, 0, (), (0,) * len(phrases))]
        self.position, self._count = 0, count
        self.result: list[Tokens] | None = None  # the best `count`
        self._phrases, self._end = phrases, vocabulary.end_id
        self._finished: list[tuple[float, Tokens]] = []

    def wanted(self) -> list[list[int]]:
        return [[self._phrases[index][row.met[index]] for index in self._open(row.met)] for row in self.rows]

    def advance(self, tops: list[list[tuple[int, float]]], wanted: list[dict[int, float]]) -> None:
        self.position += 1
        candidates = [
            Hypothesis(row.score + score, token, index, (*row.tokens, token), self._met_after(row.met, token))
            for index, row in enumerate(self.rows)
            for token, score in (wanted[index] | dict(tops[index])).items()
            if token != self._end or not self._open(row.met)
        ]
        ranks, ranked = Counter[int](), []
        for candidate in sorted(candidates, reverse=True):
            bank = sum(candidate.met)
            ranked.append((ranks[bank], -bank, candidate))
            ranks[bank] += 1
        chosen = [candidate for *_, candidate in sorted(ranked)]
        width = self.settings.beam
        ended = [each for each in chosen[:width] if each.token == self._end]
        self._finished += [(self.settings.normalized(each.score, self.position), each.tokens[:-1]) for each in ended]
        self.rows = [each for each in chosen if each.token != self._end][:width]
        hope = self.settings.normalized(max(row.score for row in self.rows), self.position + 2)
        best = sorted(self._finished, reverse=True)[: self._count]
        if (len(best) == self._count and best[-1][0] > hope) or self.position > 2 * len(self.ids) + 10:
            self.result = [tokens for _, tokens in best] or [self.rows[0].tokens]

    def _open(self, met: Tokens) -> list[int]:
        """The phrase that is under way, or else all that are not begun."""
        unmet = [index for index, phrase in enumerate(self._phrases) if met[index] < len(phrase)]
        return [index for index in unmet if met[index]] or unmet

    def _met_after(self, met: Tokens, token: int) -> Tokens:
        for index in self._open(met):
            if self._phrases[index][met[index]] == token:
                return (*met[:index], met[index] + 1, *met[index + 1 :])
            if met[index]:
                return self._met_after((*met[:index], 0, *met[index + 1 :]), token)
        return met


def _run(engine: EmbeddedEngine, beams: list[AllocatedBeam]) -> None:
    decoding = engine.open()
    kept, joining = [], [beam.ids for beam in beams]
    first_rows = [0] * len(beams)  # of each beam, in the previous step
    while beams:
        wanted = [tokens for beam in beams for tokens in beam.wanted()]
        width = max(1, *map(len, wanted))
        rows = [
            (row.token, first + row.parent, beam.position)
            for beam, first in zip(beams, first_rows, strict=True)
            for row in beam.rows
        ]
        counts = np.array([len(beam.rows) for beam in beams])
        padded = np.array([tokens + [0] * (width - len(tokens)) for tokens in wanted])
        reply = decoding.step(
            StepRequest(kept, joining, counts, *np.array(rows).T.copy(), padded, beams[0].settings.beam + 4)
        )
        starts = (counts.cumsum() - counts).tolist()
        for beam, start, count in zip(beams, starts, counts, strict=True):
            own = range(start, start + count)
            tops = [
                list(zip(reply.top_tokens[row].tolist(), reply.top_scores[row].tolist(), strict=True)) for row in own
            ]
            beam.advance(tops, [dict(zip(wanted[row], reply.wanted_scores[row].tolist(), strict=False)) for row in own])
        kept, joining = [index for index, beam in enumerate(beams) if beam.result is None], []
        beams, first_rows = [beams[index] for index in kept], [starts[index] for index in kept]


def beam_search(bundle: Bundle, segments: Sequence[Segment], to: str, width: int = 4) -> list[str]:
    """The segments' terms give the target phrases."""
    return [texts[0] for texts in best_lists(bundle, segments, to, width, 1)]


def best_lists(bundle: Bundle, segments: Sequence[Segment], to: str, width: int, count: int) -> list[list[str]]:
    direction, engine = Directions(bundle).get(None, to), EmbeddedEngine(bundle)
    vocabulary = direction.vocabulary
    beams = [
        AllocatedBeam(
            [*direction.prefix, *direction.source.encode(direction.source.fold(segment.text)), vocabulary.end_id],
            [direction.target.encode(direction.fold(term[1])) for term in segment.terms],
            vocabulary,
            width,
            count,
        )
        for segment in segments
    ]

    ordered, size = sorted(beams, key=lambda beam: len(beam.ids)), _ROWS_A_BATCH // width
    with ThreadPoolExecutor(usable_cores()) as pool:
        list(pool.map(partial(_run, engine), [ordered[start : start + size] for start in range(0, len(ordered), size)]))

    def respelled(word: re.Match[str]) -> str:
        """The baseline gets the lexicon too, so that only the searches differ."""
        return (vocabulary.respell and vocabulary.respell(word[0])) or word[0].replace(UNKNOWN, "")

    def text(tokens: Tokens) -> str:
        return re.sub(rf"\w*{UNKNOWN}\w*", respelled, vocabulary.text(tokens)).strip()

    return [list(map(text, beam.result)) for beam in beams]
