"""A segment's searches under a planning model: with given plans, or with each sentence's best few."""

import re
import threading
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace

from phrasewright.bundle import Bundle
from phrasewright.errors import InputError
from phrasewright.search.beam import Beam, Result
from phrasewright.search.planning import Codes, Plan, plan_name
from phrasewright.search.settings import Settings
from phrasewright.search.source import Option, Source
from phrasewright.text.sentence import Sentence
from phrasewright_client.segments import Translation

MAX_PLANS = 16

_ADVICE = "the default model has one for English to German, and `phrasewright train --plan` makes one"


def check_plans(bundle: Bundle, source: str | None, to: str, plans: int) -> None:
    if not 0 <= plans <= MAX_PLANS:
        raise InputError(f"the number of plans can be up to {MAX_PLANS}, not {plans}")
    if plans:
        planner_codes(bundle, source, to)


def planner_codes(bundle: Bundle, source: str | None, to: str) -> Codes:
    if planner := bundle.planner(source, to):
        return planner.search_codes
    manifest = bundle.manifest
    advice = "it plans only from {} to {}".format(*manifest.planner.languages) if manifest.planner else _ADVICE
    raise InputError(f"model {manifest.name} has no planner for {to!r}; {advice}")


def read_plans(text: str, codes: Codes, sentences: int) -> list[Plan]:
    """One plan for all of a segment's sentences, or one for each."""
    plans = []
    for name in re.sub(r"\s*-\s*", "-", text).split():
        values = [int(part) - 1 if re.fullmatch("[0-9]{1,3}", part) else -1 for part in name.split("-")]
        if len(values) != len(codes.tokens) or not all(0 <= value < len(codes.tokens[0]) for value in values):
            first, last = (plan_name((value,) * len(codes.tokens)) for value in (0, len(codes.tokens[0]) - 1))
            raise InputError(f"unknown plan {name[:40]!r}; this model's plans go from {first} to {last}")
        plans.append(tuple(values))
    if sentences and len(plans) not in (1, sentences):
        raise InputError(f"{len(plans)} plans were given for {sentences} sentences; give one for all, or one for each")
    return plans if len(plans) == sentences else plans[:1] * sentences


class BestPlans:
    """Searches a sentence's plans, the likeliest first, until `count` of them have given different translations."""

    def __init__(self, sentence: Sentence, count: int, settings: Settings) -> None:
        assert settings.codes
        self._sentence, self._count, self._settings, self._ranks = sentence, count, settings, settings.codes.ranks
        self._lock = threading.Lock()
        self._searched: list[Sentence] = []  # by rank
        self._running = min(count, self._ranks)
        self.problems = [_Lane(self, self._next()) for _ in range(self._running)]

    def after_search(self) -> Sentence | None:
        """The next to search, if one is needed. Only the last lane goes on, so that timing cannot change the result."""
        with self._lock:
            if self._running == 1 and len(self._searched) < self._ranks and len(self._distinct()) < self._count:
                return self._next()
            self._running -= 1
            return None

    def best_first(self) -> list[Sentence]:
        def merit(sentence: Sentence) -> float:
            assert sentence.result
            return self._settings.normalized(sentence.result.score, sentence.result.length)

        return sorted(self._distinct(), key=merit, reverse=True)

    def _next(self) -> Sentence:
        sentence = copy(self._sentence)
        sentence.choice = len(self._searched)
        self._searched.append(sentence)
        return sentence

    def _distinct(self) -> list[Sentence]:
        by_words: dict[tuple[str, ...], Sentence] = {}
        for sentence in self._searched:
            by_words.setdefault(_words(sentence), sentence)
        return list(by_words.values())


class _Lane:
    """To the scheduler, one sentence that may ask to be searched again."""

    def __init__(self, plans: BestPlans, sentence: Sentence) -> None:
        self._plans, self._sentence = plans, sentence
        self.source: Source = sentence.source

    def beam(self, settings: Settings) -> Beam:
        return self._sentence.beam(settings)

    def take(self, result: Result) -> bool:
        if not self._sentence.take(result):
            return False
        following = self._plans.after_search()
        self._sentence = following or self._sentence
        return following is None


def _words(sentence: Sentence) -> tuple[str, ...]:
    """Punctuation and capitals make no other translation."""
    assert sentence.result
    text = "".join(item.premise.text for item in sentence.result.derivation if isinstance(item.premise, Option))
    return tuple(re.findall(r"\w+", text.casefold()))


def with_alternatives(searches: Sequence[BestPlans], write: Callable[[Sequence[Sentence]], Translation]) -> Translation:
    """The nth alternative has each sentence's nth best, or its best where it has fewer."""
    ranked = [search.best_first() for search in searches]
    by_text: dict[str, Translation] = {}
    for rank in range(max(map(len, ranked), default=1)):
        translation = write([each[rank if rank < len(each) else 0] for each in ranked])
        by_text.setdefault(translation.text, translation)
    alternatives = tuple(by_text.values())
    return replace(alternatives[0], alternatives=alternatives)
