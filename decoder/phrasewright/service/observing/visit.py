"""What is known of one call, for its log line, its trace and its metrics. Never its text."""

import itertools
import re
import time
import uuid
from collections.abc import Mapping

from phrasewright.service.callers.access import Identity

_REQUEST_ID = re.compile(r"[\w.:=+/@-]{1,128}", re.ASCII)
_TRACEPARENT = re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")
_numbers = itertools.count(1)


class Visit:
    def __init__(self, method: str, headers: Mapping[str, object]) -> None:
        self.method, self.number, self.start = method, next(_numbers), time.monotonic()
        given, parent = (str(headers.get(name, "")) for name in ("x-request-id", "traceparent"))
        self.request_id = given if _REQUEST_ID.fullmatch(given) else uuid.uuid4().hex
        self.traceparent = parent if _TRACEPARENT.fullmatch(parent) else ""
        self.identity = Identity(team="")  # until it is known
        self.model = self.fingerprint = self.glossary = ""
        self.segments = self.characters = 0
        self.first_step: float | None = None
        self.engine_seconds = 0.0
        self.status = "OK"

    def add_cost(self, first_step: float | None, seconds: float) -> None:
        self.first_step = min(filter(None, (self.first_step, first_step)), default=None)
        self.engine_seconds += seconds

    def headers(self) -> dict[str, str]:
        model = re.sub(r"[^!-~]", "_", self.model)
        named = {"x-phrasewright-model": model, "x-phrasewright-fingerprint": self.fingerprint} if model else {}
        return {"x-request-id": self.request_id} | named

    def fields(self) -> dict[str, str | float]:
        fields: dict[str, str | float] = {
            "request_id": self.request_id,
            "team": self.identity.team,
            "method": self.method,
            "status": self.status,
            "seconds": round(time.monotonic() - self.start, 4),
        }
        if self.model:
            fields |= {
                name: getattr(self, name) for name in ("model", "fingerprint", "glossary", "segments", "characters")
            }
            fields["queue_seconds"] = round((self.first_step or self.start) - self.start, 4)
            fields["engine_seconds"] = round(self.engine_seconds, 4)
        return fields | ({"trace_id": self.traceparent.split("-")[1]} if self.traceparent else {})
