"""English. The sentence splitter and the reader of empty elements know only its words."""

import re

from phrasewright.language.rules import Language, word_set

ABBREVIATIONS_BEFORE_NUMBERS = word_set("no nos nr art para fig figs vol ch sec pp op min max ver tel ext")
NEVER_LAST = word_set("a an the of to and or with for from by at as is are that in your our their")
# Before these, a value is nearly always a number.
COUNTED = word_set(
    "seconds minutes hours days weeks months years times items files folders pages rows lines words characters bytes "
    "strings entries results errors warnings messages comments users members people photos points more"
)

FUNCTION_WORDS = word_set(
    "a an the this that these those of to in on at by for from with into onto about as and or but if when "
    "while than then "
    "is are was were be been being has have had do does did will would can could should may might must not no you your "
    "it its they them their there here we our all any some each which what who how please more only also just been"
)
# A good translation often has no word for these.
LIGHT_WORDS = word_set(
    "make makes made take takes taken give gets getting turn goes having needed over back down left quite simply sure "
    "currently really something"
)
# A translation may well say these with a negation.
MAY_BECOME_NEGATIVE = re.compile(
    r"(?i)\b(?:stop|remember|before|unable|unless|steps?|any\w*|ever|avoid|miss\w*|fail\w*)\b"
)
# These change their translation with what stands around them, so none is ever made a term.
GENERAL_WORDS = word_set(
    "time way one two three thing part case end number order right new old next last first other same own many much "
    "few most less again now yet still already always never off out set use used using see need needed want like able "
    "after before between during without within through under above below until since per via both either "
    "cannot anyway "
    "every such where why yes done based kind sort point place line top bottom full long short high low good well"
)
_BEFORE_VERBS = word_set(
    "to you we i they it he she please can cannot could will would should must may might not don't doesn't didn't "
    "can't couldn't won't do does did and or then never always also just automatically that which who let let's"
)
_AFTER_VERBS = word_set("a an the this that these those your my our their its all it them you me us up out off to")
_BEFORE_NOUNS = word_set("a an the your my our their its his every each no new last next of for during after before")
_AFTER_NOUNS = word_set("is are was were has failed succeeded finished completed complete started successful of")
_DOUBLED = "bdglmnprt"


class _English(Language):
    def endings_of(self, word: str) -> tuple[str, ...]:
        return (*self.endings, "es") if word.endswith(("s", "x", "z", "h", "o", "y")) else self.endings


ENGLISH = _English(
    has_title_case=True,
    negation=r"(?i)\b(?:(?P<none>no(?!\.)|none|nothing|nobody)|not|never|cannot|without|neither)\b|n['’]t\b",
    implied_negation=r"(?i)\b(?:un|non|in|im|dis|il|ir|mis)\w{3}|less\b|\b(?:fail|off|only|until|yet|error|out|lack|empty|hid)",
    abbreviations=word_set(
        "mr mrs ms messrs mme mlle sra dr prof st mt jr sr sen rep gov gen col lt sgt capt rev pres hon vs cf approx "
        "ca resp incl dept inc ltd co corp bros ft al jan feb aug sept oct nov dec"
    ),
    source_rules={
        "plural": "s ies:y ses:s xes:x zes:z ches:ch shes:sh oes:o",
        "past": " ".join(["ed ed:e ied:y", *(f"{letter * 2}ed:{letter}" for letter in _DOUBLED)]),
        "progressive": " ".join(["ing ing:e", *(f"{letter * 2}ing:{letter}" for letter in _DOUBLED)]),
    },
    not_inflected=word_set("news means goods besides evening"),
    endings_show_number=True,
    endings=("s", "d", "ed", "ing"),
    plurals=((r"(?<=[^aeiou])y$", "ies"), (r"(?<=[sxz]|[cs]h)$", "es"), (r"(?<=\w)$", "s")),
)


def looks_like_a_noun(before: str, word: str, after: str) -> bool:
    """Say whether a word such as "export", which may also be a verb, is a noun here.

    The neighbours are in lower case.
    """
    return not word.lower().endswith(("ed", "ing")) and (
        before in _BEFORE_NOUNS or (after in _AFTER_NOUNS and before != "to")
    )


def may_be_a_verb(before: str, word: str, after: str) -> bool:
    """Judge by the neighbours, which are in lower case. A label's first word is mostly an order, as in "Save file"."""
    if word.endswith(("ing", "ly")):
        return not (before in _BEFORE_NOUNS and not after.isalpha()) or word.endswith("ly")
    if looks_like_a_noun(before, word, after):
        return False
    if not before.isalnum() and "'" not in before:
        return singular_of(word) == word or after in _AFTER_VERBS
    return before.replace("’", "'") in _BEFORE_VERBS or (after in _AFTER_VERBS and singular_of(word) != word)


def singular_of(word: str) -> str:
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")) and not word.endswith("caches"):
        return word[:-2]
    return word if word.endswith(("ss", "us", "is", "news")) else word.removesuffix("s")
