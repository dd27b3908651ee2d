"""Regular inflection, as far as terms need it: the entries that a source word may stand for, and a target's forms.

The rules only say what counts as a term. The model chooses the form, so a rule may allow words that do not exist.
"""

from functools import lru_cache

from phrasewright.language.rules import SHORTEST_STEM, Inflection
from phrasewright.language.table import WITH_SOURCE_RULES, rules_of
from phrasewright.search.vocabulary import UNKNOWN
from phrasewright.text.casing import capitalized

_LONGEST_ENDING = 4  # in a language without a list of them


@lru_cache(maxsize=64)
def _rules(language: str | None) -> list[tuple[str, str, Inflection]]:
    return [
        (rule.partition(":")[0], rule.partition(":")[2], kind)
        for each in ([language] if language else WITH_SOURCE_RULES)
        for kind, rules in rules_of(each).source_rules.items()
        for rule in rules.split()
    ]


@lru_cache(maxsize=1 << 14)
def base_forms(word: str, language: str | None) -> tuple[tuple[str, Inflection], ...]:
    """Return what the word may be an inflection of, in any language if none is given."""
    lowered = word.lower()
    if lowered in rules_of(language or "en").not_inflected:
        return ()
    bases = ((word[: -len(ending)] + base, kind) for ending, base, kind in _rules(language) if lowered.endswith(ending))
    return tuple((base, kind) for base, kind in bases if len(base) >= SHORTEST_STEM)


def is_name(source: str, target: str, language: str) -> bool:
    """Capitals show a name, except for the one that German gives every noun."""
    return source != source.lower() and (
        not rules_of(language).capitalizes_nouns or source == target or not source.istitle()
    )


class TargetForms:
    """The words that count as one of a term's targets. A stem changes only where the source word was inflected."""

    def __init__(self, targets: tuple[str, ...], language: str, inflection: Inflection | None, lacking: str) -> None:
        """`lacking` are the letters that the model writes as the unknown token."""
        self._unknown = next((letter for letter in lacking if letter in "".join(targets)), UNKNOWN)
        rules = rules_of(language)
        self._endings = rules.endings_of(targets[0])
        changed = [stem for target in targets for stem in rules.changed_stems(target)] if inflection else []
        self._stems = tuple({spelling for stem in (*targets, *changed) for spelling in (stem, capitalized(stem))})
        if self._endings and inflection and any(rules.verb_stem(target) for target in targets):
            self._endings += rules.verb_endings
        self._whole_words = frozenset(changed)
        self._members = [
            stem.lower()
            for stem in (*targets, *(changed if rules.capitalizes_nouns and targets[0].istitle() else ()))
            if rules.compounds and len(stem) >= SHORTEST_STEM and stem.rpartition(" ")[2][1:].islower()
        ]

    def is_inflected(self, word: str) -> bool:
        return word in self._whole_words or any(
            ending in self._endings if self._endings else 0 < len(ending) <= _LONGEST_ENDING and ending.isalpha()
            for ending in self._rests(word)
        )

    def may_become_inflected(self, start: str) -> bool:
        start = start.replace(UNKNOWN, self._unknown)
        return any(stem.startswith(start) for stem in self._stems) or any(
            any(ending.startswith(rest) for ending in self._endings) if self._endings else len(rest) <= _LONGEST_ENDING
            for rest in self._rests(start)
        )

    def rest_of_compound(self, word: str) -> str:
        lowered = word.lower()
        return next((lowered.replace(member, "|", 1) for member in self._members if member in lowered), "")

    def may_become_compound(self, start: str) -> bool:
        lowered = start.replace(UNKNOWN, self._unknown).lower()
        return any(
            member in lowered or any(lowered.endswith(member[:size]) for size in range(2, len(member)))
            for member in self._members
        )

    def _rests(self, word: str) -> list[str]:
        return [word[len(stem) :] for stem in self._stems if word.startswith(stem)]
