"""The new bytes of a translated file, by editing it as its settled plan says. Nothing here writes to disk."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Outcome, Target, Unit
from phrasewright.files.formats.merging import merged, with_only
from phrasewright.files.formats.resource import VERBATIM
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Operation, Place, Remove, is_outdated
from phrasewright.jobs.sync.reading.file_pair import FilePair, is_blank
from phrasewright.jobs.sync.reading.outline import Item, items_of, merge_outlines
from phrasewright.jobs.sync.reading.paragraphs import paragraphs_of
from phrasewright.jobs.sync.record.digests import spelling
from phrasewright.jobs.sync.record.records import Outline
from phrasewright.text.edits import edited


@dataclass
class Edited:
    data: bytes | None  # None if there is no file, and none is to be
    texts: dict[str, Unit]  # as read back from `data`
    found_texts: list[Unit]  # the same, with those whose key another has too
    outline: Outline | None = None
    dropped_lines: list[str] = field(default_factory=list)  # what people wrote between paragraphs, and is gone


def edit(plan: FilePlan, outcomes: Sequence[Outcome] = ()) -> Edited:
    """`outcomes` are the model's, by unit. Only those within a paragraph are not in the plan."""
    if plan.is_untouched:
        return Edited(plan.pair.on_disk, plan.pair.texts, plan.pair.found_texts)
    if plan.pair.has_keys:
        return _edit_entries(plan)
    return _edit_paragraphs(plan, outcomes)


def _target_of(plan: FilePlan, key: str) -> Target | None:
    operation = plan.operations[key]
    outcome = plan.outcomes.get(key)
    if isinstance(outcome, Target) and isinstance(operation, Place):
        return outcome
    record = operation.record or (operation.old and operation.old.record)
    if operation.text is None or not record:
        return None
    is_reviewed = not record.is_marked
    is_approved = record.is_approved and is_reviewed
    return Target(operation.text, is_reviewed, is_approved=is_approved, is_outdated=record.is_outdated)


def _changes_its_mark(operation: Operation) -> bool:
    return isinstance(operation, Keep) and operation.record.is_marked != operation.old.record.is_marked


def _edit_entries(plan: FilePlan) -> Edited:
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
        data = with_only(_fresh(plan), added)
    else:
        data = _edited_in_place(plan, target, rewritten)
        if (added or removed) and not pair.is_in_place:
            data = _with_other_entries(plan, _reread(pair, target, data), added, removed)
    if target and data == target.data:
        return Edited(data, pair.texts, target.translated_units())
    document = pair.read_translation(data)
    return Edited(data, document.translations(), document.translated_units())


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


def _reread(pair: FilePair, document: Document, data: bytes) -> Document:
    return document if data == document.data else pair.read_translation(data)


def _fresh(plan: FilePlan) -> Document:
    """Return the source with every text that the target is to have."""
    pair = plan.pair
    outcomes = [_target_of(plan, unit.key) for unit in pair.units]
    return pair.read_translation(pair.source.write(outcomes))


def _edited_in_place(plan: FilePlan, target: Document, keys: set[str]) -> bytes:
    pair = plan.pair
    target = _reread(pair, target, _with_present_sources(pair, target))
    if not keys:
        return target.data
    # A bilingual entry is written whole, with one state for all its forms.
    if target.is_bilingual and not pair.is_in_place:
        keys = {each for key in keys for each in pair.groups.get(key, [key])}
    targets = {key: _target_of(plan, key) for key in keys}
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


def _with_other_entries(plan: FilePlan, target: Document, added: set[str], removed: set[str]) -> bytes:
    target = _reread(plan.pair, target, target.retired(removed))
    return merged(target, _fresh(plan), added, removed)


def _edit_paragraphs(plan: FilePlan, inner_outcomes: Sequence[Outcome]) -> Edited:
    pair, target = plan.pair, plan.pair.target
    placed = {key for key, each in plan.operations.items() if isinstance(each, Place)}
    removed = {key for key, each in plan.operations.items() if isinstance(each, Remove)}
    is_source_as_it_was = pair.outline is not None and pair.outline.source == pair.source_digest
    if target and is_source_as_it_was and not placed and not removed:
        return Edited(target.data, pair.texts, pair.found_texts, pair.outline)

    outcomes: list[Outcome] = [None] * len(pair.units)
    for paragraph in pair.paragraphs:
        if paragraph.unit.key in placed:
            outcomes[paragraph.index] = _target_of(plan, paragraph.unit.key)
            for index in paragraph.inner if inner_outcomes else ():
                outcomes[index] = inner_outcomes[index]
    keys = [paragraph.unit.key for paragraph in pair.paragraphs]
    fresh = pair.read_translation(pair.source.write(outcomes))
    if plan.relinker:
        fresh = _reread(pair, fresh, fresh.encoded(plan.relinker.relinked(fresh.text)))
    texts = _texts_of(fresh, keys)
    source_items = items_of(fresh, paragraphs_of(fresh), keys)
    outline = Outline(pair.source_digest, tuple(item.name for item in source_items))
    if target is None:
        return Edited(fresh.data, texts, list(texts.values()), outline)

    target_items = items_of(target, pair.target_paragraphs, pair.paragraph_keys)
    base, is_certain = _base(pair, outline, target_items)
    items, dropped = merge_outlines(base, source_items, target_items)
    items = _with_each_paragraph_once(items, source_items, target_items, placed, removed)
    if not is_certain:
        remaining = {item.name for item in items}
        dropped = [item for item in target_items if item.name not in remaining and not item.is_paragraph]
    old = {id(item) for item in target_items}
    parts = (item.text if id(item) in old else re.sub(r"\r\n?|\n", target.newline, item.text) for item in items)
    data = target.encoded(target.text[: target.first] + "".join(parts))
    texts = _texts_of(_reread(pair, target, data), [item.name for item in items if item.is_paragraph])
    return Edited(
        data, texts, list(texts.values()), outline, [item.text.strip() for item in dropped if item.text.strip()]
    )


def _base(pair: FilePair, present: Outline, target_items: list[Item]) -> tuple[Sequence[str], bool]:
    """Return the source that the translation was made from, and whether that is known."""
    if pair.outline:
        return pair.outline.items, True
    # With only the source's digest to go by, the translation's own lines are taken to be that source's.
    if pair.whole_records and not any(each.source == pair.source_digest for each in pair.whole_records):
        return [item.name for item in target_items], False
    return present.items, True


def _with_each_paragraph_once(
    items: list[Item], source_items: list[Item], target_items: list[Item], placed: set[str], removed: set[str]
) -> list[Item]:
    """A paragraph stays as the target spells it, wrapping and all, unless it is to be written."""
    paragraphs = {item.name: item for item in source_items if item.is_paragraph}
    paragraphs |= {item.name: item for item in target_items if item.is_paragraph and item.name not in placed}
    chosen = []
    for item in items:
        if not item.is_paragraph:
            chosen.append(item)
        elif item.name in paragraphs and item.name not in removed:
            chosen.append(paragraphs.pop(item.name))
    return chosen


def _texts_of(document: Document, keys: list[str]) -> dict[str, Unit]:
    paragraphs = paragraphs_of(document)
    if len(paragraphs) != len(keys):
        raise InputError("after the change it would have other paragraphs than it should, so it is left as it is")
    for paragraph in paragraphs:
        paragraph.unit.existing = paragraph.unit.segment.text
    return {key: paragraph.unit for key, paragraph in zip(keys, paragraphs, strict=True)}
