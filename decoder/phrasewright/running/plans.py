"""Plans as users write them, and the choice among a sentence's translations under its likeliest plans."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from phrasewright.bundle import Bundle
from phrasewright.errors import InputError
from phrasewright.language.address import address_of
from phrasewright.language.attested import exists, has_word_list
from phrasewright.search.planning import Codes, Plan, plan_name
from phrasewright.search.settings import Settings
from phrasewright.text.encode.sentence import Sentence
from phrasewright.text.read.words import word_tokens
from phrasewright_client.segments import Translation

MAX_PLANS = 16

_SEARCHES_FOR_EACH = 3
_SHORTER, _LONGER, _SCORE_MARGIN = 0.12, 0.2, 12.0  # against the likeliest plan's translation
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
    """Return one plan for all of a segment's sentences, or one for each."""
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


class Candidates:
    """One sentence's translations under its plans, the likeliest first, until `count` are worth offering."""

    def __init__(self, count: int, settings: Settings) -> None:
        assert settings.codes
        self._count = count
        self._settings = settings
        self._ranks = settings.codes.ranks
        self._searched: list[Sentence] = []  # by rank

    def next_ranks(self) -> range:
        """Return the ranks to search now. None, once there are enough."""
        done = len(self._searched)
        if not done:
            return range(min(self._count, self._ranks))
        if done < self._ranks and self._needs_more():
            return range(done, done + 1)
        return range(0)

    def add(self, searched: Sequence[Sentence]) -> None:
        self._searched += searched

    @property
    def _language(self) -> str:
        return self._searched[0].direction.target_language

    def best_first(self) -> list[Sentence]:
        def merit(sentence: Sentence) -> float:
            assert sentence.result
            return self._settings.normalized(sentence.result.score, sentence.result.length)

        good, others = self._sift()
        return sorted((good + others)[: self._count], key=merit, reverse=True)

    def _needs_more(self) -> bool:
        good, others = self._sift()
        is_patient = len(self._searched) < _SEARCHES_FOR_EACH * self._count
        return len(good if is_patient else good + others) < self._count

    def _sift(self) -> tuple[list[Sentence], list[Sentence]]:
        """Return the distinct translations: those that are sound and really differ, and the passable rest, best first.

        A plan that does not suit the sentence makes the model drop words or invent some, which shows in the length.
        """
        drafts: dict[tuple[str, ...], _Draft] = {}
        for draft in map(_draft, self._searched):
            drafts.setdefault(draft.words, draft)
        likeliest = next(iter(drafts.values()))

        def is_sound(draft: _Draft) -> bool:
            return _is_as_long(draft, likeliest, 1) and draft.score > likeliest.score - _SCORE_MARGIN

        good, others = list[_Draft](), list[_Draft]()
        for draft in drafts.values():
            if self._invents_a_word(draft, likeliest) or self._changes_the_address(draft, likeliest):
                continue
            is_good = is_sound(draft) and all(_differ_in_several(draft.words, other.words) for other in good)
            if is_good or _is_as_long(draft, likeliest, 2):
                (good if is_good else others).append(draft)
        others.sort(key=lambda draft: (is_sound(draft), draft.score), reverse=True)
        return [draft.sentence for draft in good], [draft.sentence for draft in others]

    def _invents_a_word(self, draft: "_Draft", likeliest: "_Draft") -> bool:
        """A plan that does not suit the sentence can also force a word that does not exist."""
        new = (word for word in draft.spelled if word.isalpha() and word.casefold() not in likeliest.words)
        return has_word_list(self._language) and not all(exists(word, self._language) for word in new)

    def _changes_the_address(self, draft: "_Draft", likeliest: "_Draft") -> bool:
        source = " ".join(atom.text for atom in self._searched[0].symbols)
        own, usual = (address_of(source, " ".join(each.spelled), self._language) for each in (draft, likeliest))
        return own not in (None, usual, self._searched[0].direction.formality)


class _Draft(NamedTuple):
    sentence: Sentence
    words: tuple[str, ...]  # punctuation and capitals make no other translation
    size: int  # in characters
    score: float
    spelled: Sequence[str]


def _draft(sentence: Sentence) -> _Draft:
    assert sentence.result
    text = "".join(item.option.text for item in sentence.result.derivation if item.option)
    words = tuple(word for word in word_tokens(text.casefold()) if word[0].isalnum())
    return _Draft(sentence, words, len(text), sentence.result.score, word_tokens(text))


def _is_as_long(draft: _Draft, likeliest: _Draft, leniency: int) -> bool:
    change, size = (draft.size - likeliest.size) / leniency, likeliest.size
    return -(_SHORTER * size + 3) <= change <= _LONGER * size + 10


def _differ_in_several(first: Sequence[str], second: Sequence[str]) -> bool:
    edits = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    return sum(max(end - start, stop - begin) for kind, start, end, begin, stop in edits if kind != "equal") > 1


def with_alternatives(
    searches: Sequence[Candidates], write: Callable[[Sequence[Sentence]], Translation | str]
) -> Translation:
    """The nth alternative has each sentence's nth best, or its best where it has fewer."""
    ranked = [search.best_first() for search in searches]
    by_text: dict[str, Translation] = {}
    for rank in range(max(map(len, ranked), default=1)):
        translation = write([each[rank if rank < len(each) else 0] for each in ranked])
        if not isinstance(translation, str):
            by_text.setdefault(translation.text, translation)
    if not by_text:
        raise InputError(f"no plan gave a translation that is valid in its syntax: {translation}")
    alternatives = tuple(by_text.values())
    return replace(alternatives[0], alternatives=alternatives)
