"""Runs sentences from many callers in shared batches, on worker threads."""

import atexit
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

from phrasewright.engine.trace_context import TRACEPARENT
from phrasewright.errors import PhrasewrightError, UnavailableError
from phrasewright.running.scheduling.backlog import Backlog
from phrasewright.running.scheduling.driver import Queued
from phrasewright.running.scheduling.lanes import Caller, Lane, Turns
from phrasewright.search.batch import Batch
from phrasewright.search.beam import Beam
from phrasewright.search.protocol import Batching, Engine
from phrasewright.search.result import Result

# While the engine is unavailable, a lost batch is decoded again from its start, this often and for this long.
_RETRY_SECONDS = 0.2
PATIENCE_SECONDS = 20.0
_MOST_BATCHES = 4  # on one thread, since each holds a batch's caches

_Key = tuple[Engine, Lane]


class _RunningBatch:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.searches: dict[Beam, Queued] = {}
        self._batch: Batch | None = None

    def step(self, joining: Sequence[Queued]) -> list[tuple[Queued, Result]]:
        """Return the searches that ended. If this raises, `searches` has all the lost."""
        beams = []
        for queued in joining:
            with queued.ticket.failing_alone():
                beams.append(queued.search.beam())
                self.searches[beams[-1]] = queued
        if not self.searches:
            return []
        if self._batch is None:
            self._decoding = self.engine.open()
            self._batch = Batch(self._decoding)
        return [(self.searches.pop(beam), beam.result) for beam in self._batch.step(beams) if beam.result]

    def drop_settled(self) -> None:
        for beam in [beam for beam, search in self.searches.items() if search.ticket.future.done()]:
            del self.searches[beam]
            if self._batch is not None:
                self._batch.drop(beam)

    def close(self) -> list[Queued]:
        """Gives up those that are under way. The next step opens a new batch."""
        lost = list(self.searches.values())
        self.searches = {}
        if self._batch is not None:
            self._batch = None
            with suppress(Exception):  # their callers hear of the first fault
                self._decoding.close()
        return lost


class Scheduler:
    def __init__(self, workers: int, batching: Batching) -> None:
        self._new_backlog = partial(Backlog, batching.tokens, batching.pads)
        self._changed = threading.Condition()
        self._backlogs: dict[_Key, Backlog] = {}
        self._closed = False
        self._failing_since: float | None = None
        self._process = os.getpid()
        self._threads = [threading.Thread(target=self._work, name="phrasewright", daemon=True) for _ in range(workers)]
        for thread in self._threads:
            thread.start()
        atexit.register(self.close)  # Python aborts if it ends while a thread is inside the engine

    def check_open(self) -> None:
        if os.getpid() != self._process:
            raise PhrasewrightError("a Translator does not survive a fork; create one in each process")
        if self._closed:
            raise PhrasewrightError("the translator is closed")

    def submit(self, engine: Future[Any], searches: list[Queued], first: bool) -> None:
        """They are one ticket's. `engine` may still be loading."""

        def queue(_: object) -> None:
            with searches[0].ticket.failing_alone():
                self._queue(engine.result(), searches, first)

        engine.add_done_callback(queue)

    def close(self) -> None:
        if os.getpid() != self._process:
            return
        atexit.unregister(self.close)
        with self._changed:
            self._closed = True
            abandoned = [search for backlog in self._backlogs.values() for search in backlog.drain()]
            self._changed.notify_all()
        for search in abandoned:
            search.ticket.future.cancel()
        for thread in self._threads:
            if thread is not threading.current_thread():
                thread.join()

    def _queue(self, engine: Engine, searches: list[Queued], first: bool) -> None:
        ticket = searches[0].ticket
        with self._changed:
            if not self._closed:
                lane = ticket.caller.lane if isinstance(ticket.caller, Caller) else Lane()
                backlog = self._backlogs.setdefault((engine, lane), self._new_backlog())
                backlog.add(ticket.caller, searches, first)
                self._changed.notify()
                return
        ticket.future.cancel()

    def _work(self) -> None:
        batches: dict[_Key, _RunningBatch] = {}
        turns = Turns[_Key]()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or batches or any(self._backlogs.values()))
                if self._closed:
                    break
                key, joining = self._next_turn(batches, turns)
            _, lane = key
            turns.charge(key, lane, self._timed_step(batches[key], joining))
            if not batches[key].searches:
                batches.pop(key).close()
        for search in [search for batch in batches.values() for search in batch.close()]:
            search.ticket.future.cancel()

    def _next_turn(self, batches: dict[_Key, _RunningBatch], turns: Turns[_Key]) -> tuple[_Key, list[Queued]]:
        """Whose batch takes a step, and the searches that join it."""
        waiting = [key for key, backlog in self._backlogs.items() if backlog and key not in batches]
        is_full = len(batches) >= _MOST_BATCHES
        candidates = list(batches) if is_full else [*batches, *waiting]
        key = turns.next({(engine, lane): lane for engine, lane in candidates})
        if key not in batches:
            batches[key] = _RunningBatch(key[0])
        batches[key].drop_settled()
        backlog = self._backlogs[key]
        # While a lane waits for a batch of its own, the others run dry.
        joining = [] if is_full and waiting else backlog.take(list(batches[key].searches.values()))
        if backlog or waiting:
            self._changed.notify()
        return key, joining

    def _timed_step(self, batch: _RunningBatch, joining: Sequence[Queued]) -> float:
        searches, start = [*batch.searches.values(), *joining], time.monotonic()
        callers = [search.ticket.caller for search in searches if isinstance(search.ticket.caller, Caller)]
        # A step serves several calls, but has one parent.
        TRACEPARENT.set(next((caller.traceparent for caller in callers if caller.traceparent), ""))
        for caller in callers:
            caller.first_step = caller.first_step or start

        def charge_callers() -> None:
            share = (time.monotonic() - start) / max(len(searches), 1)
            for caller in callers:
                caller.seconds += share

        self._step(batch, joining, charge_callers)
        return time.monotonic() - start

    def _step(
        self, batch: _RunningBatch, joining: Sequence[Queued], stepped: Callable[[], None] = lambda: None
    ) -> None:
        try:
            ended = batch.step(joining)
        except UnavailableError as error:
            self._retry(batch.engine, batch.close(), error)
        except Exception as error:  # the callers must hear of it, and the worker must live on
            self._find_culprit(batch, batch.close(), error)
        else:
            stepped()
            for search, result in ended:
                self._failing_since = None
                search.ticket.take(search.place, result)

    def _find_culprit(self, batch: _RunningBatch, lost: list[Queued], error: Exception) -> None:
        """Each is searched again alone, so that one sentence's fault does not fail its neighbours."""
        if len(lost) == 1:
            lost[0].ticket.fail(error)
            return
        for search in lost:
            self._step(batch, [] if search.ticket.future.done() else [search])
            while batch.searches and not self._closed:
                self._step(batch, [])
                batch.drop_settled()
            for unfinished in batch.close():
                unfinished.ticket.future.cancel()

    def _retry(self, engine: Engine, lost: list[Queued], error: UnavailableError) -> None:
        now = time.monotonic()
        since = self._failing_since = self._failing_since or now
        for search in lost:
            if now - max(since, search.ticket.submitted) < PATIENCE_SECONDS:
                self._queue(engine, [search], first=True)
            else:
                search.ticket.fail(error)
        time.sleep(_RETRY_SECONDS)
