"""Plurals within one message, as ICU, Fluent, vue-i18n and Laravel have them."""

from collections.abc import Iterator

from phrasewright.errors import InputError
from phrasewright.language.plurals import CATEGORIES, Sample, categories
from phrasewright.quality.analysis import Analysis, codes_in
from phrasewright.quality.finding import Context, Evidence, kind
from phrasewright.text.messages.piped import numbers_in_range
from phrasewright.text.messages.selectors import Selector, Tree


@kind("plural", "it lacks the form {lost}", "it needs {added} forms between pipes")
def lack_a_form(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    yield from (evidence for evidence, forms in _lacking_forms(source, text, context) if forms > 1)


@kind("plural", "it has one wording for all numbers")
def have_one_form(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    """That may be a wording which fits any number, such as "Files: 5"."""
    yield from (evidence for evidence, forms in _lacking_forms(source, text, context) if forms == 1)


@kind("plural", "its form {added} serves several numbers, and lacks {lost}")
def lack_their_count(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if not _are_comparable(source, text, context):
        return
    for selector, around in _plurals(text.tree, frozenset()):
        original = next((each for each in source.selectors if each.name == selector.name), None)
        wanted = _variables(original.branches.get("other", [])) if original else frozenset()
        samples = _samples(context.language, selector)
        for key, branch in selector.branches.items():
            name = text.syntax.form_names.get(key, key)
            serves_several = name == "other" or (name in samples and samples[name].needs_count)
            if serves_several and (lost := wanted - around - _variables(branch)):
                yield Evidence(sorted(lost), [repr(key)], target=selector.key_spans[key])
    counts = _variables(source.piped_forms[-1]) if len(source.piped_forms) > 1 else frozenset()
    for number in text.syntax.forms_for_several_numbers(text.view, len(text.piped_forms), context.language):
        shown = _variables(text.piped_forms[number])
        if not shown.isdisjoint(text.syntax.counts):
            shown |= set(text.syntax.counts)  # they are names for one number
        if lost := counts - shown:
            yield Evidence(sorted(lost), [str(number + 1)])


@kind("plural", "none of its ranges holds the number {lost}")
def leave_a_gap(source: Analysis, text: Analysis, context: Context) -> Iterator[Evidence]:
    if source.has_forms and (served := _in_ranges(text)) and (gap := _in_ranges(source) - served):
        yield Evidence([str(min(gap))])


def _in_ranges(message: Analysis) -> set[int]:
    """It is empty unless every form has a range."""
    ranges = [code.written for code in message.codes if code.kind == "break" and code.written.strip("|\n")]
    return set().union(*map(numbers_in_range, ranges)) if len(ranges) == len(message.piped_forms) else set()


def _are_comparable(source: Analysis, text: Analysis, context: Context) -> bool:
    if not source.has_forms or source.error or text.error:
        return False
    try:
        return bool(context.language and categories(context.language))
    except InputError:
        return False  # its plural rule is not known


def _lacking_forms(source: Analysis, text: Analysis, context: Context) -> Iterator[tuple[Evidence, int]]:
    """Yield each plural that lacks a form, with the number of forms that it has."""
    if not _are_comparable(source, text, context):
        return
    varying = {each.name for each in source.selectors if len(each.branches) > 1}
    for selector, _ in _plurals(text.tree, frozenset()):
        keys = {text.syntax.form_names.get(key, key) for key in selector.branches}
        if selector.default in selector.branches:
            keys.add("other")  # in Fluent, any form may be the default
        samples = _samples(context.language, selector)
        lacking = [name for name, sample in samples.items() if name not in keys and _is_needed(sample, keys)]
        if "other" not in keys and text.syntax.reads_as_icu(text.view):
            yield Evidence(["'other'"], target=selector.opening.source), len(CATEGORIES)
        elif lacking and selector.name in varying:
            yield Evidence([repr(name) for name in lacking], target=selector.opening.source), len(selector.branches)
    given = len(source.piped_forms)
    if given > 1 and len(text.piped_forms) < (needed := source.syntax.forms_needed(text.view, given, context.language)):
        yield Evidence(added=[str(needed)]), len(text.piped_forms)


def _samples(language: str, selector: Selector) -> dict[str, Sample]:
    return categories(language, selector.kind == "selectordinal")


def _is_needed(sample: Sample, keys: set[str]) -> bool:
    """Few applications show fractions or whole millions. A form for one number may be given under that number."""
    if sample.number in ("1.5", "1000000"):
        return False
    return sample.needs_count or keys.isdisjoint([sample.number, f"={sample.number}"])


def _plurals(tree: Tree, around: frozenset[str]) -> Iterator[tuple[Selector, frozenset[str]]]:
    """Yield each plural, with the variables that are shown whichever of its branches is taken."""
    for selector in (part for part in tree if isinstance(part, Selector)):
        beside = around | _variables([part for part in tree if part is not selector])
        if selector.kind != "select":
            yield selector, beside
        for branch in selector.branches.values():
            yield from _plurals(branch, beside)


def _variables(tree: Tree) -> frozenset[str]:
    """Laravel's :Name is :name with a capital."""
    names = (code.name for code in codes_in(tree) if code.name and code.kind in ("variable", "known"))
    return frozenset(name.lower() if name.startswith(":") else name for name in names if not name.startswith("@"))
