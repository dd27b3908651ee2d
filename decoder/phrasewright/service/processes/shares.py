"""Admits a call whole or not at all, by its team's share of the queue and its rate limit."""

import time
from collections import Counter

from phrasewright.service.callers.access import Identity
from phrasewright.service.statuses import OverloadedError, RateLimitError

SMALL_CALL_PLACES = 16

_SHARE_FOR_LARGE_CALLS = 0.9
_BURST_SECONDS = 10
_ACTIVE_SECONDS = 2.0  # a team keeps its share between two calls


class Shares:
    """A team that arrives gets its share at once. The queue is then over its size until the others' calls end."""

    def __init__(self, places: int) -> None:
        self._places = places
        self.taken = Counter[str]()
        self._active: dict[str, tuple[float, float]] = {}  # each team's share, and when it last had a call
        self._paid_until: dict[str, float] = {}

    def admit(self, caller: Identity, places: int, characters: int) -> int:
        """Return the places that it took."""
        now, team, rate = time.monotonic(), caller.team, caller.settings.characters_per_minute
        paid_until = max(self._paid_until.get(team, 0.0), now - _BURST_SECONDS)
        if rate and paid_until > now:
            raise RateLimitError(f"the team {team} is over its {rate:,} characters a minute", paid_until - now)
        self._active[team] = caller.settings.share, now
        shares = (s for name, (s, last) in self._active.items() if self.taken[name] or now - last < _ACTIVE_SECONDS)
        own = max(int(self._places * caller.settings.share / sum(shares)), 1)
        limit = own if places <= SMALL_CALL_PLACES else max(int(_SHARE_FOR_LARGE_CALLS * own), 1)
        # A call larger than the whole share fits an empty one, or no retry could ever succeed.
        places = min(places, limit)
        if self.taken[team] + places > limit:
            raise OverloadedError(f"the queue is full ({self.taken[team]:,} of your {own:,} places)")
        self.taken[team] += places
        self._paid_until[team] = paid_until + 60 * characters / rate if rate else 0.0
        return places

    def release(self, caller: Identity, places: int) -> None:
        self.taken[caller.team] -= places
        self._active[caller.team] = caller.settings.share, time.monotonic()
