"""What a translator would want to see in one language's texts, whoever wrote them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from phrasewright.files.checking import analyses_of, context_with_terms
from phrasewright.files.formats.document import Unit
from phrasewright.jobs.checks.findings import Finding
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Operation, is_outdated
from phrasewright.jobs.sync.reporting.outcomes import finding_for
from phrasewright.jobs.sync.reporting.pages import copied_prose, skeleton_differences
from phrasewright.language.address import ENOUGH_STRINGS, address_of
from phrasewright.language.table import rules_of
from phrasewright.quality import profiles
from phrasewright.quality.profiles import Profile
from phrasewright.quality.wording import message_of
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.segments import Formality

_CLEAR_MAJORITY = 2 / 3
_MOST_WORDS_OF_A_LABEL = 5
_STEM = 4
_YOU = re.compile(r"\b(?:you|please)")
_THEY = re.compile(r"\b(?:they|their)\b")
_NO_LETTERS = re.compile(r"[\W_]+")


class Translated(NamedTuple):
    plan: FilePlan
    operation: Operation
    source: Unit
    text: str

    def finding(self, kind: str, message: str) -> Finding:
        return finding_for(self.plan, self.operation, kind, message)._replace(severity="warning")


def warnings(
    plans: Sequence[FilePlan], to: str, glossaries: list[Glossary], formality: Formality | None
) -> Iterator[Finding]:
    texts = list(current_texts(plans))
    glossaries = list(filter(None, glossaries))
    for each in texts:
        context = context_with_terms(each.source, each.plan.pair.purpose, glossaries)
        names = set()
        for finding in profiles.warnings(Profile.CHECK, *analyses_of(each.source, each.text), context):
            if finding.kind.name not in names:  # one of each name is enough
                names.add(finding.kind.name)
                yield each.finding(finding.kind.name, message_of(finding))
    if rules_of(to).formal:
        yield from _other_address(texts, to, formality)
    yield from _translated_two_ways(texts)
    for plan in plans:
        yield from copied_prose(plan)
        yield from skeleton_differences(plan)


def current_texts(plans: Sequence[FilePlan]) -> Iterator[Translated]:
    for plan in plans:
        for operation in plan.operations.values():
            source = operation.source
            old = operation.old
            if not isinstance(operation, Keep) or not source or not old or is_outdated(operation):
                continue
            if not source.is_constant and not old.is_constant and old.text != source.segment.text:
                yield Translated(plan, operation, source, old.text)


def _other_address(texts: Sequence[Translated], to: str, wanted: Formality | None) -> Iterator[Finding]:
    """Without a setting, the form is the one that most of people's strings have, as it is for `sync`."""
    by_people = [each for each in texts if each.operation.record and not each.operation.record.is_ours]
    counts = _forms_of_address(by_people, to) or _forms_of_address(texts, to)
    usual: str = wanted or ("informal" if counts["informal"] > counts["formal"] else "formal")
    is_clear = wanted or counts[usual] >= _CLEAR_MAJORITY * counts.total()
    pronouns = rules_of(to).pronouns.get("informal" if usual == "formal" else "formal")
    other_pronoun = re.compile(rf"\b{pronouns}\b") if pronouns else None
    for each in texts:
        # Endings and capitals can mislead, so it takes a "you" in the source, or a pronoun that can be nothing else.
        has_the_pronoun = other_pronoun and other_pronoun.search(each.text)
        if not has_the_pronoun and not _speaks_to_the_reader(each.source.segment.text):
            continue
        address = address_of(each.source.segment.text, each.text, to)
        # In a mixed one, the usual form already stands for the source's "you".
        if address in (None, usual) or (address == "mixed" and not has_the_pronoun):
            continue
        if address == "mixed":
            yield each.finding("address", "it addresses the reader both formally and informally")
        elif is_clear:
            yield each.finding("address", f"it addresses the reader {address}ly, and the project does so {usual}ly")
        else:
            yield each.finding("address", f"it addresses the reader {address}ly, and other strings do so {usual}ly")


def _forms_of_address(texts: Sequence[Translated], to: str) -> Counter[str]:
    addresses = (address_of(each.source.segment.text, each.text, to) for each in texts[:ENOUGH_STRINGS])
    return Counter(each for each in addresses if each in ("formal", "informal"))


def _speaks_to_the_reader(source: str) -> bool:
    lower = source.lower()
    return ("you" in lower or "please" in lower) and bool(_YOU.search(lower)) and not _THEY.search(lower)


def _translated_two_ways(texts: Sequence[Translated]) -> Iterator[Finding]:
    """Yield the labels that one file translates in two ways.

    One word may have two senses, and a context says that a string has its own.
    """
    by_source = defaultdict(list)
    for each in texts:
        source = each.source
        if 1 < len(source.segment.text.split()) <= _MOST_WORDS_OF_A_LABEL and not source.segment.text.endswith("."):
            context = source.context if each.plan.pair.source.is_bilingual else ""
            by_source[each.plan.pair.name, source.segment.text, source.plural_form, context].append(each)
    for alike in by_source.values():
        if len(alike) < 2:
            continue
        wordings = [_NO_LETTERS.sub("", each.text).casefold() for each in alike]
        commonest = Counter(wordings).most_common(1)[0][0]
        usual = alike[wordings.index(commonest)]
        for each, wording in zip(alike, wordings, strict=True):
            if wording != commonest and _has_another_term(each.text, usual.text):
                name = usual.plan.pair.label(usual.source.key)
                yield each.finding(
                    "inconsistent", f"it says {each.text[:80]!r}, and {name[:60]!r} says {usual.text[:80]!r}"
                )


def _has_another_term(first: str, second: str) -> bool:
    """Say whether one word stands for another. A paraphrase, a shorter form or another ending mostly has its reason."""
    ours, theirs = (
        {word[:_STEM] for word in _NO_LETTERS.split(text.casefold()) if len(word) >= _STEM} for text in (first, second)
    )
    return (
        len(ours - theirs) == len(theirs - ours) == 1
        and bool(ours & theirs)
        and len(first.split()) == len(second.split())
    )
