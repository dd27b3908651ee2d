"""The gRPC methods: each call's status, log line and metrics."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, NamedTuple

import grpc
from grpc import StatusCode

from phrasewright.errors import InputError, UnavailableError
from phrasewright.service.callers.access import Access, Identity
from phrasewright.service.observing.metrics import Metrics
from phrasewright.service.observing.visit import Visit
from phrasewright.service.offer import Offer
from phrasewright.service.processes.dispatch import WINDOW, Dispatcher, abandon
from phrasewright.service.processes.messages import CheckedRequest, Outcome
from phrasewright.service.statuses import OverloadedError, RateLimitError, status_of
from phrasewright_client import Segment, Translation, wire
from phrasewright_client.v1 import translation_pb2 as pb

log = logging.getLogger("phrasewright")

Context = grpc.aio.ServicerContext[Any, Any]

_CLOCK_SLACK = 0.05  # a client may give up this long before the server's copy of its deadline


def _texts(request: pb.TranslateRequest) -> list[str]:
    return [segment.text for segment in request.segments]


def _segments(request: pb.TranslateRequest) -> list[Segment]:
    return [wire.read_segment(segment) for segment in request.segments]


def _response(route: CheckedRequest, outcomes: list[Outcome]) -> pb.TranslateResponse:
    response = pb.TranslateResponse(model=route.model, model_fingerprint=route.fingerprint)
    for outcome in outcomes:
        if isinstance(outcome, Translation):
            response.results.add(translation=wire.translation_message(outcome))
        else:
            response.results.add(error=str(outcome))
    return response


class Servicer:
    def __init__(
        self, offer: Offer, dispatcher: Dispatcher, access: Access, metrics: Metrics, stopping: asyncio.Future[None]
    ) -> None:
        self._offer, self._dispatcher, self._access = offer, dispatcher, access
        self._metrics, self._stopping = metrics, stopping

    async def Translate(self, request: pb.TranslateRequest, context: Context) -> pb.TranslateResponse:
        async with self._call("Translate", context) as visit:
            route = await self._offer.route(wire.read_request(request), visit.identity.team, _texts(request))
            return _response(route, await self._dispatcher.start(route, _segments(request), visit))

    async def TranslateStream(self, requests: AsyncIterator[pb.TranslateStreamRequest], context: Context) -> None:
        async with self._call("TranslateStream", context) as visit:
            await _Stream(self._offer, self._dispatcher, context, visit, self._stopping).run(
                partial(self._identify, context)
            )

    async def ListModels(self, request: pb.ListModelsRequest, context: Context) -> pb.ListModelsResponse:
        async with self._call("ListModels", context) as visit:
            return wire.catalog_message(await self._offer.catalog(visit.identity.team, visit.identity.allows_drafts))

    def _identify(self, context: Context) -> Identity:
        headers = {key: value for key, value in context.invocation_metadata() or ()}  # noqa: C416
        scheme, _, token = str(headers.get("authorization", "")).partition(" ")
        certificate = b"".join(context.auth_context().get("x509_common_name", ())).decode(errors="replace")
        return self._access.identify(token * (scheme.lower() == "bearer"), certificate, "bearer token")

    @asynccontextmanager
    async def _call(self, method: str, context: Context) -> AsyncIterator[Visit]:
        headers = {key: value for key, value in context.invocation_metadata() or ()}  # noqa: C416
        with self._metrics.call(method, headers) as visit:
            try:
                visit.identity = self._identify(context)
                yield visit
                context.set_trailing_metadata(tuple(visit.headers().items()))
            except asyncio.CancelledError:
                left = context.time_remaining()
                visit.status = "DEADLINE_EXCEEDED" if left is not None and left < _CLOCK_SLACK else "CANCELLED"
                raise
            except Exception as error:
                status, _, message = status_of(error)
                visit.status, trailers = status.name, visit.headers()
                if status is StatusCode.INTERNAL:
                    log.exception("a call met an internal error", extra={"request_id": visit.request_id})
                if isinstance(error, OverloadedError):
                    trailers[wire.RETRY_KEY] = str(math.ceil(1000 * error.seconds))
                await context.abort(status, message, tuple(trailers.items()))


class _Message(NamedTuple):
    """One that a stream has taken and not answered."""

    task: asyncio.Task[list[Outcome]]
    route: CheckedRequest
    segments: int


class _Stream:
    """Reads ahead as far as a window, and answers in order. What it has taken is answered before any error."""

    def __init__(
        self, offer: Offer, dispatcher: Dispatcher, context: Context, visit: Visit, stopping: asyncio.Future[None]
    ) -> None:
        self._offer, self._dispatcher, self._context, self._stopping = offer, dispatcher, context, stopping
        self._visit = visit
        self._running: deque[_Message] = deque()
        self._segments = 0

    async def run(self, identify: Callable[[], Identity]) -> None:
        try:
            while (message := await self._next_message()) is not None:
                identify()  # a stream may outlive its token
                await self._start(message.batch)
            await self._answer_all()
        finally:
            for each in self._running:
                abandon(each.task)

    async def _next_message(self) -> pb.TranslateStreamRequest | None:
        reading = asyncio.ensure_future(self._context.read())
        try:
            while not self._stopping.done() and not reading.done():
                awaited: list[asyncio.Future[Any]] = [reading, self._stopping]
                await asyncio.wait(awaited + [each.task for each in self._running][:1], return_when="FIRST_COMPLETED")
                while self._running and self._running[0].task.done():
                    await self._answer_oldest()
            if reading.done() and reading.result() is grpc.aio.EOF:
                return None
            if self._stopping.done():
                await self._answer_all()
                raise UnavailableError("the server is stopping; send the unanswered messages again")
            message: pb.TranslateStreamRequest = reading.result()
            return message
        finally:
            reading.cancel()

    async def _start(self, batch: pb.TranslateRequest) -> None:
        while self._segments >= WINDOW:
            await self._answer_oldest()
        while True:
            try:
                route = await self._offer.route(wire.read_request(batch), self._visit.identity.team, _texts(batch))
                task = self._dispatcher.start(route, _segments(batch), self._visit, is_bulk=bool(self._running))
                self._running.append(_Message(task, route, max(len(batch.segments), 1)))
                self._segments += self._running[-1].segments
                return
            except RateLimitError as error:  # a stream is only slowed down
                if not self._running:
                    await asyncio.sleep(error.seconds)
                    continue
            except (InputError, OverloadedError):
                if not self._running:
                    raise
            # Its own earlier messages may be what fills the queue.
            await self._answer_oldest()

    async def _answer_oldest(self) -> None:
        task, route, segments = self._running.popleft()
        self._segments -= segments
        await self._context.write(pb.TranslateStreamResponse(batch=_response(route, await task)))

    async def _answer_all(self) -> None:
        while self._running:
            await self._answer_oldest()
