"""Runs the asking and the judging for many segments at once, on a thread of its own. Each caller has its own turns."""

import asyncio
import logging
import threading
from collections import Counter
from collections.abc import Hashable
from concurrent.futures import Future
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from phrasewright.drafting.asking import DraftRequests, Writer
from phrasewright.drafting.endpoint import Endpoint
from phrasewright.drafting.judging import Judging
from phrasewright.drafting.profiles import profile_for
from phrasewright.drafting.prompt import Prompt
from phrasewright.drafting.replies import Reply
from phrasewright.drafting.settings import Address, DraftSettings
from phrasewright.errors import InputError, ModelError, PhrasewrightError
from phrasewright.judge.sharing import SharedJudge
from phrasewright.quality.analysis import has_words
from phrasewright.running.repeats import Submit
from phrasewright.text.read.words import Lexer
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import Request
from phrasewright_client.segments import Segment, Translation

log = logging.getLogger("phrasewright")


class Order(NamedTuple):
    """How the segments of one route are translated. It has our model, a language model, both or neither."""

    request: Request
    translate: Submit | None
    address: Address | None
    wants_confidence: bool = False  # from the judge, where our model gives none
    glossary: Glossary | None = None
    caller: Hashable = None


class Drafter:
    """`counts` has the drafts that were kept, repaired and dropped, and the tokens."""

    def __init__(self, settings: DraftSettings, judge: SharedJudge | None, lexer: Lexer) -> None:
        self.counts: Counter[str] = Counter()
        self._settings = settings
        self._judging = Judging(judge)
        self._lexer = lexer
        self._endpoints: dict[Address, Endpoint] = {}
        self._sent = 0
        self._has_no_judge = False
        self._turns: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def submit(self, order: Order, segment: Segment) -> Future[Translation]:
        if self._loop.is_closed():
            raise PhrasewrightError("the translator is closed")
        own = order.translate(segment) if order.translate else None
        future = asyncio.run_coroutine_threadsafe(self._counted(order, segment, own), self._loop)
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
        for endpoint in self._endpoints.values():
            await endpoint.close()

    async def _counted(self, order: Order, segment: Segment, own: Future[Translation] | None) -> Translation:
        writer = None
        if order.address:
            writer = Writer(
                partial(self._ask, order.address, order.caller), profile_for(order.address.model, self._settings.prompt)
            )
        asking = DraftRequests(
            order.request, order.glossary, self._lexer, self._settings.instructions, self._judging, writer
        )
        try:
            if own:
                result = await self._with_our_model(order, asking, segment, await asyncio.wrap_future(own))
            else:
                result = await asking.alone(segment, partial(self._obstacle, order))
        except InputError:
            self.counts["dropped"] += not own and bool(asking.counts["tokens"] or getattr(segment, "draft", ""))
            raise
        finally:
            self.counts += asking.counts
        if result.draft:
            self.counts[result.draft] += 1
        return result

    async def _with_our_model(
        self, order: Order, asking: DraftRequests, segment: Segment, own: Translation
    ) -> Translation:
        assert order.translate
        translate = partial(_awaited, order.translate)
        is_sure = own.confidence is not None and own.confidence >= self._settings.below
        if own.draft:
            own = await asking.followed(segment, own, translate)
        elif order.address and not is_sure and has_words(segment.text) and not self._obstacle(order):
            own = await asking.beside_our_own(segment, own, translate)
        if own.confidence is not None or own.is_drafted or not order.wants_confidence or self._has_no_judge:
            return own
        try:
            return await asking.with_confidence(segment, own)
        except ModelError as error:
            # The translation is as good without it, and a gate treats it as doubtful.
            if not self._has_no_judge:
                log.warning("warning: the translations have no confidence: %s", error.__cause__ or error)
            self._has_no_judge = True
            return own

    def _obstacle(self, order: Order) -> str:
        """Count one more string as sent, or else say why it may not be."""
        if order.address is None:
            return "it has no draft, and there is no --draft-url to ask for one"
        self._sent += 1
        most = self._settings.most
        return "" if most is None or self._sent <= most else f"it is not sent, since --max-drafts is {most}"

    async def _ask(self, address: Address, caller: Hashable, prompt: Prompt) -> Reply:
        if address not in self._endpoints:
            self._endpoints[address] = Endpoint(address, self._settings.parameters)
        turns = self._turns.setdefault((address, caller), asyncio.Semaphore(address.at_once))
        async with turns:
            return await self._endpoints[address].ask(prompt)


async def _awaited(translate: Submit, segment: Segment) -> Translation:
    """Submitting may have to wait for a model to load."""
    return await asyncio.wrap_future(await asyncio.to_thread(translate, segment))
