"""What has changed in a source, so that a text which was written for the earlier one would break or mislead."""

import re
from collections.abc import Iterator

from phrasewright.language.table import rules_of
from phrasewright.quality.analysis import Analysis
from phrasewright.quality.checks import numbers, tags, variables
from phrasewright.quality.checks.negation import negations
from phrasewright.quality.finding import Context, Evidence, kind


@kind("changed variables", "the variables of its source have changed")
def in_variables(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    # In a page, a tag too many or too few does no harm.
    is_a_page = source.markup == "html" or source.syntax.name == "markdown"
    kinds = [variables.does_not_parse, variables.differ, variables.stray_brace, variables.bare_percent]
    earlier = context.earlier_source
    if earlier and not is_a_page:
        kinds.append(tags.differ)

    def misfits(message: Analysis, context: Context) -> bool:
        return any(any(True for _ in each.check(source, message, context)) for each in kinds)

    if misfits(text, context) and (earlier is None or context.is_edited or misfits(earlier, Context())):
        yield Evidence()


@kind("changed links", "the links of its source have changed")
def in_links(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if context.earlier_source:
        gone = {link.text for link in context.earlier_source.links} - {link.text for link in source.links}
        yield from (Evidence(added=[link.text], target=link.span) for link in text.links if link.text in gone)


@kind("changed numbers", "the numbers of its source have changed")
def in_numbers(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if context.earlier_source is None:
        return
    before, now, written = ({each.value for each in it.numbers} for it in (context.earlier_source, source, text))
    if before == now or now == written:
        return
    # Whoever has edited it may have spelled the new number out.
    is_mended = (
        context.is_edited and written.isdisjoint(before - now) and not any(numbers.differ.check(source, text, context))
    )
    if not is_mended:
        yield Evidence()


@kind("changed negation", "its source has gained or lost a negation")
def in_negation(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if not _has_changed_its_negation(source, context):
        return
    if not context.is_edited:
        yield Evidence()
    elif rules_of(context.language).negation:
        is_said = bool(negations(source, context.source_language))
        yield from [Evidence()] if is_said != bool(negations(text, context.language)) else ()


@kind("unread negation", "its source has gained or lost a negation, and we cannot tell whether the edit follows that")
def in_negation_unread(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if context.is_edited and not rules_of(context.language).negation and _has_changed_its_negation(source, context):
        yield Evidence()


def _has_changed_its_negation(source: Analysis, context: Context) -> bool:
    """It has not where "unable to" has become "could not"."""
    if context.earlier_source is None:
        return False
    language = context.source_language
    fewer, more = sorted((context.earlier_source, source), key=lambda each: len(negations(each, language)))
    if len(negations(fewer, language)) == len(negations(more, language)):
        return False
    dropped = {word.text.lower() for word in fewer.prose.words} - {word.text.lower() for word in more.prose.words}
    implied = rules_of(language).implied_negation
    return not (implied and re.search(implied, " ".join(dropped)))
