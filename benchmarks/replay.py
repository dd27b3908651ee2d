"""The search's own processor time: it runs on an engine's recorded replies."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from phrasewright import Glossary, Segment
from phrasewright.bundle import Bundle
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.running.journey import searched
from phrasewright.search.batch import Batch
from phrasewright.search.protocol import Decoding, StepReply, StepRequest
from phrasewright.search.settings import Settings
from phrasewright.text.direction import Direction, Directions
from phrasewright.text.encode.segment import prepare
from phrasewright.text.read.words import Lexer

_SENTENCES_A_BATCH = 24


class _Tape:
    """Records a decoding's replies, and after `rewind` gives them again."""

    def __init__(self, decoding: Decoding) -> None:
        self._decoding, self._replies, self._playing = decoding, [], None

    def rewind(self) -> None:
        self._playing = iter(self._replies)

    def step(self, request: StepRequest) -> StepReply:
        if self._playing:
            return next(self._playing)
        self._replies.append(self._decoding.step(request))
        return self._replies[-1]


def search_seconds(folder: Path, segments: Sequence[Segment], repeats: int = 3) -> float:
    bundle = Bundle.open(folder)
    direction, tape = Directions(bundle).get("en", "de"), _Tape(EmbeddedEngine(bundle).open())
    _search(tape, direction, segments)
    seconds = []
    for _ in range(repeats):
        tape.rewind()
        seconds.append(_search(tape, direction, segments))
    return sorted(seconds)[repeats // 2]


def _search(tape: _Tape, direction: Direction, segments: Sequence[Segment]) -> float:
    lexer = Lexer(direction.source.carries)
    prepared = [prepare(s, [Glossary(s.terms)], lexer, direction) for s in segments]
    waiting = sorted((sentence for each in prepared for sentence in each.sentences), key=lambda s: len(s.source.ids))
    start = time.process_time()
    journeys = [searched(sentence, None, Settings()) for sentence in waiting]
    asked = [(journey, next(journey)[0]) for journey in journeys]
    while asked:
        beams = {search.beam(): journey for journey, search in asked[:_SENTENCES_A_BATCH]}
        del asked[:_SENTENCES_A_BATCH]
        batch = Batch(tape)
        batch.step(list(beams))
        while len(batch):
            batch.step()
        for beam, journey in beams.items():
            with suppress(StopIteration):
                asked.append((journey, journey.send([beam.result])[0]))
    return time.process_time() - start
