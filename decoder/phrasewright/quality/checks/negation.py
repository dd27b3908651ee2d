"""Negations, in the languages whose words for them are known."""

from collections.abc import Iterator

import regex

from phrasewright.language.codes import base_language
from phrasewright.language.en import MAY_BECOME_NEGATIVE
from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.quality.prose import Word


@kind("negation", "the negation “{lost}” seems to be lost", "“{added}” adds a negation")
def differs(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    ours, theirs = rules_of(context.source_language), rules_of(context.language)
    if not ours.negation or not theirs.negation:
        return
    said = negations(source, context.source_language)
    written = negations(text, context.language)
    if said and not written and not regex.search(theirs.implied_negation, text.prose.text):
        yield Evidence([said[0].text], source=said[0].span)
    is_english = base_language(context.source_language) == "en"
    if said or not written or (is_english and MAY_BECOME_NEGATIVE.search(source.prose.text)):
        return
    # "Unsaved changes" may become "not saved", but not "no changes".
    says_none = regex.search(theirs.negation, text.prose.text)["none"]
    if says_none or not regex.search(ours.implied_negation, source.prose.text):
        yield Evidence(added=[written[0].text], target=written[0].span)


def negations(message: Analysis, language: str) -> list[Word]:
    pattern = rules_of(language).negation
    return message.prose.find(regex.compile(pattern)) if pattern else []
