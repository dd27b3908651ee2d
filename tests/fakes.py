"""Models behind the search's protocol that are plain functions of the source and the target prefix."""

from unittest.mock import patch

import numpy as np

from phrasewright import Translator
from phrasewright.search.batch import Batch
from phrasewright.search.protocol import Batching, StepReply


class FakeEngine:
    """`model(source, prefix)` gives next-token log-probabilities and attention [2, len(source)]."""

    batching = Batching.padded("int8")

    def __init__(self, model, empty=lambda source: np.full(len(source), 0.3)):
        self.model, self.empty = model, empty
        self.requests = []

    def open(self):
        return FakeDecoding(self)

    def close(self):
        pass


class FakeDecoding:
    def __init__(self, engine):
        self.engine, self.sources, self.prefixes = engine, [], []

    def step(self, request):
        self.engine.requests.append(request)
        self.sources = [self.sources[index] for index in request.kept] + [tuple(ids) for ids in request.joining]
        self.prefixes = [
            (*self.prefixes[parent], int(token)) if position else ()
            for token, parent, position in zip(request.tokens, request.parents, request.positions, strict=True)
        ]
        assert [len(prefix) for prefix in self.prefixes] == request.positions.tolist()
        span = max(map(len, self.sources))
        sources = [source for source, count in zip(self.sources, request.row_counts, strict=True) for _ in range(count)]
        replies = [self.engine.model(source, prefix) for source, prefix in zip(sources, self.prefixes, strict=True)]
        scores = np.array([scores for scores, _ in replies])
        attention = np.array([np.pad(rows, ((0, 0), (0, span - rows.shape[1]))) for _, rows in replies], np.float32)
        top = np.argsort(-scores, axis=1)[:, : request.top]
        empty = [np.pad(self.engine.empty(ids), (0, span - len(ids))) for ids in request.joining]
        return StepReply(
            top,
            np.take_along_axis(scores, top, axis=1),
            np.take_along_axis(scores, request.wanted, axis=1),
            attention,
            np.array(empty, np.float32) if empty else None,
        )

    def close(self):
        pass


def random_model(size, seed=0, end_bias=0.0, end_id=1):
    def model(source, prefix):
        generator = np.random.default_rng([seed, len(prefix), *source, *prefix])
        logits = 2 * generator.normal(size=size)
        logits[end_id] += end_bias
        return logits - np.logaddexp.reduce(logits), generator.dirichlet(np.full(len(source), 0.15), size=2)

    return model


def copying_model(size, prefix_length):
    """Repeats its source, attending to the token that it copies."""

    def model(source, prefix):
        place = min(prefix_length + len(prefix), len(source) - 1)
        scores = np.full(size, -30.0)
        scores[source[place]] = 0.0
        attention = np.zeros((2, len(source)))
        attention[0, place - 1] = attention[1, place] = 1.0
        return scores, attention

    return model


def translator_on(bundle, engine, **options):
    with patch("phrasewright.translator.open_engine", return_value=engine):
        return Translator(bundle.folder, **options)


def search(engine, *beams):
    batch = Batch(engine.open())
    batch.step(beams)
    while len(batch):
        batch.step()
    return [beam.result for beam in beams]
