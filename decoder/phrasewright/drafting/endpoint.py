"""One completion from an OpenAI-compatible endpoint, with time-outs, retries and a bound on the reply."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

import httpx

from phrasewright.drafting.dialect import Dialect
from phrasewright.drafting.prompt import Prompt
from phrasewright.drafting.replies import ProviderError, Reply, read_error, read_reply
from phrasewright.drafting.settings import Address

REPLY_SECONDS = 120.0
_LONGEST_WAIT = 600.0
FIRST_PAUSE = 0.5
_CONNECT_SECONDS = 5.0
_TRIES = 3
_TRIES_WHEN_LIMITED = 8  # after a 429, with pauses that add up to a minute
_LOADING_SECONDS = 600.0
_MOST_LESSONS = 6
_LONGEST_MESSAGE = 300
_LONGEST_PAUSE = 60.0
_MOST_BYTES = 1_000_000
_PASSING = (408, 409, 429, 500, 502, 503, 504, 529)
# After so many failures in a row, it is not asked for a while, so that a long job fails quickly.
_FAILURES_UNTIL_REST = 8
_REST_SECONDS = 10.0


class EndpointError(Exception):
    """It gave no answer. The message never holds the key."""


class _PassingError(EndpointError):
    def __init__(self, message: str, pause: float = 0.0, tries: int = _TRIES, is_loading: bool = False) -> None:
        super().__init__(message)
        self.pause = pause
        self.tries = tries
        self.is_loading = is_loading


class _RefusalError(EndpointError):
    def __init__(self, message: str, given: ProviderError) -> None:
        super().__init__(message)
        self.given = given


class Endpoint:
    def __init__(self, address: Address, parameters: Mapping[str, object]) -> None:
        self._address = address
        self._dialect = Dialect(address.model, parameters)
        headers = {"Accept-Encoding": "identity"}  # so that the bound on its size holds before it is unpacked
        url = urlsplit(address.url)
        if address.key:
            headers["Authorization"] = f"Bearer {address.key}"
        if address.key and url.query:
            headers["api-key"] = address.key  # Azure's older API, which is known by its api-version
        is_local = url.hostname in ("localhost", "127.0.0.1", "::1")
        self._client = httpx.AsyncClient(
            headers=headers,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            limits=httpx.Limits(max_connections=512),
            follow_redirects=False,
            trust_env=not is_local,  # text for this machine goes to no proxy
            transport=httpx.AsyncHTTPTransport(uds=address.socket) if address.socket else None,
        )
        self._failures = 0
        self._last_failure = ""
        self._rests_until = 0.0
        self._waiting: dict[asyncio.Timeout, float] = {}  # with the latest that each may end

    async def ask(self, prompt: Prompt) -> Reply:
        if time.monotonic() < self._rests_until:
            raise EndpointError(self._last_failure)
        try:
            reply = await self._in_its_dialect(prompt)
        except EndpointError as error:
            self._failures += 1
            self._last_failure = (
                f"{'the local model' if self._address.is_local_model else 'the draft endpoint'} {error}"
            )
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

    async def _in_its_dialect(self, prompt: Prompt) -> Reply:
        """Ask again for as long as an answer teaches us to ask otherwise."""
        tokens = 0
        for _ in range(_MOST_LESSONS):
            body = self._dialect.body(prompt)
            try:
                reply = await self._with_retries("/chat/completions" if prompt.is_chat else "/completions", body)
            except _RefusalError as error:
                self._dialect.learn_from_refusal(body, error.given.message, error.given.parameter)
                if self._dialect.body(prompt) == body:
                    raise
                continue
            tokens += reply.tokens
            if reply.was_thinking:
                self._dialect.learn_from_thinking(body)
            if not reply.was_thinking or self._dialect.body(prompt) == body:
                return reply._replace(tokens=tokens)
        raise EndpointError("refused each way in which it was asked")

    async def _with_retries(self, path: str, body: object) -> Reply:
        loaded_by = time.monotonic() + _LOADING_SECONDS
        number = 0
        while True:
            try:
                return await self._once(path, body)
            except _PassingError as error:
                if error.pause > _LONGEST_PAUSE:
                    raise EndpointError(f"{error}, and asks to wait {error.pause:.0f} seconds") from None
                number += not (error.is_loading and time.monotonic() < loaded_by)
                if number >= error.tries:
                    raise
                await asyncio.sleep(max(error.pause, FIRST_PAUSE * 2 ** max(number - 1, 0)))

    async def _once(self, path: str, body: object) -> Reply:
        url = urlsplit(self._address.url)
        url = url._replace(path=url.path.rstrip("/") + path)
        try:
            async with self._patience(), self._client.stream("POST", url.geturl(), json=body) as response:
                data = bytearray()
                async for chunk in response.aiter_raw():
                    data += chunk
                    if len(data) > _MOST_BYTES:
                        raise EndpointError(f"sent more than {_MOST_BYTES:,} bytes")
        except TimeoutError:
            raise EndpointError(f"did not answer within {REPLY_SECONDS:.0f} seconds") from None
        except httpx.HTTPError as error:
            raise _PassingError(f"cannot be reached ({type(error).__name__})") from None
        given = read_error(bytes(data))
        if given or response.status_code != 200:
            raise self._error(response, given or ProviderError(""))
        reply = read_reply(bytes(data))
        if reply is None:
            raise EndpointError("sent something that is no chat completion")
        is_telling = len(self._address.key) > 7 and self._address.key in reply.text
        return reply._replace(text="") if is_telling else reply

    def _error(self, response: httpx.Response, given: ProviderError) -> EndpointError:
        status = given.status if response.status_code == 200 and 400 <= given.status < 600 else response.status_code
        said = self._without_the_key(given.message)
        message = f"answered {status} {httpx.codes.get_reason_phrase(status)}".strip() + (f": {said}" if said else "")
        # A template's refusal of a message comes as a server's error.
        if status in (400, 422) or "source_lang_code" in given.message:
            return _RefusalError(message, given)
        if status not in _PASSING:
            return EndpointError(message if said else f"{message}; check --draft-url, --draft-model and the key")
        pause = _seconds(response.headers.get("retry-after", ""))
        is_loading = status == 503 and "loading" in given.message.lower()
        is_out_of_credit = "quota" in given.message.lower() and not pause
        return _PassingError(
            message, pause, _TRIES_WHEN_LIMITED if status == 429 and not is_out_of_credit else _TRIES, is_loading
        )

    def _without_the_key(self, message: str) -> str:
        """A provider may quote the key whole, or with stars in its middle."""
        key = self._address.key
        pieces = {key[start : start + 6] for start in range(max(len(key) - 5, 1))} - {""}
        words = (
            "[key]" if "***" in word or any(piece in word for piece in pieces) else word
            for word in message[:5000].split()
        )
        return "".join(filter(str.isprintable, " ".join(words)))[:_LONGEST_MESSAGE]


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
