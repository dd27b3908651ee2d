"""What every HTTP route shares: reading a request, waiting for its translations, and its status and metrics."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import pydantic_core
from grpc import StatusCode
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import JSONResponse, Response
from starlette.routing import Route as HttpRoute
from starlette.types import Message

from phrasewright.errors import InputError, UnavailableError, first_problem
from phrasewright.service.callers.access import Access
from phrasewright.service.observing.metrics import Metrics
from phrasewright.service.observing.visit import Visit
from phrasewright.service.offer import Offer
from phrasewright.service.processes.dispatch import Dispatcher, abandon
from phrasewright.service.processes.messages import CheckedRequest
from phrasewright.service.statuses import OverloadedError, TooLargeError, status_of
from phrasewright.service.web.uploads import MAX_UPLOAD_BYTES, Upload, Uploads
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client import Segment, Translation, wire
from phrasewright_client.request import Request
from phrasewright_client.segments import Term

log = logging.getLogger("phrasewright")

Handler = Callable[["Call"], Awaitable[Any]]  # gives a Response, or what goes into a JSON one
Fields = TypeVar("Fields", bound=BaseModel)

_BODY_SECONDS = 60
_BESIDE_FILE = 200_000  # bytes of a form's other fields
_MOST_FIELDS = wire.MAX_SEGMENTS + 100


@dataclass
class Backend:
    offer: Offer
    dispatcher: Dispatcher
    access: Access
    metrics: Metrics
    stopping: asyncio.Future[None]
    origins: Sequence[str] = ()  # of other sites whose pages may call

    def __post_init__(self) -> None:
        self.uploads = Uploads(self.dispatcher)


@dataclass
class Call:
    request: HttpRequest
    backend: Backend
    visit: Visit
    fields: dict[str, Any]

    @property
    def team(self) -> str:
        return self.visit.identity.team

    @property
    def owner(self) -> str:
        return self.visit.identity.owner

    def read(self, model: type[Fields]) -> Fields:
        try:
            return model.model_validate(self.fields)
        except ValidationError as error:
            raise InputError(first_problem(error)) from error

    def file(self) -> tuple[str, bytes]:
        if not isinstance(sent := self.fields.get("file"), tuple):
            raise InputError("file: send one file, as multipart/form-data")
        return sent

    async def upload(self, name: str, data: bytes, route: CheckedRequest, terms: Sequence[Term] = ()) -> Upload:
        return await self.backend.uploads.start(self.visit, name, data, route, Glossary(terms))

    async def translated_file(self, route: CheckedRequest, terms: Sequence[Term] = ()) -> Upload:
        upload = await self.upload(*self.file(), route, terms)
        try:
            await self._wait_for(upload.task)
            if upload.error:
                raise InputError(upload.error)
        except BaseException:
            self.backend.uploads.discard(upload.id)
            raise
        return upload

    async def _wait_for(self, task: "asyncio.Task[Any]") -> None:
        """A client that leaves stops the work."""
        leaving: asyncio.Future[Any] = asyncio.ensure_future(self.request.receive())
        try:
            await asyncio.wait([task, leaving], return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                raise ClientDisconnect
        finally:
            leaving.cancel()
            abandon(task)

    async def route(self, request: Request, glossaries: Sequence[str] = ()) -> CheckedRequest:
        """A model with no planner gives no alternatives, and a request that names no glossary gets the default."""
        offer = self.backend.offer
        given = self.fields.get("text") or self.fields.get("q") or []
        texts = (
            [given]
            if isinstance(given, str)
            else [str(text) for text in given[:100]]
            if isinstance(given, list)
            else []
        )
        route = await offer.route(replace(request, plans=0, source=request.source or "auto"), self.team, texts)
        route = await offer.with_glossaries(route, self.team, glossaries, or_default=True)
        return route.changed(plans=request.plans if offer.can_plan(route) else 0)

    async def translate(self, route: CheckedRequest, segments: Sequence[Segment], name: str) -> list[Translation]:
        """One bad segment fails the call, and is called `name` in the message."""
        if len(segments) > wire.MAX_SEGMENTS:
            raise TooLargeError(f"the request has {len(segments):,} texts; the limit is {wire.MAX_SEGMENTS:,}")
        task = self.backend.dispatcher.start(route, segments, self.visit)
        await self._wait_for(task)
        translations = []
        for index, outcome in enumerate(task.result()):
            if not isinstance(outcome, Translation):
                raise type(outcome)(f"{name}[{index}]: {outcome}" if len(segments) > 1 else f"{name}: {outcome}")
            translations.append(outcome)
        return translations


@dataclass(frozen=True)
class Api:
    name: str
    error_key: str
    token_field: str  # where a token may be, beside the Authorization header
    backend: Backend

    def route(
        self, methods: str, path: str, handler: Handler, needs_token: bool = True, takes_file: bool = False
    ) -> HttpRoute:
        async def endpoint(request: HttpRequest) -> Response:
            with self.backend.metrics.call(f"{self.name}.{handler.__name__}", request.headers) as visit:
                try:
                    answer = await handler(await self._begin(request, visit, needs_token, takes_file))
                    response = answer if isinstance(answer, Response) else JSONResponse(answer)
                except ClientDisconnect:
                    visit.status, response = "CANCELLED", Response(status_code=400)
                except Exception as error:
                    response = self._refusal(error, visit)
                response.headers.update(visit.headers())
                return response

        return HttpRoute(path, endpoint, methods=methods.split())

    def _refusal(self, error: Exception, visit: Visit) -> Response:
        status, code, message = status_of(error)
        visit.status = status.name
        if status is StatusCode.INTERNAL:
            log.exception("a call met an internal error", extra={"request_id": visit.request_id})
        wait = math.ceil(error.seconds) if isinstance(error, OverloadedError) else 1
        return JSONResponse({self.error_key: message}, code, {"Retry-After": str(wait)} if code in (429, 503) else {})

    async def _begin(self, request: HttpRequest, visit: Visit, needs_token: bool, takes_file: bool) -> Call:
        limit = MAX_UPLOAD_BYTES + _BESIDE_FILE if takes_file else wire.MAX_MESSAGE_BYTES
        fields, body = _gathered(request.query_params.multi_items()), await _body(request, limit)
        if needs_token:
            identify = partial(self.backend.access.identify, certificate=request.state.certificate)
            # A proxy's own Basic credentials may fill the header.
            scheme, _, key = request.headers.get("authorization", "").partition(" ")
            is_in_header = scheme.lower() in ("deepl-auth-key", "bearer")
            if is_in_header:
                visit.identity = identify(key)
            fields |= await _body_fields(request, body, takes_file)
            if not is_in_header or self.token_field in fields:
                visit.identity = identify(str(fields.get(self.token_field, "")))
        if self.backend.stopping.done():
            raise UnavailableError("the server is stopping; try again")
        return Call(request, self.backend, visit, {name: value for name, value in fields.items() if value is not None})


async def _body(request: HttpRequest, limit: int) -> bytes:
    too_large = TooLargeError(f"the request is too large; the limit is {limit:,} bytes")
    declared, body, size = int(request.headers.get("content-length", 0)), bytearray(), 0
    if declared > limit and "expect" in request.headers:
        raise too_large
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            # Some way past the limit it is read and dropped, since a client that is cut off never sees the answer.
            async for chunk in request.stream():
                size += len(chunk)
                if size > 8 * limit or declared > 8 * limit:
                    raise too_large
                body += chunk if size <= limit else b""
    except TimeoutError as error:
        raise InputError(f"the request's body did not arrive within {_BODY_SECONDS} seconds") from error
    if size > limit:
        raise too_large
    return bytes(body)


async def _body_fields(request: HttpRequest, body: bytes, takes_file: bool) -> dict[str, Any]:
    kind = request.headers.get("content-type", "").lower()
    # Many a client sends JSON under a form's content type, or none.
    is_json = "json" in kind or body.lstrip().startswith(b"{")
    try:
        if body and is_json:
            fields = pydantic_core.from_json(body.decode("utf-8-sig"))
            if not isinstance(fields, dict):
                raise ValueError("an object is expected")
            return fields
        if not kind.startswith("multipart/form-data"):
            parse = partial(parse_qsl, body.decode(), True, errors="strict", max_num_fields=_MOST_FIELDS)
            return _gathered(await asyncio.to_thread(parse))  # a large one takes a second

        async def again() -> Message:
            return {"type": "http.request", "body": body}

        form = await HttpRequest(request.scope, again).form(
            max_files=int(takes_file), max_fields=_MOST_FIELDS, max_part_size=len(body)
        )
        items = [(n, v if isinstance(v, str) else (v.filename or "", await v.read())) for n, v in form.multi_items()]
        await form.close()
        return _gathered(items)
    except (ValueError, HTTPException) as error:
        raise InputError(f"malformed {'JSON' if is_json else 'form'}: {error}") from error


def _gathered(items: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A repeated name gives a list."""
    values: dict[str, list[Any]] = {}
    for name, value in items:
        values.setdefault(name.removesuffix("[]"), []).append(value)
    return {name: each if len(each) > 1 else each[0] for name, each in values.items()}
