"""Compares an engine's answers with a reference engine's, on the very steps that a real search takes."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from phrasewright.machine import Precision
from phrasewright.search.batch import Batch
from phrasewright.search.beam import Beam
from phrasewright.search.planning import Codes
from phrasewright.search.protocol import Decoding, Engine, Floats, StepReply, StepRequest
from phrasewright.search.settings import Settings
from phrasewright.text.direction import Direction
from phrasewright.text.encode.segment import prepare
from phrasewright.text.read.words import Lexer
from phrasewright_client.segments import Segment

_TEXTS = [
    "Yesterday we restarted the <b>old computer</b> in {room}.",
    "Save",
    "If the connection fails, the client waits for a few seconds and then tries another server from the list, until it "
    "either succeeds or has tried every one of them at least once.",
    "%1$s shared %2$d photos with your team.",
    "The committee will meet again next week to discuss the remaining amendments to the budget.",
    'She said, "Nobody <i>really</i> knows why prices rose so sharply last year."',
    "Are you sure that you want to delete this folder?",
    "The ferry leaves at 7:45 and reaches the island two hours later.",
]
_STEPS_BETWEEN_JOINS = 5

# The mean error allowed in a probability or an attention weight. No single error may pass ten times that.
TOLERANCES: dict[Precision, float] = {"float32": 0.001, "float16": 0.005, "int8": 0.05}


@dataclass(frozen=True)
class Difference:
    name: str
    mean: float
    worst: float

    def within(self, tolerance: float) -> bool:
        return self.mean <= tolerance and self.worst <= 10 * tolerance  # false for NaN too


def compare(engine: Engine, reference: Engine, direction: Direction, codes: Codes | None = None) -> list[Difference]:
    lexer = Lexer(direction.source.carries)
    sentences = [
        sentence for text in _TEXTS for sentence in prepare(Segment(text, "html"), [], lexer, direction).sentences
    ]
    waiting = [Beam(sentence.source, sentence.direction.vocabulary, Settings(codes=codes)) for sentence in sentences]
    with closing(_Comparing(engine.open(), reference.open())) as decoding:
        batch, step = Batch(decoding), 0
        while waiting or len(batch):
            joining = 2 if step % _STEPS_BETWEEN_JOINS == 0 or not len(batch) else 0
            batch.step(waiting[:joining])
            waiting, step = waiting[joining:], step + 1
    return [Difference(name, float(np.mean(errors)), float(np.max(errors))) for name, errors in decoding.errors.items()]


class _Comparing:
    """Sends each step to both engines, and lets the reference steer the search."""

    def __init__(self, tested: Decoding, reference: Decoding) -> None:
        self._tested, self._reference = tested, reference
        self.errors: dict[str, list[float]] = {}

    def step(self, request: StepRequest) -> StepReply:
        expected = self._reference.step(request)
        actual = self._tested.step(replace(request, wanted=expected.top_tokens))
        for name, ours, theirs in _measures(actual, expected):
            span = min(ours.shape[-1], theirs.shape[-1])
            errors = np.abs(ours[..., :span] - theirs[..., :span]).reshape(len(ours), -1).max(axis=1)
            self.errors.setdefault(name, []).extend(errors.tolist())
        return expected

    def close(self) -> None:
        self._tested.close()
        self._reference.close()


def _measures(actual: StepReply, expected: StepReply) -> Iterator[tuple[str, Floats, Floats]]:
    yield "probabilities of given tokens", np.exp(actual.wanted_scores), np.exp(expected.top_scores)
    # What the reference thinks of the token that the tested engine puts first.
    agreed = np.where(expected.top_tokens == actual.top_tokens[:, :1], np.exp(expected.top_scores), 0).max(axis=1)
    yield "probability of the best token", agreed[:, None], np.exp(actual.top_scores[:, :1])
    yield "attention", actual.attention, expected.attention
    if actual.empty is not None and expected.empty is not None:
        yield "empty model", actual.empty, expected.empty
