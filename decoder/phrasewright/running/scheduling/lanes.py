"""Whose batch takes the next step. Teams get time by their shares, and in a team interactive calls go first."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

Key = TypeVar("Key")

_INTERACTIVE_WEIGHT = 4.0  # against its team's bulk work, which must not starve
_CREDIT_SECONDS = 0.3  # for one that was idle, so that a short call runs through


class Lane(NamedTuple):
    team: str = ""
    share: float = 1.0
    is_interactive: bool = False


@dataclass(unsafe_hash=True)
class Caller:
    """One call of the service. Each segment brings its own copy, which is told what the segment cost."""

    id: int
    lane: Lane = field(default=Lane(), compare=False)
    traceparent: str = field(default="", compare=False)
    first_step: float | None = field(default=None, compare=False)  # by time.monotonic
    seconds: float = field(default=0.0, compare=False)  # its part of the steps that it was in


class _Clocks(Generic[Key]):
    def __init__(self) -> None:
        self._used: dict[Key, float] = {}
        self._now = 0.0

    def earliest(self, keys: Collection[Key]) -> Key:
        for key in keys:
            self._used[key] = max(self._used.get(key, -_CREDIT_SECONDS), self._now - _CREDIT_SECONDS)
        chosen = min(keys, key=self._used.__getitem__)
        self._now = max(self._now, self._used[chosen])
        return chosen

    def charge(self, key: Key, seconds: float) -> None:
        self._used[key] += seconds


class Turns(Generic[Key]):
    """One thread's. A key stands for one batch."""

    def __init__(self) -> None:
        self._teams = _Clocks[str]()
        self._batches: dict[str, _Clocks[Key]] = {}

    def next(self, lanes: Mapping[Key, Lane]) -> Key:
        team = self._teams.earliest([lane.team for lane in lanes.values()])
        clocks = self._batches.setdefault(team, _Clocks())
        return clocks.earliest([key for key, lane in lanes.items() if lane.team == team])

    def charge(self, key: Key, lane: Lane, seconds: float) -> None:
        self._teams.charge(lane.team, seconds / lane.share)
        self._batches[lane.team].charge(key, seconds / (_INTERACTIVE_WEIGHT if lane.is_interactive else 1))
