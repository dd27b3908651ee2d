"""Edits a translated file whose entries have keys."""

import re
from contextlib import suppress
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Target
from phrasewright.files.formats.excerpts import Excerpt
from phrasewright.files.formats.merging import merged, with_only
from phrasewright.files.formats.resource import VERBATIM
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Operation, Place, Remove, is_outdated
from phrasewright.jobs.sync.reading.file_pair import FilePair, is_blank
from phrasewright.jobs.sync.record.digests import spelling
from phrasewright.jobs.sync.writing.edited import Edited, reread, target_of
from phrasewright.text.edits import edited

WORTH_AN_EXCERPT = 20  # times as many strings in the file as are touched


class _Keys(NamedTuple):
    rewritten: set[str]
    added: set[str]
    removed: set[str]


def _changes_its_mark(operation: Operation) -> bool:
    return isinstance(operation, Keep) and operation.record.is_marked != operation.old.record.is_marked


def edit_entries(plan: FilePlan, reads_all: bool) -> Edited:
    pair, target = plan.pair, plan.pair.target
    operations = plan.operations.items()
    present = {unit.key for unit in target.units} if target else set()
    optional = {key: each for key, each in operations if isinstance(each, Place) and each.is_optional}
    placed = {key for key, each in operations if isinstance(each, Place)} - optional.keys()
    removed = {key for key, each in operations if isinstance(each, Remove)}
    added = placed - present
    rewritten = placed & present
    if pair.source.is_bilingual:
        rewritten |= {key for key, each in operations if _changes_its_mark(each)}
        # There an entry with no translation falls back by itself.
        added |= {key for key, each in operations if _needs_an_empty_entry(plan, each, present)}
        removed -= added
    if added or rewritten or removed:
        added |= {key for key, each in optional.items() if _may_be_added(each.text, target)}

    if target is None and not added:
        return Edited(pair.on_disk, {}, [])
    if target is None:
        return _read_back(pair, with_only(_fresh(plan, pair.source), added))
    keys = _Keys(rewritten, added, removed)
    shown = reread(pair, target, _with_present_sources(pair, target))
    if not reads_all and shown is target and _is_worth_an_excerpt(pair, target, keys):
        with suppress(InputError):  # the whole file then shows whether something is wrong
            return _edit_excerpt(plan, target, keys)
    data = _with_changes(plan, pair.source, shown, keys)
    return Edited(data, pair.texts, target.translated_units()) if data == target.data else _read_back(pair, data)


def _read_back(pair: FilePair, data: bytes) -> Edited:
    document = pair.read_translation(data)
    return Edited(data, document.translations(), document.translated_units())


def _with_changes(plan: FilePlan, source: Document, target: Document, keys: _Keys) -> bytes:
    pair = plan.pair
    data = _rewritten(plan, target, keys.rewritten)
    if pair.is_in_place or not (keys.added or keys.removed):
        return data
    target = reread(pair, target, data)
    target = reread(pair, target, target.retired(keys.removed))
    return merged(target, _fresh(plan, source), keys.added, keys.removed)


def _is_worth_an_excerpt(pair: FilePair, target: Document, keys: _Keys) -> bool:
    if pair.is_in_place or target.data != pair.read_from:
        return False
    are_entries_independent = all(each.root and not each.has_references for each in (pair.source, target))
    return are_entries_independent and 0 < WORTH_AN_EXCERPT * sum(map(len, keys)) < len(target.units)


def _edit_excerpt(plan: FilePlan, whole: Document, keys: _Keys) -> Edited:
    """Only the edited entries and their neighbours are read again. All others keep their bytes."""
    pair = plan.pair
    touched = {each for key in set().union(*keys) for each in pair.groups.get(key, [key])}
    needed = touched | _predecessors(pair.source, whole, keys.added)
    source = Excerpt(pair.source, whole, needed)
    target = Excerpt(whole, pair.source, needed)
    before = target.document.translated_units()
    changed = target.read(_with_changes(plan, source.document, target.document, keys))
    texts = {key: unit for key, unit in pair.texts.items() if key not in touched}
    texts |= {key: unit for key, unit in changed.translations().items() if key in touched}
    return Edited(target.completed(changed), texts, changed.translated_units(), excerpt_texts=before)


def _predecessors(source: Document, target: Document, added: set[str]) -> set[str]:
    """Return the target's keys that the added ones follow in the source."""
    present = {unit.key for unit in target.units}
    found = set()
    previous = ""
    for unit in source.units:
        if unit.key in added:
            found.add(previous)
        elif unit.key in present:
            previous = unit.key
    return found


def _needs_an_empty_entry(plan: FilePlan, operation: Operation, present: set[str]) -> bool:
    pair = plan.pair
    if operation.source is None or operation.text is not None or pair.ignores(operation.source.key):
        return False
    if plan.is_upkeep and not isinstance(operation, Remove):
        return False
    if pair.target and pair.target.refusal(operation.source):
        return False
    return isinstance(operation, Remove) or (
        operation.source.key not in present and operation.source.key not in plan.gaps
    )


def _may_be_added(text: str, target: Document | None) -> bool:
    if target is None:
        return True
    # An empty value would hide the source's, and an alias needs its anchor.
    if text.startswith(VERBATIM + "*"):
        return bool(re.search(rf"&{re.escape(text[2:])}\s", target.text))
    return not is_blank(text)


def _fresh(plan: FilePlan, source: Document) -> Document:
    """Return the source with every text that the target is to have."""
    outcomes = [target_of(plan, unit.key) if unit.key in plan.operations else None for unit in source.units]
    return plan.pair.read_translation(source.write(outcomes))


def _rewritten(plan: FilePlan, target: Document, keys: set[str]) -> bytes:
    pair = plan.pair
    if not keys:
        return target.data
    # A bilingual entry is written whole, with one state for all its forms.
    if target.is_bilingual and not pair.is_in_place:
        keys = {each for key in keys for each in pair.groups.get(key, [key])}
    targets = {key: target_of(plan, key) for key in keys}
    for key in keys:
        targets[key] = _with_state_of_its_entry(plan, key, targets[key])
    last = {unit.key: unit for unit in target.units}
    return target.write([targets.get(unit.key) if last[unit.key] is unit else None for unit in target.units])


def _with_state_of_its_entry(plan: FilePlan, key: str, target: Target | None) -> Target | None:
    """One outdated form marked the whole entry, so the whole is cleared when that form is current again."""
    group = [plan.operations[each] for each in plan.pair.groups.get(key, ())]
    was_outdated = any(each.old and each.old.record.is_outdated and _changes_its_mark(each) for each in group)
    is_a_persons = all(each.record and each.record.author == "person" and not is_outdated(each) for each in group)
    if target and was_outdated and is_a_persons:
        return Target(target.text, is_reviewed=True)
    return target


def _with_present_sources(pair: FilePair, target: Document) -> bytes:
    """A bilingual file shows each source beside its translation."""
    if not target.is_bilingual or pair.source.holds_source_text or pair.is_in_place:
        return target.data
    edits = set()
    for unit in target.units:
        source = pair.strings.get(unit.key)
        if source is None or len(source.source_spans) != len(unit.source_spans) or pair.ignores(unit.key):
            continue
        if unit.segment.text != source.segment.text and spelling(unit.segment.text, unit) != spelling(
            source.segment.text, source
        ):
            for old, new in zip(unit.source_spans, source.source_spans, strict=True):
                edits.add((*old, re.sub(r"\r\n?|\n", target.newline, pair.source.text[slice(*new)])))
    return target.encoded(edited(target.text, edits)) if edits else target.data
