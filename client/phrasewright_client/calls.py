"""What the sync and the asyncio client share: settings, chunking and the retry policy."""

import random
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

import grpc

from phrasewright_client import wire
from phrasewright_client.errors import SegmentError, ServiceError
from phrasewright_client.request import Request
from phrasewright_client.segments import Formality, OptionSources, Segment, Translation
from phrasewright_client.v1 import translation_pb2 as pb

CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.lb_policy_name", "round_robin"),  # over all the addresses that a name has
]

_CHUNK_SEGMENTS = 256
_CHUNK_BYTES = 1 << 18
_LARGEST_SEGMENT_BYTES = wire.MAX_MESSAGE_BYTES - 2 * _CHUNK_BYTES
_RETRIED = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED)
_FIRST_DELAY, _LONGEST_DELAY = 0.1, 3.0

Outcome = Translation | SegmentError


class Options(TypedDict):
    """The keyword arguments of every translating method. `model` and `glossary` are names on the server."""

    to: str
    source: NotRequired[str | None]
    model: NotRequired[str | None]
    glossary: NotRequired[str | None]
    beam: NotRequired[int]
    options: NotRequired[OptionSources]
    plans: NotRequired[int]
    formality: NotRequired[Formality | None]
    syntax: NotRequired[str]


@dataclass(frozen=True)
class Tls:
    """PEM data. Without `ca` gRPC's default authorities are trusted; `certificate` and `key` are for mutual TLS."""

    ca: bytes | None = None
    certificate: bytes | None = None
    key: bytes | None = None


def credentials(tls: Tls) -> grpc.ChannelCredentials:
    if (tls.certificate is None) != (tls.key is None):
        raise ValueError("a client certificate and its key go together")
    return grpc.ssl_channel_credentials(tls.ca, tls.key, tls.certificate)


def metadata(token: str | None) -> tuple[tuple[str, str], ...]:
    if token and not (token.isascii() and token.isprintable()):
        raise ValueError("a token may hold only printable ASCII characters")
    return (("authorization", f"Bearer {token}"),) if token else ()


class Chunk:
    """Some segments as one request. Those that cannot be sent keep their place among the outcomes."""

    def __init__(self, request: Request) -> None:
        self.request = wire.request_message(request)
        self._refusals: list[SegmentError | None] = []
        self._bytes = 0

    def add(self, segment: str | Segment) -> "Chunk":
        try:
            message = wire.segment_message(Segment(segment) if isinstance(segment, str) else segment)
            if message.ByteSize() > _LARGEST_SEGMENT_BYTES:
                raise SegmentError(f"the segment and its terms exceed the limit of {_LARGEST_SEGMENT_BYTES:,} bytes")
        except SegmentError as error:
            self._refusals.append(error)
        else:
            self.request.segments.append(message)
            self._refusals.append(None)
            self._bytes += message.ByteSize()
        return self

    def __len__(self) -> int:
        return len(self._refusals)

    @property
    def is_full(self) -> bool:
        return len(self) >= _CHUNK_SEGMENTS or self._bytes >= _CHUNK_BYTES

    def outcomes(self, response: pb.TranslateResponse) -> list[Outcome]:
        results = iter(response.results)
        return [refusal or wire.read_result(next(results)) for refusal in self._refusals]


def refuse_if_closed(is_closed: bool) -> None:
    if is_closed:
        raise ServiceError(grpc.StatusCode.CANCELLED, "the client is closed")


def refuse_one_string(segments: object) -> None:
    if isinstance(segments, str):
        raise TypeError("expected several segments; use translate for one string")


def chunks(segments: Iterable[str | Segment], options: Options) -> Iterator[Chunk]:
    refuse_one_string(segments)
    request = Request(**options)
    chunk = Chunk(request)
    for segment in segments:
        if chunk.add(segment).is_full:
            yield chunk
            chunk = Chunk(request)
    if len(chunk):
        yield chunk


def only(outcomes: list[Outcome]) -> Translation:
    if isinstance(outcomes[0], SegmentError):
        raise outcomes[0]
    return outcomes[0]


def service_error(error: grpc.RpcError) -> ServiceError:
    given: Iterable[Any] = error.trailing_metadata() or ()
    trailers = {key: str(value) for key, value in given}
    failure, wait = ServiceError(error.code(), error.details() or ""), trailers.get(wire.RETRY_KEY, "")
    failure.request_id = trailers.get("x-request-id", "")
    failure.retry_after = int(wait) / 1000 if wait.isdecimal() else None
    return failure


class Retries:
    """One call's attempts: exponential back-off with jitter, within its timeout."""

    def __init__(self, timeout: float | None, retry_for: float) -> None:
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._retry_for = retry_for
        self._first_failure: float | None = None
        self._delay = _FIRST_DELAY

    def time_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def delay_after(self, error: grpc.RpcError) -> float:
        """Return how long to wait before the next attempt. Raises if there is to be none."""
        now, failure = time.monotonic(), service_error(error)
        delay = (failure.retry_after or 0) + self._delay * random.uniform(0.5, 1.5)
        self._first_failure = self._first_failure or now
        self._delay = min(2 * self._delay, _LONGEST_DELAY)
        is_late = now + delay > min(self._first_failure + self._retry_for, self._deadline or float("inf"))
        if error.code() not in _RETRIED or is_late:
            raise failure from error
        return delay
