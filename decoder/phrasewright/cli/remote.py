"""`translate --server`: gathers the lines that are waiting into calls."""

import argparse
import os
import queue
import threading
from concurrent.futures import Future
from dataclasses import replace

from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client import Client, Segment, SegmentError, ServiceError, Tls, Translation
from phrasewright_client.request import Request

_CALLS_AT_ONCE = 3
_SEGMENTS_A_CALL = 256


class RemoteTranslator:
    def __init__(self, arguments: argparse.Namespace, request: Request) -> None:
        self._server, self._request = arguments.server, request
        files = [path and path.read_bytes() for path in (arguments.tls_ca, arguments.tls_cert, arguments.tls_key)]
        try:
            tls = Tls(*files) if arguments.tls or any(files) else None
            self._client = Client(arguments.server, token=os.environ.get("PHRASEWRIGHT_TOKEN", "").strip(), tls=tls)
        except ValueError as error:
            raise InputError(str(error)) from error
        self._waiting: queue.SimpleQueue[tuple[Segment, Future[Translation]]] = queue.SimpleQueue()
        for _ in range(_CALLS_AT_ONCE):
            threading.Thread(target=self._send_waiting, daemon=True).start()

    def offer(self) -> tuple[list[tuple[str, str]], str, bool]:
        """Return the language pairs of the models that could answer, what the results depend on, and if drafts do."""
        try:
            catalog = self._client.list_models()
        except ServiceError as error:
            raise PhrasewrightError(f"server {self._server}: {error}") from error
        models = [model for model in catalog.models if self._request.model in (None, model.name)]
        terms = catalog.glossary_revisions.get(self._request.glossary or "")
        identity = repr([[model.fingerprint + model.tables for model in models], terms]) + self._request.fingerprint()
        return [pair for model in models for pair in model.languages], identity + catalog.drafts, bool(catalog.drafts)

    def submit(self, segment: Segment, glossary: Glossary | None) -> Future[Translation]:
        if glossary:
            segment = replace(segment, terms=glossary.terms_for(segment))
        future: Future[Translation] = Future()
        self._waiting.put((replace(segment, plan=segment.plan or self._request.plan), future))
        return future

    def close(self) -> None:
        self._client.close()

    def _send_waiting(self) -> None:
        while True:
            batch = [self._waiting.get()]
            try:
                while len(batch) < _SEGMENTS_A_CALL:
                    batch.append(self._waiting.get(timeout=0.002))
            except queue.Empty:
                pass
            outcomes = self._translate([segment for segment, _ in batch])
            for (_, future), outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, Exception):
                    future.set_exception(outcome)
                else:
                    future.set_result(outcome)

    def _translate(self, segments: list[Segment]) -> list[Translation | Exception]:
        try:
            outcomes = self._client.translate_many(segments, **vars(self._request))
        except (ServiceError, ValueError) as error:  # ValueError: the channel was closed under the call
            return [PhrasewrightError(f"server {self._server}: {error}")] * len(segments)
        return [InputError(str(outcome)) if isinstance(outcome, SegmentError) else outcome for outcome in outcomes]
