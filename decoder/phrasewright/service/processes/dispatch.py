"""Feeds the segments of admitted calls to the search processes."""

import asyncio
import itertools
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from phrasewright.running.scheduling.lanes import Caller, Lane
from phrasewright.service.observing.metrics import Metrics
from phrasewright.service.observing.visit import Visit
from phrasewright.service.processes.messages import CheckedRequest, Done, Outcome
from phrasewright.service.processes.pool import Pool
from phrasewright.service.processes.shares import SMALL_CALL_PLACES, Shares
from phrasewright_client.segments import Segment

# How many of one call's segments are with the search processes at a time.
WINDOW = 512

_BYTES_PER_PLACE = 1000


class Dispatcher:
    """A segment takes one place in the queue, and one more for each full thousand bytes; that for each plan."""

    def __init__(self, pool: Pool, metrics: Metrics, places: int) -> None:
        self._pool, self._metrics, self._shares = pool, metrics, Shares(places)

    def start(
        self, route: CheckedRequest, segments: Sequence[Segment], visit: Visit, is_bulk: bool = False
    ) -> asyncio.Task[list[Outcome]]:
        """Raises at once if it is not admitted. Cancelling the task stops the work."""
        identity, characters = visit.identity, sum(len(segment.text) for segment in segments)
        route = replace(route, allows_drafts=identity.allows_drafts)
        visit.model, visit.fingerprint = route.model, route.fingerprint
        visit.glossary = route.request.glossary or " ".join(glossary_id for glossary_id, _ in route.stored)
        needed = max(route.request.plans, 1) * sum(1 + _size(segment) // _BYTES_PER_PLACE for segment in segments)
        places = self._shares.admit(identity, needed, characters)
        visit.segments += len(segments)
        visit.characters += characters
        lane = Lane(identity.team, identity.settings.share, needed <= SMALL_CALL_PLACES and not is_bulk)
        task = asyncio.create_task(
            self._translate(route, segments, visit, Caller(visit.number, lane, visit.traceparent))
        )

        def release(_: object) -> None:
            self._shares.release(identity, places)
            self._metrics.queue_depth.set(self._shares.taken.total())

        task.add_done_callback(release)
        self._metrics.queue_depth.set(self._shares.taken.total())
        return task

    async def _translate(
        self, route: CheckedRequest, segments: Sequence[Segment], visit: Visit, caller: Caller
    ) -> list[Outcome]:
        outcomes = []
        waiting = iter(segments)
        running: deque[asyncio.Future[Done]] = deque()
        try:
            for answered in segments:
                for segment in itertools.islice(waiting, WINDOW - len(running)):
                    running.append(self._pool.submit(caller, route, segment))
                done = await running.popleft()
                visit.add_cost(done.first_step, done.engine_seconds)
                outcomes.append(done.outcome)
                self._metrics.add_outcome(route.model, caller.lane.team, len(answered.text), done.outcome)
            return outcomes
        finally:
            for future in running:
                abandon(future)


def _size(segment: Segment) -> int:
    texts = [segment.text, segment.example, segment.example_source, segment.plan, segment.syntax, segment.formality]
    texts += [segment.draft, segment.key, segment.note, *segment.neighbours]
    texts += [part for hint in segment.hints for part in (hint.source, hint.target, *hint.after)]
    texts += [part for term in segment.terms for part in term]
    texts += [shown for _, shown in segment.stand_ins]
    return sum(len(text.encode(errors="replace")) + 1 for text in texts) + 4 * len(segment.protected)


def abandon(future: "asyncio.Future[Any]") -> None:
    """Cancel it, or mark its failure as seen."""
    if not future.cancel() and not future.cancelled():
        future.exception()
