"""Turns lessons into token ids, some with a near match from the same project before them."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz import fuzz, process

from phrasewright.text.direction import Direction
from phrasewright_export.training.software.mixture import Lesson
from phrasewright_export.training.software.packed_t5 import Tokens
from phrasewright_export.training.software.seen_text import SeenPair, SeenText

_TOKENS = 2800  # of both sides, in a batch
_LONGEST = 90
_WITH_MATCH, _LEAST_SIMILARITY, _LONGEST_MATCH = 0.27, 50, 40
_LARGEST_MEMORY = 4000


class Batches:
    def __init__(self, lessons: Sequence[Lesson], directions: dict[str, Direction], controls: dict[str, int]) -> None:
        self._directions, self._controls = directions, controls
        self._readers = {language: SeenText(direction) for language, direction in directions.items()}
        self._memories: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
        for lesson in lessons:
            if lesson.project and len(memory := self._memories[lesson.language, lesson.project]) < _LARGEST_MEMORY:
                memory[lesson.source] = lesson.target
        self._sources = lru_cache(None)(lambda key: list(self._memories[key]))

    def of(self, lessons: Sequence[Lesson], sampler: random.Random | None) -> Iterator[tuple[int, list[Tokens]]]:
        """Yield each batch with the number of lessons that it used up. With no `sampler` there are no matches."""
        batch, size, used = list[Tokens](), 0, 0
        for lesson in lessons:
            used += 1
            for pair in self._encode(lesson, sampler is not None and sampler.random() < _WITH_MATCH):
                batch.append(pair)
                size += len(pair[0]) + len(pair[1])
            if size >= _TOKENS:
                yield used, batch
                batch, size, used = [], 0, 0
        if batch:
            yield used, batch

    def _encode(self, lesson: Lesson, with_match: bool) -> Iterator[Tokens]:
        direction = self._directions[lesson.language]
        pairs = self._readers[lesson.language].pairs(lesson.source, lesson.target)
        opening = [self._controls["informal"]] * lesson.is_informal + direction.prefix
        if with_match and lesson.project and len(pairs) == 1 and (match := self._near_match(lesson, pairs[0])):
            opening = [*match, self._controls["example"], *opening]
        for source, text in pairs:
            target = [*direction.target.encode(text), direction.vocabulary.end_id]
            if max(len(source), len(target)) <= _LONGEST and len(target) <= 3 * len(source) + 6:
                yield opening + source, target

    def _near_match(self, lesson: Lesson, pair: SeenPair) -> Sequence[int]:
        key = lesson.language, lesson.project
        for source, _, _ in process.extract(
            lesson.source,
            self._sources(key),
            scorer=fuzz.ratio,
            processor=str.lower,
            score_cutoff=_LEAST_SIMILARITY,
            limit=3,
        ):
            seen = self._readers[lesson.language].pairs(source, self._memories[key][source])
            if len(seen) == 1 and seen[0][0] != pair[0]:
                tokens = self._directions[lesson.language].target.encode(seen[0][1])
                return tokens if len(tokens) <= _LONGEST_MATCH else ()
        return ()
