"""Prometheus metrics. The search processes report to the front one, so a scrape covers them all."""

import collections
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Metric, ProcessCollector

from phrasewright.service.observing.tracing import Tracer
from phrasewright.service.observing.visit import Visit
from phrasewright.service.processes.messages import ModelUsage, Outcome
from phrasewright_client.segments import Translation

log = logging.getLogger("phrasewright")

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_SENTENCES = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self.characters = collections.Counter[str]()  # translated for each team since the start
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, description: str, *labels: str) -> Counter:
            return Counter(f"phrasewright_{name}", description, labels, registry=registry)

        def histogram(name: str, description: str, labels: list[str], buckets: tuple[float, ...]) -> Histogram:
            return Histogram(f"phrasewright_{name}", description, labels, registry=registry, buckets=buckets)

        self._calls = counter("calls", "Finished calls.", "method", "status")
        self._latency = histogram("call_seconds", "A call's duration.", ["method", "model"], _SECONDS)
        self._segments = counter("segments", "Answered segments.", "model", "outcome")
        self._warnings = counter("warnings", "Warnings in translations.", "model")
        self._drafts = counter("drafts", "What became of drafts.", "outcome")
        self._draft_tokens = counter("draft_tokens", "Tokens that the endpoint for drafts counted.")
        self._batch = histogram("batch_sentences", "Sentences in one step.", ["model"], _SENTENCES)
        self._engine = counter("engine_seconds", "Time spent waiting for the engine.", "model")
        self._search = counter("search_seconds", "Time spent in the search between steps.", "model")
        self._tokens = counter("tokens", "Source tokens encoded and target positions searched.", "model", "side")
        self._rows = counter("decoder_rows", "Hypotheses advanced by one token.", "model")
        self._team_calls = counter("team_calls", "Finished calls of each team.", "team", "status")
        self._team_characters = counter("team_characters", "Characters translated for each team.", "team")
        self.failing_files = Gauge(
            "phrasewright_reload_failing", "1 while a changed file is bad.", ["files"], registry=registry
        )
        self.restarts = counter("process_restarts", "Search processes that died and were replaced.")
        self.queue_depth = Gauge("phrasewright_queue_depth", "Places taken in the queue.", registry=registry)
        self.ready = Gauge("phrasewright_ready", "1 while the service can translate.", registry=registry)

    def collect(self) -> Iterator[Metric]:
        """Return the metrics that any caller may see."""
        return (each for each in self.registry.collect() if not each.name.startswith("phrasewright_team_"))

    @contextmanager
    def call(self, method: str, headers: Mapping[str, object]) -> Iterator[Visit]:
        visit = Visit(method, headers)
        try:
            with self._tracer.span(visit):
                yield visit
        finally:
            self._calls.labels(method, visit.status).inc()
            self._team_calls.labels(visit.identity.team, visit.status).inc()
            self._latency.labels(method, visit.model).observe(time.monotonic() - visit.start)
            log.info("call", extra=visit.fields())

    def add_outcome(self, model: str, team: str, characters: int, outcome: Outcome) -> None:
        if not isinstance(outcome, Translation):
            self._segments.labels(model, "refused").inc()
            return
        self._segments.labels(model, "translated").inc()
        self.characters[team] += characters
        self._team_characters.labels(team).inc(characters)
        self._warnings.labels(model).inc(len(outcome.warnings))
        if outcome.draft:
            self._drafts.labels(outcome.draft).inc()
            self._draft_tokens.inc(outcome.draft_tokens)

    def add_usage(self, usage_by_model: dict[str, ModelUsage]) -> None:
        for model, usage in usage_by_model.items():
            batch = self._batch.labels(model)
            for size in usage.batch_sizes:
                batch.observe(size)
            self._engine.labels(model).inc(usage.engine_seconds)
            self._search.labels(model).inc(usage.search_seconds)
            self._tokens.labels(model, "source").inc(usage.source_tokens)
            self._tokens.labels(model, "target").inc(usage.target_tokens)
            self._rows.labels(model).inc(usage.rows)
