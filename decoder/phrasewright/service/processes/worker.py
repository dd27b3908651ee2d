"""A search process. It holds a Pipeline for each model, and ends when its pipe closes."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

from phrasewright.bundle import Bundle
from phrasewright.engine.choice import open_engine
from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.language.codes import ANY_LANGUAGE, base_language
from phrasewright.routing import Router, Way
from phrasewright.running.models.loaded import LoadedModels
from phrasewright.running.models.pipeline import Pipeline
from phrasewright.running.models.router import Stop
from phrasewright.running.pivot import legs
from phrasewright.service.glossaries.store import Languages
from phrasewright.service.observing.logs import log_as_json
from phrasewright.service.processes.messages import (
    Cancel,
    CheckedRequest,
    Done,
    Failed,
    Health,
    NewGlossaries,
    Order,
    Outcome,
    UsageReport,
    WorkerConfig,
)
from phrasewright.service.processes.meter import Meter, MeteredEngine
from phrasewright.service.statuses import INTERNAL_ERROR, InternalError
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Segment, Translation

log = logging.getLogger("phrasewright")

_REPORT_SECONDS = 0.25
_HEALTH_SECONDS = 0.5
_STORED_ENTRIES_IN_MEMORY = 300_000


def work(pipe: "Connection[Any, Any]", config: WorkerConfig) -> None:
    # A terminal or a supervisor may signal the whole process group, but only the front process decides when to stop.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    log_as_json()
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    try:
        worker = _Worker(pipe, config)
    except PhrasewrightError as error:
        pipe.send(Health(str(error), is_fatal=True))
        return
    worker.run()
    os._exit(0)  # threads may be in the middle of a step that nobody waits for


def _end_with_the_server() -> None:
    """End this process with the server, also while the receiving thread is busy."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _size(loading: Future[Glossary]) -> int:
    return 100 + (len(loading.result()) if loading.done() and not loading.exception() else 0)


class _Worker:
    def __init__(self, pipe: "Connection[Any, Any]", config: WorkerConfig) -> None:
        self._pipe, self._config = pipe, config
        self._sending = threading.Lock()
        self._futures: dict[int, Future[Translation]] = {}
        self._stored: dict[object, Future[Glossary]] = {}  # the last used comes last
        self._glossaries = dict(config.glossaries)
        self._loader = ThreadPoolExecutor(1)
        self._meters = {name: Meter() for name in config.bundles}
        self._bundles = {name: Bundle.open(folder) for name, folder in config.bundles.items()}
        self._loaded = LoadedModels(config.megabytes, self._open)
        self._router = Router(self._loaded, config.drafts, config.identifiers, config.patterns, config.triton)
        self._router.local = config.local
        for bundle in self._bundles.values():
            self._loaded.pipelines([bundle])

    def _open(self, bundle: Bundle) -> Pipeline:
        config = self._config
        meter = next(self._meters[name] for name, each in self._bundles.items() if each.folder == bundle.folder)

        def metered(variant: Bundle) -> MeteredEngine:
            return MeteredEngine(open_engine(variant, config.device, config.triton), meter)

        return Pipeline(bundle, metered, config.threads, config.identifiers, config.patterns)

    def run(self) -> None:
        for loop in (self._watch_health, self._report_usage):
            threading.Thread(target=loop, daemon=True).start()
        with suppress(EOFError, OSError):
            while True:
                message: Order | Cancel | NewGlossaries = self._pipe.recv()
                if isinstance(message, Order):
                    self._start(message)
                elif isinstance(message, NewGlossaries):
                    self._glossaries |= message.glossaries  # a call under way may still name one that is gone
                elif future := self._futures.get(message.id):
                    future.cancel()

    def _start(self, order: Order) -> None:
        """A stored glossary may take seconds to load, so its segments wait for it without holding up the others."""
        route, by_target = order.route, self._glossaries.get(order.route.request.glossary or "", {})
        self._futures[order.id] = waiting = Future[Translation]()
        if not route.stored:
            self._submit(order, waiting, lambda: by_target.get(route.request.to, by_target.get(ANY_LANGUAGE)))
        else:
            self._stored_glossary(route).add_done_callback(lambda loaded: self._submit(order, waiting, loaded.result))

    def _submit(self, order: Order, waiting: Future[Translation], glossary: Callable[[], Glossary | None]) -> None:
        future = waiting
        try:
            if not waiting.cancelled():
                future = self._translate(order, glossary())
                waiting.add_done_callback(lambda _: future.cancel())
        except Exception as error:  # one segment must not take the process down
            future = Future()
            future.set_exception(error)
        future.add_done_callback(partial(self._finish, order))

    def _translate(self, order: Order, glossary: Glossary | None) -> Future[Translation]:
        return self._way(order.route).submit(order.segment, glossary, order.caller)

    def _way(self, route: CheckedRequest) -> Way:
        endpoint = self._config.drafts.endpoint if route.allows_drafts else None
        if route.model in self._config.local:
            return self._router.to_a_local_model(route.request, route.model)
        if route.model not in self._bundles:
            if self._config.drafts.endpoint and not endpoint:
                raise InputError("this server has only drafts, and its team file does not allow them for your team")
            return self._router.to_drafts_alone(route.request, endpoint)
        names = [route.via, route.model] if route.via else [route.model]
        requests = legs(route.request) if route.via else [route.request]
        stops = [Stop(name, self._bundles[name], request) for name, request in zip(names, requests, strict=True)]
        return self._router.through(stops, route.request, endpoint)

    def _stored_glossary(self, route: CheckedRequest) -> Future[Glossary]:
        key = route.stored, (base_language(route.languages[0]), base_language(route.languages[1]))
        loading = self._stored.pop(key, None)
        if loading is None or (loading.done() and loading.exception()):
            loading = self._loader.submit(self._read_stored, *key)
            while sum(map(_size, self._stored.values())) > _STORED_ENTRIES_IN_MEMORY:
                del self._stored[next(iter(self._stored))]
        self._stored[key] = loading
        return loading

    def _read_stored(self, revisions: tuple[tuple[str, str], ...], languages: Languages) -> Glossary:
        """Of several glossaries, the first that has a term decides."""
        entries: dict[str, str] = {}
        for glossary_id, _ in revisions:
            entries = self._config.store.read(glossary_id)[1].get(languages, {}) | entries
        return Glossary(entries.items())

    def _finish(self, order: Order, future: Future[Translation]) -> None:
        del self._futures[order.id]
        if future.cancelled():
            return
        outcome: Outcome
        try:
            outcome = future.result()
        except InputError as error:
            outcome = InputError(str(error))
        except PhrasewrightError as error:
            self._send(Failed(order.id, error))
            return
        except Exception as error:
            log.exception("a segment met an internal error")
            outcome = InternalError(f"{INTERNAL_ERROR} ({type(error).__name__}); the server's log has the place")
        self._send(Done(order.id, outcome, order.caller.first_step, order.caller.seconds))

    def _watch_health(self) -> None:
        """Healthy means that every model has really translated, since its engine was last seen down."""
        proven = False
        while True:
            try:
                self._loaded.check()
                if not proven:
                    self._prove()
                proven, problem = True, None
            except Exception as error:
                proven, problem = False, str(error)
            self._send(Health(problem))
            time.sleep(_HEALTH_SECONDS)

    def _prove(self) -> None:
        for name, bundle in self._bundles.items():
            source, target = bundle.manifest.pairs[0]
            self._loaded.submit([Stop(name, bundle, Request(target, source))], Segment("This is a test.")).result()

    def _report_usage(self) -> None:
        while True:
            time.sleep(_REPORT_SECONDS)
            self._send(UsageReport({name: meter.take_usage() for name, meter in self._meters.items()}))

    def _send(self, message: Done | Failed | Health | UsageReport) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send(message)
