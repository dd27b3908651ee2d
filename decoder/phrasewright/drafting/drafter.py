"""Runs the asking for many segments at once, on a thread of its own. Each caller has its own turns."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future
from functools import partial
from weakref import WeakValueDictionary

from phrasewright.drafting.asking import Asking
from phrasewright.drafting.endpoint import Endpoint, Messages, Reply
from phrasewright.drafting.settings import DraftSettings
from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.language.codes import is_language_code
from phrasewright.quality.analysis import has_words
from phrasewright.running.repeats import Submit
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Segment, Translation

_AT_ONCE = 8  # for one caller


class Drafter:
    """`counts` has the drafts that were kept, repaired and dropped, and the tokens."""

    def __init__(self, settings: DraftSettings, identifiers: bool = True, patterns: Sequence[str] = ()) -> None:
        self.settings = settings
        self.counts: Counter[str] = Counter()
        self._lexer = Lexer(lambda _: True, identifiers, patterns)
        self._endpoint = Endpoint(settings)
        self._sent = 0
        self._turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def submit(
        self,
        translate: Submit | None,
        request: Request,
        segment: Segment,
        glossary: Glossary | None = None,
        caller: Hashable = None,
    ) -> Future[Translation]:
        """`translate` is our own model's way, unless there are only drafts."""
        if self._loop.is_closed():
            raise PhrasewrightError("the translator is closed")
        for code in (request.to, request.source or "en"):
            if not translate and not is_language_code(code):
                raise InputError(f"unknown language: {code!r:.40} is not a code such as de or de-DE")
        own = translate(segment) if translate else None
        asking = Asking(request, glossary, self._lexer, self.settings.instructions, partial(self._ask, caller))
        future = asyncio.run_coroutine_threadsafe(self._counted(asking, segment, own, translate), self._loop)
        if own:
            future.add_done_callback(lambda _: own.cancel())
        return future

    def close(self) -> None:
        if not self._loop.is_closed():
            asyncio.run_coroutine_threadsafe(self._finish(), self._loop).result()
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    async def _finish(self) -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._endpoint.close()

    async def _counted(
        self, asking: Asking, segment: Segment, own: Future[Translation] | None, translate: Submit | None
    ) -> Translation:
        try:
            if own and translate:
                result = await self._beside_our_own(asking, segment, await asyncio.wrap_future(own), translate)
            else:
                result = await self._alone(asking, segment)
        finally:
            self.counts["tokens"] += asking.tokens
        if result.draft:
            self.counts[result.draft] += 1
        return result

    async def _beside_our_own(
        self, asking: Asking, segment: Segment, own: Translation, translate: Submit
    ) -> Translation:
        is_sure = own.confidence is not None and own.confidence >= self.settings.below
        if is_sure or own.draft or not has_words(segment.text) or not self._may_send():
            return own
        return await asking.beside_our_own(segment, own, partial(_awaited, translate))

    async def _alone(self, asking: Asking, segment: Segment) -> Translation:
        if has_words(str(getattr(segment, "text", ""))) and not self._may_send():
            raise InputError(f"it is not sent, since --max-drafts is {self.settings.most}")
        try:
            return await asking.alone(segment)
        except InputError:
            self.counts["dropped"] += bool(asking.tokens)
            raise

    def _may_send(self) -> bool:
        self._sent += 1
        return self.settings.most is None or self._sent <= self.settings.most

    async def _ask(self, caller: Hashable, messages: Messages, most_tokens: int) -> Reply:
        turns = self._turns.setdefault(caller, asyncio.Semaphore(_AT_ONCE))
        async with turns:
            return await self._endpoint.ask(messages, most_tokens)


async def _awaited(translate: Callable[[Segment], Future[Translation]], segment: Segment) -> Translation:
    """Submitting may have to wait for a model to load."""
    return await asyncio.wrap_future(await asyncio.to_thread(translate, segment))
