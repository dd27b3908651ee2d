import threading

import pytest

from fakes import FakeEngine, random_model, translator_on
from phrasewright import Segment, Translator
from phrasewright.engine.native import NativeDecoding, NativeEngine
from phrasewright.search.protocol import Batching


class GatedEngine(FakeEngine):
    def __init__(self, model):
        super().__init__(model)
        self._reached, self.gate = threading.Event(), threading.Event()

    def hold(self, translator):
        """Keeps the worker in a step of its own until the gate opens, so that all that is submitted meanwhile waits."""
        holding = translator.submit("hold", to="de")
        self._reached.wait()
        holding.cancel()

    def open(self):
        self._reached.set()
        self.gate.wait()
        return super().open()


def test_a_small_call_overtakes_a_backlog_in_a_shared_batch(tiny_bundle):
    engine = GatedEngine(random_model(160, end_bias=6))
    with translator_on(tiny_bundle, engine, threads=1) as translator:
        engine.hold(translator)
        backlog = [translator.submit(f"word {n} here", to="de", caller="large") for n in range(99)]
        backlog += [translator.submit(f"word {n} there", to="de", caller="large") for n in range(99)]
        done_before = []
        small = translator.submit("small call", to="de")
        small.add_done_callback(lambda _: done_before.append(sum(future.done() for future in backlog)))
        engine.gate.set()
        for future in backlog:
            future.result()
    assert done_before[0] < len(backlog) / 3
    assert len(engine.requests[1].joining) > 5


def test_a_backlog_keeps_the_steps_of_an_engine_full_if_it_does_not_pad(default_bundle, monkeypatch):
    steps, step = [], NativeDecoding.step
    monkeypatch.setattr(NativeDecoding, "step", lambda self, request: (steps.append(request), step(self, request))[1])
    monkeypatch.setattr(NativeEngine, "batching", Batching(400, pads=False))
    with Translator(default_bundle.folder, threads=1) as own:
        list(own.translate_many([f"Open file {n}" + " and close it" * (n % 4) for n in range(60)], to="de"))
    last_join = max(index for index, request in enumerate(steps) if request.joining)
    assert all(request.kept for request in steps[1 : last_join + 1]) and last_join > 10


def test_cancelling_stops_the_work(tiny_bundle):
    endless, futures = random_model(160, end_bias=-50), []

    def model(source, prefix):
        if len(prefix) == 3:
            futures[0].cancel()
        return endless(source, prefix)

    engine = GatedEngine(model)
    with translator_on(tiny_bundle, engine, threads=1) as translator:
        engine.hold(translator)
        futures += [translator.submit(text, to="de") for text in ("cancelled midway", "cancelled early", "kept")]
        futures[1].cancel()
        engine.gate.set()
        futures[2].result()
    assert [len(request.row_counts) for request in engine.requests[1:7]] == [2, 2, 2, 2, 1, 1]


def test_an_engine_failure_reaches_the_caller_and_the_worker_lives_on(tiny_bundle):
    engine = FakeEngine(lambda source, prefix: 1 / 0)
    with translator_on(tiny_bundle, engine, threads=1) as translator:
        with pytest.raises(ZeroDivisionError):
            translator.translate("first", to="de")
        engine.model = random_model(160, end_bias=6)
        assert translator.translate("second", to="de").text


def test_a_repeated_segment_is_translated_once(tiny_bundle):
    engine = FakeEngine(random_model(160, end_bias=6))
    segments = ["So", "No", "So", Segment("So", "html"), Segment("So", terms=[["so", "x"]]), "So"]
    with translator_on(tiny_bundle, engine, threads=1) as translator:
        results = list(translator.translate_many(segments, to="de"))
    assert results[0] == results[2] == results[5] != results[4]
    assert sum(len(request.joining) for request in engine.requests) == 3
