"""The new bytes of a translated file, by editing it as its settled plan says. Nothing here writes to disk."""

import re
from collections.abc import Sequence

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Outcome, Unit
from phrasewright.jobs.sync.plan.operations import FilePlan, Place, Remove
from phrasewright.jobs.sync.reading.file_pair import FilePair
from phrasewright.jobs.sync.reading.outline import Item, items_of, merge_outlines
from phrasewright.jobs.sync.reading.paragraphs import paragraphs_of
from phrasewright.jobs.sync.record.records import Outline
from phrasewright.jobs.sync.writing.edited import Edited, reread, target_of
from phrasewright.jobs.sync.writing.entry_editing import edit_entries


def edit(plan: FilePlan, outcomes: Sequence[Outcome] = (), reads_all: bool = False) -> Edited:
    """`outcomes` are the model's, by unit. Only those within a paragraph are not in the plan.

    Without `reads_all`, the texts of the result may have other line numbers than in the new file.
    """
    if plan.is_untouched:
        return Edited(plan.pair.on_disk, plan.pair.texts, plan.pair.found_texts)
    if plan.pair.has_keys:
        return edit_entries(plan, reads_all)
    return _edit_paragraphs(plan, outcomes)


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
            outcomes[paragraph.index] = target_of(plan, paragraph.unit.key)
            for index in paragraph.inner if inner_outcomes else ():
                outcomes[index] = inner_outcomes[index]
    keys = [paragraph.unit.key for paragraph in pair.paragraphs]
    fresh = pair.read_translation(pair.source.write(outcomes))
    if plan.relinker:
        fresh = reread(pair, fresh, fresh.encoded(plan.relinker.relinked(fresh.text)))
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
    texts = _texts_of(reread(pair, target, data), [item.name for item in items if item.is_paragraph])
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
