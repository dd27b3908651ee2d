"""What a journey asks for, and how several journeys go side by side."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from phrasewright.search.beam import Beam
from phrasewright.search.guide import Guide
from phrasewright.search.planning import Choice
from phrasewright.search.result import Result
from phrasewright.search.settings import Settings
from phrasewright.search.source import Source
from phrasewright.search.vocabulary import Vocabulary

Value = TypeVar("Value")


@dataclass(frozen=True)
class Search:
    """One sentence's. `model` is whatever the journey was given, and only the driver looks into it."""

    model: Any
    source: Source
    vocabulary: Vocabulary
    settings: Settings
    choice: Choice = None
    guide: Guide | None = None

    def beam(self) -> Beam:
        return Beam(self.source, self.vocabulary, self.settings, choice=self.choice, guide=self.guide)


# It yields searches, is sent their results in the same order, and returns a value.
Journey = Generator[list[Search], list[Result], Value]


def together(journeys: Iterable[Journey[None]]) -> Journey[None]:
    """Their searches are asked for at once, so that they share a batch."""
    waiting = {journey: searches for journey in journeys if (searches := next(journey, None))}
    while waiting:
        results = iter((yield [search for searches in waiting.values() for search in searches]))
        for journey, searches in list(waiting.items()):
            try:
                waiting[journey] = journey.send([next(results) for _ in searches])
            except StopIteration:
                del waiting[journey]
