"""Many sentences advancing in one model step. They join and leave at any step."""

from collections.abc import Sequence
from typing import final

import numpy as np

from phrasewright.search.beam import Beam
from phrasewright.search.protocol import Decoding, StepRequest

# Beyond the beam's width, for the end token and for tokens that may not be proposed.
_SPARE_TOKENS = 4


@final
class Batch:
    def __init__(self, decoding: Decoding) -> None:
        self._decoding = decoding
        # Each running beam, with its sentence's index and its first row in the previous step.
        self._running: list[tuple[Beam, int, int]] = []

    def __len__(self) -> int:
        return len(self._running)

    def drop(self, beam: Beam) -> None:
        self._running = [entry for entry in self._running if entry[0] is not beam]

    def step(self, joining: Sequence[Beam] = ()) -> list[Beam]:
        """Advance every sentence by one token, and return those that now have a result."""
        beams = [beam for beam, _, _ in self._running] + list(joining)
        wanted = [tokens for beam in beams for tokens in beam.wanted()]
        request = self._request(beams, joining, wanted)
        reply = self._decoding.step(request)
        if reply.empty is not None:
            for beam, empty in zip(joining, reply.empty, strict=True):
                beam.price_omissions(empty)

        top_tokens: list[list[int]] = reply.top_tokens.tolist()
        top_scores: list[list[float]] = reply.top_scores.tolist()
        wanted_scores: list[list[float]] = reply.wanted_scores.tolist()
        attention = reply.attention
        self._running = []
        first = 0
        for index, beam in enumerate(beams):
            end = first + len(beam.rows)
            tokens = top_tokens[first:end]
            # Each beam sees only its own number of tokens, whatever its neighbours asked for.
            top = beam.settings.beam + _SPARE_TOKENS
            if top < request.top:
                tokens = [each[:top] for each in tokens]
            scored = [_by_token(wanted[row], wanted_scores[row]) for row in range(first, end)]
            beam.advance(tokens, top_scores[first:end], scored, attention[first:end])
            if beam.result is None:
                self._running.append((beam, index, first))
            first = end
        return [beam for beam in beams if beam.result is not None]

    def _request(self, beams: list[Beam], joining: Sequence[Beam], wanted: list[list[int]]) -> StepRequest:
        padded = np.zeros((len(wanted), max(1, max([len(tokens) for tokens in wanted]))), np.int64)
        for row, tokens in enumerate(wanted):
            if tokens:
                padded[row, : len(tokens)] = tokens
        counts = np.array([len(beam.rows) for beam in beams], np.int64)
        parents = [first + row.parent for beam, _, first in self._running for row in beam.rows] + [0] * len(joining)
        return StepRequest(
            kept=[index for _, index, _ in self._running],
            joining=[beam.source.ids for beam in joining],
            row_counts=counts,
            tokens=np.array([row.token for beam in beams for row in beam.rows], np.int64),
            parents=np.array(parents, np.int64),
            positions=np.repeat(np.array([beam.position for beam in beams], np.int64), counts),
            wanted=padded,
            top=max(beam.settings.beam for beam in beams) + _SPARE_TOKENS,
        )


def _by_token(tokens: list[int], scores: list[float]) -> dict[int, float]:
    return {tokens[place]: scores[place] for place in range(len(tokens))}
