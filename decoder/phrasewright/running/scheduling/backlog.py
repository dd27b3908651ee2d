"""The sentences that wait for one engine, by caller, and which of them join a batch next."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from itertools import accumulate, takewhile

from phrasewright.running.scheduling.driver import Queued

# A long queue leaves this share of a batch free, so that small calls can join at once.
_SHARE_FOR_SMALL_CALLS = 0.2
_LEAST_TOP_UP = 0.12  # of a batch, since the encoder is slow on a few tokens
# These two bound the work of one step, however much waits.
_MOST_PASSED_OVER = 64
_SORTED_TOGETHER = 4096


class Backlog:
    def __init__(self, capacity: int, engine_pads: bool = True) -> None:
        self._capacity, self._engine_pads = capacity, engine_pads
        self._queues: OrderedDict[Hashable, list[Queued]] = OrderedDict()

    def __bool__(self) -> bool:
        return bool(self._queues)

    def add(self, caller: Hashable, searches: list[Queued], first: bool) -> None:
        queue = self._queues.setdefault(caller, [])
        place = 0 if first else len(queue)
        queue[place:place] = searches
        for search in searches:
            search.from_backlog = False

    def drain(self) -> list[Queued]:
        queues, self._queues = self._queues, OrderedDict()
        return [search for queue in queues.values() for search in queue]

    def take(self, running: Sequence[Queued]) -> list[Queued]:
        """A caller whose whole queue fits joins at once. Long queues take turns.

        Where the engine pads, a turn is a whole batch, since sentences that start together and are alike in length
        waste the least. Otherwise a turn tops the batch up, so that every step is nearly full.
        """
        room = self._capacity - sum(search.cost for search in running)
        may_take_similar = room > self._capacity // 2 and not any(search.from_backlog for search in running)
        fitting, passed_over = list[Hashable](), list[Hashable]()
        for caller, queue in self._queues.items():
            if len(queue) <= room and (cost := sum(search.cost for search in queue)) <= room:
                fitting.append(caller)
                room -= cost
            else:
                passed_over.append(caller)
                if len(passed_over) == _MOST_PASSED_OVER:
                    break
        taken = [search for caller in fitting for search in self._queues.pop(caller)]
        room -= int(_SHARE_FOR_SMALL_CALLS * self._capacity)
        if passed_over and self._engine_pads and may_take_similar:
            taken += self._take_similar(passed_over[0], room)
        elif passed_over and not self._engine_pads and room >= _LEAST_TOP_UP * self._capacity:
            taken += self._take_oldest(passed_over[0], room)
        return [search for search in taken if not search.ticket.future.done()]

    def _take_oldest(self, caller: Hashable, room: int) -> list[Queued]:
        queue = self._queues.pop(caller)
        costs = accumulate(search.cost for search in queue)
        count = max(sum(1 for _ in takewhile(room.__ge__, costs)), 1)
        taken = queue[:count]
        del queue[:count]
        if queue:
            self._queues[caller] = queue
        return taken

    def _take_similar(self, caller: Hashable, room: int) -> list[Queued]:
        """Cut the caller's queue into batches by length, and take the one with its oldest sentence, to keep order."""
        queue = self._queues.pop(caller)
        head, taken, cost = queue[:_SORTED_TOGETHER], list[Queued](), 0
        for search in sorted(head, key=lambda search: search.cost):
            if cost + search.cost > room and taken:
                if head[0] in taken:
                    break
                taken, cost = [], 0
            taken.append(search)
            cost += search.cost
        for search in taken:
            search.from_backlog = True
        queue[:_SORTED_TOGETHER] = [each for each in head if not each.from_backlog and not each.ticket.future.done()]
        if queue:
            self._queues[caller] = queue
        return taken
