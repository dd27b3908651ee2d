"""An engine that records how it is used."""

import threading
import time

from phrasewright.engine.choice import CheckedEngine
from phrasewright.search.protocol import Decoding, StepReply, StepRequest
from phrasewright.service.processes.messages import ModelUsage


class Meter:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._usage = ModelUsage()

    def record(self, request: StepRequest, engine_seconds: float, search_seconds: float) -> None:
        with self._lock:
            usage = self._usage
            usage.batch_sizes.append(len(request.row_counts))
            usage.engine_seconds += engine_seconds
            usage.search_seconds += search_seconds
            usage.source_tokens += sum(map(len, request.joining))
            usage.target_tokens += len(request.row_counts)
            usage.rows += len(request.tokens)

    def take_usage(self) -> ModelUsage:
        with self._lock:
            usage, self._usage = self._usage, ModelUsage()
        return usage


class MeteredEngine:
    def __init__(self, engine: CheckedEngine, meter: Meter) -> None:
        self._engine = engine
        self._meter = meter
        self.batching = engine.batching

    def check(self) -> None:
        self._engine.check()

    def close(self) -> None:
        self._engine.close()

    def open(self) -> "_MeteredDecoding":
        return _MeteredDecoding(self._meter, self._engine.open())


class _MeteredDecoding:
    """The time between one reply and the next request is the search's."""

    def __init__(self, meter: Meter, decoding: Decoding) -> None:
        self._meter, self._decoding = meter, decoding
        self._replied = time.perf_counter()

    def step(self, request: StepRequest) -> StepReply:
        asked = time.perf_counter()
        reply = self._decoding.step(request)
        searched, self._replied = asked - self._replied, time.perf_counter()
        self._meter.record(request, self._replied - asked, searched)
        return reply

    def close(self) -> None:
        self._decoding.close()
