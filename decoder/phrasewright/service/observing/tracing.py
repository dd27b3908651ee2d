"""A span for each call, sent to the OpenTelemetry collector that the environment names, if it names one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from phrasewright.errors import InputError
from phrasewright.service.observing.visit import Visit

_ENDPOINTS = ("OTEL_EXPORTER_OTLP_ENDPOINT", "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")


class Tracer:
    """This one records nothing. A caller's `traceparent` still reaches the log and Triton."""

    @contextmanager
    def span(self, visit: Visit) -> Iterator[None]:
        yield


class _OpenTelemetry(Tracer):
    def __init__(self) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        name = os.environ.get("OTEL_SERVICE_NAME", "phrasewright")
        provider = TracerProvider(resource=Resource.create({"service.name": name}))
        provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        self._tracer = provider.get_tracer("phrasewright")

    @contextmanager
    def span(self, visit: Visit) -> Iterator[None]:
        from opentelemetry import propagate, trace

        carrier = {"traceparent": visit.traceparent}
        span = self._tracer.start_span(visit.method, propagate.extract(carrier), trace.SpanKind.SERVER)
        propagate.inject(carrier, trace.set_span_in_context(span))
        visit.traceparent = carrier["traceparent"]
        try:
            yield
        finally:
            span.set_attributes({f"phrasewright.{name}": value for name, value in visit.fields().items()})
            if visit.status in ("INTERNAL", "UNAVAILABLE", "DEADLINE_EXCEEDED"):
                span.set_status(trace.StatusCode.ERROR)
            span.end()


def start_tracing() -> Tracer:
    """Start tracing, which happens only on request: a cluster may set the collector's address for every pod."""
    if not any(map(os.environ.get, _ENDPOINTS)):
        raise InputError(f"--traces: {_ENDPOINTS[0]} must name a collector")
    try:
        return _OpenTelemetry()
    except ImportError as error:
        raise InputError("--traces needs OpenTelemetry: pip install 'phrasewright[tracing]'") from error
