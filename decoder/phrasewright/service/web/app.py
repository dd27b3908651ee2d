"""The ASGI application, and its server on the service's event loop."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import h11
import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from uvicorn.protocols.http.h11_impl import H11Protocol

from phrasewright.errors import InputError
from phrasewright.service.web import deepl, libretranslate, page
from phrasewright.service.web.calls import Backend

HEADER_SECONDS = 10

_EXPOSED = ["retry-after", "x-request-id", "x-phrasewright-model", "x-phrasewright-fingerprint"]


def application(backend: Backend, is_ready: Callable[[], bool]) -> Starlette:
    async def operate(request: Request) -> Response:
        if request.url.path == "/metrics":
            return Response(generate_latest(backend.metrics), media_type=CONTENT_TYPE_LATEST)
        is_ok = request.url.path == "/livez" or is_ready()
        if request.url.path == "/health":  # LibreTranslate's
            return JSONResponse({"status": "ok" if is_ok else "unavailable"}, 200 if is_ok else 503)
        return PlainTextResponse("ok\n") if is_ok else PlainTextResponse("unavailable\n", 503)

    async def no_route(request: Request, error: Exception) -> Response:
        assert isinstance(error, HTTPException)
        key = "message" if request.url.path.startswith(("/v1/", "/v2/", "/v3/")) else "error"
        return JSONResponse(
            {key: f"{error.detail}; docs/reference/http.md lists what is supported"}, error.status_code, error.headers
        )

    routes = [Route(path, operate) for path in ("/metrics", "/livez", "/readyz", "/health")]
    routes += [route for api in (libretranslate, deepl, page) for route in api.routes(backend)]
    cors = Middleware(
        CORSMiddleware, allow_origins=backend.origins, allow_methods=["*"], allow_headers=["*"], expose_headers=_EXPOSED
    )
    return Starlette(
        routes=routes, middleware=[cors] if backend.origins else [], exception_handlers={HTTPException: no_route}
    )


class _Connection(H11Protocol):
    """Unlike uvicorn's own, it tells the client's certificate, and closes if a request's headers do not end."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        subject = (transport.get_extra_info("peercert") or {}).get("subject", ())
        self.app_state = {"certificate": dict(pair for part in subject for pair in part).get("commonName", "")}
        self._deadline = self.loop.call_later(HEADER_SECONDS, transport.abort)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.conn.their_state is h11.IDLE:
            self._deadline = self._deadline or self.loop.call_later(HEADER_SECONDS, self.transport.abort)
        elif self._deadline:
            self._deadline.cancel()
            self._deadline = None


class WebServer(uvicorn.Server):
    def __init__(self, app: Starlette, address: str, tls: ssl.SSLContext | None) -> None:
        # No access log: a query string may hold a key, or a user's text.
        config = uvicorn.Config(
            app, http=_Connection, lifespan="off", ws="none", log_config=None, access_log=False, server_header=False
        )
        config.timeout_keep_alive = 75  # longer than a proxy's usual minute, or it would reuse a closing connection
        config.load()
        config.ssl = tls
        super().__init__(config)
        logging.getLogger("uvicorn").setLevel(logging.ERROR)
        host, _, port = address.rpartition(":")
        family = socket.AF_INET6 if host.startswith("[") else socket.AF_INET
        try:
            listener = socket.create_server((host.strip("[]"), int(port)), family=family, dualstack_ipv6=host == "[::]")
        except OSError as error:
            raise InputError(f"cannot listen on {address}: {error.strerror}") from error
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port: int = listener.getsockname()[1]
        self._serving = asyncio.create_task(self.serve([listener]))

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The service decides when to stop."""
        yield

    async def stop(self, seconds: float) -> None:
        """Running requests get that long to finish."""
        self.config.timeout_graceful_shutdown, self.should_exit = max(round(seconds), 0), True
        await self._serving
