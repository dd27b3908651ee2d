"""One chat completion from an OpenAI-compatible endpoint, with time-outs, retries and a bound on the reply."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from pydantic import BaseModel, Field, ValidationError

from phrasewright.drafting.settings import DraftSettings

Messages = list[dict[str, str]]

REPLY_SECONDS = 120.0
_LONGEST_WAIT = 600.0
FIRST_PAUSE = 0.5
_CONNECT_SECONDS = 5.0
_TRIES = 3
_LONGEST_PAUSE = 60.0
_MOST_BYTES = 1_000_000
_PASSING = (408, 409, 429, 500, 502, 503, 504)
# After so many failures in a row, it is not asked for a while, so that a long job fails quickly.
_FAILURES_UNTIL_REST = 8
_REST_SECONDS = 10.0


class EndpointError(Exception):
    """It gave no answer. The message never holds the key."""


class _PassingError(EndpointError):
    def __init__(self, message: str, pause: float = 0.0) -> None:
        super().__init__(message)
        self.pause = pause


class Reply(NamedTuple):
    text: str
    is_whole: bool
    tokens: int


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = Field(0, ge=0, lt=10**8)
    completion_tokens: int = Field(0, ge=0, lt=10**8)


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Endpoint:
    def __init__(self, settings: DraftSettings) -> None:
        self._settings = settings
        self._url = settings.url.rstrip("/") + "/chat/completions"
        headers = {"Accept-Encoding": "identity"}  # so that the bound on its size holds before it is unpacked
        if settings.key:
            headers["Authorization"] = f"Bearer {settings.key}"
        is_local = urlsplit(settings.url).hostname in ("localhost", "127.0.0.1", "::1")
        self._client = httpx.AsyncClient(
            headers=headers,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=512),
            follow_redirects=False,
            trust_env=not is_local,  # text for this machine goes to no proxy
        )
        self._failures = 0
        self._last_failure = ""
        self._rests_until = 0.0
        self._waiting: dict[asyncio.Timeout, float] = {}  # with the latest that each may end

    async def ask(self, messages: Messages, most_tokens: int) -> Reply:
        if time.monotonic() < self._rests_until:
            raise EndpointError(self._last_failure)
        body = {"model": self._settings.model, "messages": messages, "temperature": 0, "max_tokens": most_tokens}
        try:
            reply = await self._with_retries(body)
        except EndpointError as error:
            self._failures += 1
            self._last_failure = f"the draft endpoint {error}"
            if self._failures >= _FAILURES_UNTIL_REST:
                self._rests_until = time.monotonic() + _REST_SECONDS
            raise EndpointError(self._last_failure) from None
        self._failures = 0
        now = asyncio.get_running_loop().time()
        for timeout, latest in self._waiting.items():
            if not timeout.expired():
                timeout.reschedule(min(now + REPLY_SECONDS, latest))
        return reply

    async def close(self) -> None:
        await self._client.aclose()

    @asynccontextmanager
    async def _patience(self) -> AsyncIterator[None]:
        """A laptop's server answers one request at a time. So each answer gives those that wait more time."""
        async with asyncio.timeout(REPLY_SECONDS) as timeout:
            self._waiting[timeout] = asyncio.get_running_loop().time() + _LONGEST_WAIT
            try:
                yield
            finally:
                del self._waiting[timeout]

    async def _with_retries(self, body: object) -> Reply:
        for number in range(_TRIES - 1):
            try:
                return await self._once(body)
            except _PassingError as error:
                if error.pause > _LONGEST_PAUSE:
                    raise EndpointError(f"{error}, and asks to wait {error.pause:.0f} seconds") from None
                await asyncio.sleep(max(error.pause, FIRST_PAUSE * 2**number))
        return await self._once(body)

    async def _once(self, body: object) -> Reply:
        try:
            async with self._patience(), self._client.stream("POST", self._url, json=body) as response:
                data = bytearray()
                async for chunk in response.aiter_raw():
                    data += chunk
                    if len(data) > _MOST_BYTES:
                        raise EndpointError(f"sent more than {_MOST_BYTES:,} bytes")
        except TimeoutError:
            raise EndpointError(f"did not answer within {REPLY_SECONDS:.0f} seconds") from None
        except httpx.HTTPError as error:
            raise _PassingError(f"cannot be reached ({type(error).__name__})") from None
        status = f"answered {response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
        if response.status_code in _PASSING:
            raise _PassingError(status, _seconds(response.headers.get("retry-after", "")))
        if response.status_code != 200:
            # Its own words are left out, since they may quote the key.
            raise EndpointError(f"{status}; check --draft-url, --draft-model and the key")
        return self._read(bytes(data))

    def _read(self, data: bytes) -> Reply:
        try:
            completion = _Completion.model_validate_json(data)
        except ValidationError:
            raise EndpointError("sent something that is no chat completion") from None
        choice, usage = completion.choices[0], completion.usage or _Usage.model_validate({})
        text = choice.message.content or ""
        if len(self._settings.key) > 7 and self._settings.key in text:
            text = ""
        is_whole = choice.finish_reason not in ("length", "content_filter", "abort", "error")
        return Reply(text, is_whole, usage.prompt_tokens + usage.completion_tokens)


def _seconds(retry_after: str) -> float:
    """It is a number of seconds, or a date."""
    try:
        return (
            float(retry_after)
            if retry_after[:1].isdigit()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except ValueError:
        return 0.0
