"""Translates again the strings that have another word for a term than the one that was chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.jobs.route import Route
from phrasewright.jobs.wording.choices import Choice, Choices, counterpart
from phrasewright.jobs.wording.nouns import Mention
from phrasewright.jobs.wording.roots import folded, has_word, root_of, words_in
from phrasewright.jobs.work import Work
from phrasewright.language.table import rules_of
from phrasewright.running.futures import outcome
from phrasewright_client.segments import Segment, Translation

_SHARE_OF_A_SYNONYM = 0.25  # of the settled translations
_PART = 7  # letters of a compound that show one of its words
# A term that does not fit its sentence costs far more than this, in log-probability. It may be another sense there.
_MOST_COST = {True: 2.0, False: 1.7}  # by whether people chose it
_LEAST_SHARE_OF_CONFIDENCE = {True: 0.8, False: 0.95}


class Use(NamedTuple):
    choice: Choice
    entry: str
    is_plural: bool


def unify(works: Sequence[Work], choices: Choices, route: Route) -> list[Use]:
    """Return each use of a chosen word in the strings that were translated since the last call."""
    done = [(work, index, *work.searched.pop(index)) for work in works for index in list(work.searched)]
    choices.vote({segment.text: translation for _, _, segment, translation in done})
    uses: list[Use] = []
    retries = []
    for work, index, segment, first in done:
        wanted = list(_wanted(segment, first, choices))
        uses += wanted
        if lacking := [use for use in wanted if not has_word(first.text, use.choice.word, choices.language)]:
            terms = [*segment.terms, *((use.choice.term, use.entry) for use in lacking)]
            retries.append((work, index, first, lacking, route.submit(replace(segment, terms=terms))))
    for work, index, first, lacking, future in retries:
        second = outcome(future)
        is_by_people = all(use.choice.is_by_people for use in lacking)
        if isinstance(second, InputError) or any(_lacks_its_plural(use, second, choices.language) for use in lacking):
            continue
        if _is_as_good(second, first, is_by_people):
            # The search is sure of any term that it is given. That is no evidence for a word that we chose ourselves.
            surest = second if is_by_people else min(first, second, key=lambda each: each.confidence or 0)
            work.take(index, replace(second, confidence=surest.confidence))
    return uses


def _wanted(segment: Segment, translation: Translation, choices: Choices) -> Iterator[Use]:
    """Yield the chosen words that this string should have."""
    # The glossary, a name and a quoted label have decided already.
    taken = [link.source for link in translation.alignment if link.source and link.kind in ("term", "placeholder")]
    words: set[str] = set()
    for mention in choices.mentions(segment.text):
        choice = choices.of(mention.term)
        if not choice or any(start < mention.span[1] and mention.span[0] < end for start, end in taken):
            continue
        has_it = has_word(translation.text, choice.word, choices.language)
        if " " in mention.term and (has_it or any(map(choices.of, mention.term.split()))):
            taken += [mention.span] * has_it
            continue
        if not has_it and _may_stay(mention, choice, counterpart(mention, translation), choices.language):
            continue
        if choice.word not in words and (entry := choices.entry_for(choice, mention.is_noun)):
            words.add(choice.word)
            taken.append(mention.span)
            yield Use(choice, entry, is_plural=mention.written.lower() != mention.term)


def _may_stay(mention: Mention, choice: Choice, written: str, language: str) -> bool:
    """Say whether the other word has its reason: it is no noun here, or the project uses it for this term too."""
    if mention.is_noun and rules_of(language).capitalizes_nouns and written.islower():
        return True
    words = [folded(word) for word in words_in(written) if len(word) > 3]
    parts = {root_of(word, language) for word in words}
    parts |= {word[start : start + _PART] for word in words for start in range(len(word) - _PART + 1)}
    least = max(_SHARE_OF_A_SYNONYM * len(choice.texts), 1)
    return any(sum(part in text for text in choice.texts) >= least for part in parts)


def _lacks_its_plural(use: Use, translation: Translation, language: str) -> bool:
    """Where we know no rule for plurals, the search may have left the singular."""
    return use.is_plural and not rules_of(language).plurals and folded(use.entry) in words_in(folded(translation.text))


def _is_as_good(second: Translation, first: Translation, is_by_people: bool) -> bool:
    if second.draft in ("dropped", "unavailable") or len(second.warnings) > len(first.warnings):
        return False
    if (second.confidence or 0) < _LEAST_SHARE_OF_CONFIDENCE[is_by_people] * (first.confidence or 0):
        return False
    return second.is_drafted or first.is_drafted or first.score - second.score <= _MOST_COST[is_by_people]
