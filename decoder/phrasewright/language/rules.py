"""What may be known of a language. The defaults are for one of which nothing is."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import regex

# "plural" is also a noun's case, and a verb's third person.
Inflection = Literal["plural", "past", "progressive"]

SHORTEST_STEM = 3
# In the patterns of `typesetting`, it stands for a variable or anything else that is copied.
COPIED = "\ufffc"


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Language:
    # Writing.
    quotes: str = ""  # opening and closing; by default, CLDR's
    spaced_marks: str = ""  # those that a no-break space sets apart from their word
    marks: Mapping[str, str] = field(default_factory=dict)  # its own forms of ASCII's punctuation
    typesetting: tuple[tuple[str, str], ...] = ()  # patterns and replacements that mend what a model writes
    needs_question_mark: bool = True  # or else a particle may stand for it
    question_within: str = ""  # a mark that stands on the word that is asked about, and not at the end
    has_full_stop: bool = True
    rejects_straight_quotes: bool = False
    appends_accelerator: bool = False  # in brackets, since its letters are on no key
    subtitle_width: int = 42  # of a line, in which a wide character counts twice
    ordinals: tuple[str, str] = ("", "")  # for 1 and for other numbers, around a number sign
    ordinals_take_a_stop: bool = False
    has_title_case: bool = False
    capitalizes_nouns: bool = False
    abbreviations: frozenset[str] = frozenset()

    # Patterns for words that address the reader. The third counts only if the source says "you".
    formal: str = ""
    informal: str = ""
    perhaps_formal: str = ""
    # For each form, a pattern for pronouns that can be nothing else.
    pronouns: Mapping[str, str] = field(default_factory=dict)

    # Patterns for words that negate, with a group "none" for those like "no", and for words that only imply it.
    negation: str = ""
    implied_negation: str = ""

    # Its words as a source. A rule is an ending, and after a colon what the base form has in its place.
    source_rules: Mapping[Inflection, str] = field(default_factory=dict)
    not_inflected: frozenset[str] = frozenset()
    endings_show_number: bool = False  # and never a case

    # Its words as a target.
    endings: tuple[str, ...] = ()
    conjugations: tuple[tuple[str, str], ...] = ()  # an infinitive's ending, and one that only a verb has in its place
    verb_endings: tuple[str, ...] = ()
    infinitive: str = ""  # a pattern whose group is the stem
    plurals: tuple[tuple[str, str], ...] = ()  # patterns and replacements, of which the first that matches applies
    compounds: bool = False
    has_full_word_list: bool = False  # simplemma's French and Romanian ones lack everyday words

    def upper(self, text: str) -> str:
        return text.upper()

    def in_script(self, text: str, variant: str, source: str) -> str:
        """Convert a text into one script, for a language that has two. `source` is the text that was translated."""
        return text

    def letters_of_other_script(self, text: str, variant: str) -> list[str]:
        """Return the letters that only the language's other script has, where both use one Unicode script."""
        return []

    def has_a_neighbours_letters(self, text: str) -> bool:
        """Say whether the letters alone show another language of the same script."""
        return False

    def respelled(self, text: str, variant: str) -> str:
        """Return the text as this variant of the language spells it."""
        return text

    def quoted(self, text: str) -> str:
        opening, closing = self.quotes[0], self.quotes[1]
        space = "\u00a0" * (closing in self.spaced_marks)
        return opening + space + text + space + closing

    def space_between(self, before: str, after: str) -> str:
        """A closing quote among the spaced marks stands for its pair."""
        opens = before.endswith(self.quotes[:1]) and self.quotes[1:] in tuple(self.spaced_marks)
        return "\u00a0" if opens or after[:1] in tuple(self.spaced_marks) else " "

    def ordinal(self, number: str) -> str:
        return self.ordinals[number != "1"] or "#." * self.ordinals_take_a_stop

    def is_verb(self, word: str) -> bool:
        return bool(self.verb_stem(word))

    def verb_stem(self, word: str) -> str | None:
        match = regex.fullmatch(self.infinitive, word) if self.infinitive else None
        return match[1] if match else None

    def bases_of(self, word: str) -> Iterator[str]:
        """Return the words from which it may be regularly derived, which a word list may have instead."""
        return iter(())

    def endings_of(self, word: str) -> tuple[str, ...]:
        return self.endings

    def changed_stems(self, word: str) -> Iterator[str]:
        """Yield what an inflected form may begin with, beside the word itself."""
        if stem := self.verb_stem(word):
            yield stem
        elif len(word) > SHORTEST_STEM:
            yield regex.sub("y$", "i", word)
            if not self.endings:
                yield regex.sub("[aăeioаеиоя]$", "", word)

    def likely_form(self, word: str, inflection: Inflection, is_borrowed: bool) -> str:
        """Return the form of a term that the model would not write by itself.

        A borrowed word is spelled like its source.
        """
        for pattern, ending in self.plurals if inflection != "progressive" else ():
            if regex.search(pattern, word):
                return str(regex.sub(pattern, ending, word, count=1))
        return word
