"""Starts the service's parts, keeps its health up to date, and drains it on a signal."""

import asyncio
import logging
import signal
from collections.abc import Sequence
from concurrent import futures
from contextlib import AsyncExitStack
from dataclasses import dataclass

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from phrasewright.bundle import Bundle
from phrasewright.engine.choice import engine_in_words
from phrasewright.errors import InputError, ModelError
from phrasewright.service.callers.access import Access
from phrasewright.service.callers.exposure import OwnHostsOnly, is_loopback
from phrasewright.service.callers.tls import ServerTls
from phrasewright.service.glossaries.named_glossaries import NamedGlossaries
from phrasewright.service.observing.metrics import Metrics
from phrasewright.service.observing.probes import start_probes
from phrasewright.service.observing.tracing import Tracer
from phrasewright.service.offer import Offer
from phrasewright.service.processes.dispatch import Dispatcher
from phrasewright.service.processes.messages import WorkerConfig
from phrasewright.service.processes.pool import Pool
from phrasewright.service.reloading import Watched, keep_loaded
from phrasewright.service.servicer import Servicer
from phrasewright.service.web.app import WebServer, application
from phrasewright.service.web.calls import Backend
from phrasewright_client import wire
from phrasewright_client.v1 import translation_pb2 as pb
from phrasewright_client.v1.translation_pb2_grpc import add_TranslationServiceServicer_to_server

log = logging.getLogger("phrasewright")

SERVICE_NAME = pb.DESCRIPTOR.services_by_name["TranslationService"].full_name

_LIVENESS_SECONDS = 5.0
_FOR_EVER = 2**31 - 1
_GRPC_OPTIONS = [
    ("grpc.max_receive_message_length", wire.MAX_MESSAGE_BYTES),
    ("grpc.so_reuseport", 0),  # otherwise a second server would silently share the port
]


@dataclass(frozen=True)
class ServiceConfig:
    listen: str
    http: str | None
    metrics: str | None
    tls: ServerTls | None
    access: Access
    origins: Sequence[str]
    host_names: Sequence[str]
    tracer: Tracer
    bundles: dict[str, Bundle]
    glossaries: NamedGlossaries
    worker: WorkerConfig
    processes: int
    queue_places: int
    drain_seconds: float
    max_connection_seconds: int | None


class Service:
    def __init__(self, config: ServiceConfig) -> None:
        self._config = config
        self._loop = asyncio.get_running_loop()
        self._metrics = Metrics(config.tracer)
        self._health = health.aio.HealthServicer()
        self._stopping: asyncio.Future[None] = self._loop.create_future()
        self._changed = asyncio.Event()
        self._is_ready = False

    async def run(self) -> None:
        config = self._config
        for number in (signal.SIGINT, signal.SIGTERM):
            self._loop.add_signal_handler(number, self._stop)
        async with AsyncExitStack() as stack:
            addresses = self._start_probes(stack)
            tls = config.tls.context if config.tls else None
            pool = Pool(config.worker, config.processes, self._metrics, self._changed.set)
            stack.callback(pool.close)
            await self._set_ready(False)
            offer = Offer(
                config.bundles, config.glossaries, config.worker.store, config.worker.drafts, config.worker.local
            )
            self._start_reloading(stack, offer, pool)
            dispatcher = Dispatcher(pool, self._metrics, config.queue_places)
            web = None
            if config.http:
                backend = Backend(offer, dispatcher, config.access, self._metrics, self._stopping, config.origins)
                app = application(backend, lambda: self._is_ready)
                if config.host_names or is_loopback(config.http):
                    app.add_middleware(OwnHostsOnly, names=config.host_names)
                web = WebServer(app, config.http, tls)
                stack.push_async_callback(web.stop, 0)
                addresses["http"] = _with_port(config.http, web.port)
            server, addresses["grpc"] = await self._start_grpc(offer, dispatcher)
            log.info("listening", extra=addresses)
            for name, bundle in config.bundles.items():
                engine = engine_in_words(bundle, config.worker.device, config.worker.triton)
                log.info("engine", extra={"model": name, "engine": engine})

            while not self._stopping.done() and not pool.fatal_problem:
                await self._changed.wait()
                self._changed.clear()
                await self._set_ready(pool.is_ready and not self._stopping.done())
            log.info("draining")
            deadline = self._loop.time() + (0 if pool.fatal_problem else config.drain_seconds)
            await server.stop(max(deadline - self._loop.time(), 0))
            if web:
                await web.stop(deadline - self._loop.time())
        if pool.fatal_problem:
            raise ModelError(pool.fatal_problem)
        log.info("stopped")

    def _start_reloading(self, stack: AsyncExitStack, offer: Offer, pool: Pool) -> None:
        access, tls, glossaries = self._config.access, self._config.tls, self._config.glossaries

        def hand_over() -> None:
            if offer.glossaries is not glossaries.loaded:
                pool.set_glossaries(glossaries.loaded)
                offer.glossaries = glossaries.loaded

        def load_glossaries() -> None:
            try:
                glossaries.load()
            finally:
                self._loop.call_soon_threadsafe(hand_over)

        watched = [
            Watched("tokens", [access.token_file] if access.token_file else [], access.load_tokens),
            Watched("teams", [access.team_file] if access.team_file else [], access.load_teams),
            Watched("glossaries", [path for _, path in glossaries.given], load_glossaries),
            *([Watched("certificates", tls.files, tls.load)] if tls else []),
        ]
        hang_ups: list[asyncio.Event] = []

        def hang_up() -> None:
            for event in hang_ups:
                event.set()

        for each in filter(lambda each: each.paths, watched):
            hang_ups.append(asyncio.Event())
            stack.callback(asyncio.create_task(keep_loaded(each, hang_ups[-1], self._metrics.failing_files)).cancel)
        self._loop.add_signal_handler(signal.SIGHUP, hang_up)

    def _stop(self) -> None:
        if not self._stopping.done():
            self._stopping.set_result(None)
        self._changed.set()

    async def _set_ready(self, is_ready: bool) -> None:
        self._is_ready = is_ready
        self._metrics.ready.set(is_ready)
        status = health_pb2.HealthCheckResponse.SERVING if is_ready else health_pb2.HealthCheckResponse.NOT_SERVING
        for name in ("", SERVICE_NAME):
            await self._health.set(name, status)

    def _is_live(self) -> bool:
        """Say whether the event loop answers. Triton plays no part: restarting this process would not mend it."""
        answered = asyncio.run_coroutine_threadsafe(asyncio.sleep(0), self._loop)
        return bool(futures.wait([answered], _LIVENESS_SECONDS).done)

    def _start_probes(self, stack: AsyncExitStack) -> dict[str, str]:
        if not (address := self._config.metrics):
            return {}
        checks = {"/livez": self._is_live, "/readyz": lambda: self._is_ready}
        server = start_probes(address, checks, self._metrics.registry)
        stack.callback(server.shutdown)
        return {"metrics": _with_port(address, server.server_port)}

    async def _start_grpc(self, offer: Offer, dispatcher: Dispatcher) -> tuple[grpc.aio.Server, str]:
        config = self._config
        age = min(1000 * (config.max_connection_seconds or _FOR_EVER), _FOR_EVER)
        server = grpc.aio.server(options=[*_GRPC_OPTIONS, ("grpc.max_connection_age_ms", age)])
        servicer = Servicer(offer, dispatcher, config.access, self._metrics, self._stopping)
        add_TranslationServiceServicer_to_server(servicer, server)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        reflection.enable_server_reflection([SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
        try:
            if config.tls:
                port = server.add_secure_port(config.listen, config.tls.credentials())
            else:
                port = server.add_insecure_port(config.listen)
        except RuntimeError as error:
            raise InputError(
                f"cannot listen on {config.listen}: the address is in use, or not this machine's"
            ) from error
        await server.start()
        return server, _with_port(config.listen, port)


def _with_port(address: str, port: int) -> str:
    return f"{address.rpartition(':')[0]}:{port}"
