"""Sends documents' units to their models. Segments of many documents are under way together."""

import queue
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from phrasewright.errors import InputError
from phrasewright.jobs.batch.journal import Journal
from phrasewright.jobs.route import Route
from phrasewright.jobs.work import Work
from phrasewright.running.futures import outcome
from phrasewright.running.repeats import READ_AHEAD
from phrasewright_client.segments import Segment, Translation


@dataclass(eq=False)
class Run:
    """One document's. `finished` is called once it has all its results, or its journal could not be written."""

    work: Work
    route: Route
    finished: Callable[["Run"], None] = lambda _: None
    journal: Journal | None = None
    keys: dict[int, str] = field(default_factory=dict)  # by unit
    resumed: int = 0
    failure: OSError | None = None
    unfinished: int = 1  # segments under way, and one until all are sent


class Runner:
    """`advance` hears of each unit that has its result."""

    def __init__(self, advance: Callable[[Run, int], object] = lambda run, index: None) -> None:
        self._advance = advance
        # By ticket, since a future that is remembered for repeats would keep a whole file in memory.
        self._under_way: dict[object, tuple[Run, int, Segment]] = {}
        self._done: queue.SimpleQueue[tuple[object, Future[Translation]]] = queue.SimpleQueue()

    def start(self, run: Run) -> None:
        for index, segment in run.work.requests():
            if run.failure:
                break
            segment = run.route.with_glossary_first(segment)
            if run.route.has_drafts:
                segment = run.work.with_context(index, segment)
            if run.journal:
                run.keys[index] = run.route.key(segment)
                if known := run.journal.get(run.keys[index]):
                    run.resumed += 1
                    self._take(run, index, segment, known)
                    continue
            ticket = object()
            self._under_way[ticket] = run, index, segment
            run.unfinished += 1
            run.route.submit(segment).add_done_callback(partial(self._on_done, ticket))
            self.wait(READ_AHEAD)
        self._count_down(run)

    def wait(self, allowed: int = 0) -> None:
        """Take what has finished, and wait until no more than `allowed` segments are under way."""
        while len(self._under_way) > allowed or not self._done.empty():
            ticket, future = self._done.get()
            run, index, segment = self._under_way.pop(ticket)
            result = outcome(future)
            if isinstance(result, Translation) and result.draft == "unavailable":
                result = InputError(result.draft_reason)  # so that the next run tries again
            if isinstance(result, InputError):
                run.keys.pop(index, None)
            elif run.journal and not run.failure:
                try:
                    run.journal.put(run.keys[index], result)
                except OSError as error:
                    run.failure = error
            self._take(run, index, segment, result)
            self._count_down(run)

    def _on_done(self, ticket: object, future: Future[Translation]) -> None:
        self._done.put((ticket, future))

    def _take(self, run: Run, index: int, segment: Segment, result: Translation | InputError) -> None:
        run.work.take(index, result)
        run.work.note(index, segment, result)
        self._advance(run, index)

    @staticmethod
    def _count_down(run: Run) -> None:
        run.unfinished -= 1
        if run.unfinished == 0:
            run.finished(run)
