"""Chooses one translation for each word that recurs in a project's strings.

People's word goes first, then the one that we have used before, and then the one that most of the new strings got.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from phrasewright.jobs.wording.nouns import Mention, mentions_in
from phrasewright.jobs.wording.precedents import Pair, Precedents, whole_phrase
from phrasewright.jobs.wording.roots import base_form, has_word, is_infinitive, words_in
from phrasewright.language.codes import base_language
from phrasewright.language.table import rules_of
from phrasewright_client.segments import Hint, Translation

_LEAST_VOTES = 3
_LEAD = 1.5
_MOST_HINTS = 20
_LEAST_WEIGHT = 0.15  # of a doubtful translation's vote


class Choice(NamedTuple):
    term: str
    word: str
    is_by_people: bool
    texts: Sequence[str] = ()  # the settled translations, which show what other words will do too


class Choices:
    def __init__(self, by_people: Sequence[Pair], by_machine: Sequence[Pair], languages: tuple[str, str]) -> None:
        self.language = base_language(languages[1])
        self._knows_the_source = base_language(languages[0]) == "en"
        self._people = Precedents(by_people, self.language)
        self._earlier = Precedents(by_machine, self.language)
        self._known: dict[str, Choice | None] = {}

    def mentions(self, source: str) -> list[Mention]:
        return mentions_in(source) if self._knows_the_source else []

    def of(self, term: str) -> Choice | None:
        if term not in self._known:
            # Where people have several words for a term, it has several senses, and we choose none.
            is_by_people = self._people.know(term)
            found = (self._people if is_by_people else self._earlier).of(term)
            self._known[term] = Choice(term, found.word, is_by_people, found.texts) if found else None
        return self._known[term]

    def hints_for(self, source: str) -> list[Hint]:
        """Return the words that are chosen so far, for a language model's prompt and for the judge's links."""
        chosen = ((each, self.of(each.term)) for each in self.mentions(source))
        entries = {each.term: self.entry_for(choice, each.is_noun) for each, choice in chosen if choice}
        return [Hint(term, entry) for term, entry in entries.items() if entry][:_MOST_HINTS]

    def vote(self, translations: Mapping[str, Translation]) -> None:
        """Choose for the nouns that have no precedent, by what they are aligned with and how sure that is."""
        votes: dict[str, list[tuple[str, float]]] = defaultdict(list)
        pairs: dict[str, list[Pair]] = defaultdict(list)
        for source, translation in translations.items():
            for mention in self.mentions(source):
                if mention.is_noun and (word := own_word(mention, translation)):
                    votes[mention.term].append((word, max(translation.confidence or 0, _LEAST_WEIGHT)))
                    pairs[mention.term].append((source, translation.text))
        for term, words in votes.items():
            is_open = len(words) >= _LEAST_VOTES and not self._people.know(term) and not self.of(term)
            if is_open and (winner := self._winner(words)):
                self._known[term] = Choice(
                    term, whole_phrase(term, winner, pairs[term], self.language), is_by_people=False
                )

    def _winner(self, votes: Sequence[tuple[str, float]]) -> str:
        weights: Counter[str] = Counter()
        for word, weight in votes:
            weights[word] += round(100 * weight)
        forms = {word: [other for other in weights if has_word(other, word, self.language)] for word in weights}
        support = {word: sum(weights[form] for form in forms[word]) for word in weights}
        best = max(weights, key=lambda word: (support[word], weights[word]))
        # A strong second may be another sense.
        second = max((support[word] for word in weights if not {*forms[word]} & {*forms[best]}), default=0)
        return best if sum(word in forms[best] for word, _ in votes) > 1 and support[best] >= _LEAD * second else ""

    def entry_for(self, choice: Choice, is_noun: bool = True) -> str:
        """Return the word as a glossary would have it, or nothing if it is not of that class."""
        word = choice.word
        is_capitalized = is_noun and rules_of(self.language).capitalizes_nouns
        if is_capitalized and word[0].islower():
            return ""
        if not is_capitalized and word[1:].islower():
            word = word.lower()
        if not is_noun or " " in word:
            return word
        lemma = base_form(word, self.language)
        if is_infinitive(word, self.language):
            return ""
        return lemma if lemma[0].isupper() == word[0].isupper() else word


def counterpart(mention: Mention, translation: Translation) -> str:
    """Return all that the mention is aligned with, which may translate its neighbours too."""
    start, end = mention.span
    links = (link for link in translation.alignment if link.source and link.source[0] < end and start < link.source[1])
    return " ".join(translation.text[slice(*link.target)] for link in links if link.target)


def own_word(mention: Mention, translation: Translation) -> str:
    """Return the word that translates the mention and nothing else, if there is one."""
    if any(link.source == mention.span and link.kind == "phrase" for link in translation.alignment):
        return max(words_in(counterpart(mention, translation)), key=len, default="")
    return ""
