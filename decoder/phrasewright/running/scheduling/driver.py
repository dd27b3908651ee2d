"""Feeds a journey: gives its searches to their model's scheduler, and sends it their results."""

import threading
import time
from collections.abc import Hashable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from phrasewright.running.searches import Journey, Search, Value
from phrasewright.search.result import Result


def drive(journey: Journey[Value], caller: Hashable = None) -> Future[Value]:
    """Journeys with the same `caller` queue together. Cancelling the future stops the work at the next step."""
    ticket = Ticket(journey, caller or object())
    ticket.advance(None)
    return ticket.future


class Ticket:
    """One journey under way. It goes on in the thread that brings its last result."""

    def __init__(self, journey: Journey[Any], caller: Hashable) -> None:
        self.caller = caller
        self.submitted = time.monotonic()
        self.future: Future[Any] = Future()
        # Without this, `wait` and `as_completed` would never see it cancelled.
        self.future.add_done_callback(lambda future: future.cancelled() and future.set_running_or_notify_cancel())
        self._journey = journey
        self._lock = threading.Lock()
        self._results: dict[int, Result] = {}
        self._awaited = 0

    def advance(self, results: list[Result] | None) -> None:
        with self.failing_alone():
            try:
                searches = next(self._journey) if results is None else self._journey.send(results)
            except StopIteration as end:
                self.future.set_result(end.value)
                return
            self._results = {}
            self._awaited = len(searches)
            queued = [Queued(self, place, search) for place, search in enumerate(searches)]
            # A journey that has begun goes before those that have not.
            searches[0].model.start(queued, first=results is not None)

    def take(self, place: int, result: Result) -> None:
        with self._lock:
            self._results[place] = result
            is_last = len(self._results) == self._awaited
        if is_last and not self.future.done():
            self.advance([self._results[place] for place in range(self._awaited)])

    def fail(self, error: Exception) -> None:
        with suppress(InvalidStateError):
            self.future.set_exception(error)

    @contextmanager
    def failing_alone(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # one segment's fault must not fail its neighbours
            self.fail(error)


@dataclass(eq=False)
class Queued:
    """A search as the scheduler keeps it."""

    ticket: Ticket
    place: int  # among those that its journey asked for
    search: Search
    from_backlog: bool = False

    def __post_init__(self) -> None:
        # In source tokens, which is what a batch's memory grows with.
        self.cost = int(len(self.search.source.ids) * max(self.search.settings.beam / 4, 1))
