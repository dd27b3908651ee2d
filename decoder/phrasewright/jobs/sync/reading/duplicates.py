"""Chooses between the entries of a translation that have one key. The others leave the file, and no text is lost."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from phrasewright.files.formats.document import Document, Unit
from phrasewright.files.formats.merging import without_entries
from phrasewright.files.formats.repeats import Occurrence, repeats_in
from phrasewright.jobs.sync.record.digests import target_digest
from phrasewright.jobs.sync.record.records import FileRecords
from phrasewright_client.segments import Segment


class Duplicate(NamedTuple):
    name: str
    lines: list[int]
    hidden: list[Unit]  # the texts that leave their place, each as `existing`


def duplicate_of(group: list[Occurrence], document: Document) -> Duplicate:
    keys = {unit.key for each in group for unit in each.units}
    name = keys.pop() if len(keys) == 1 else group[0].entry.name
    return Duplicate(name, [document.line_at(each.entry.start) for each in group], [])


def with_each_key_once(
    target: Document, records: FileRecords, excused: Collection[str], read: Callable[[bytes], Document]
) -> tuple[Document, list[Duplicate]]:
    """`excused` are the keys that the source has twice too, which only its author can tell apart."""
    duplicates = []
    while groups := [group for group in repeats_in(target) if not _has_any(group, excused)]:
        target.translated_units()
        unwanted = set()
        handled: list[Occurrence] = []
        for group in groups:
            if any(_overlap(each, other) for each in group for other in handled):
                continue  # it is looked at again, once the other is settled
            handled += group
            # Among equals the last stays, since that is the one that applications show.
            best = max(reversed(group), key=lambda each: _worth(each, records))
            others = [each for each in group if each is not best]
            unwanted |= {each.entry for each in others}
            hidden = [unit for each in others for unit in each.units or [_as_written(each, target)] if unit.existing]
            duplicates.append(duplicate_of(group, target)._replace(hidden=hidden))
        target = read(without_entries(target, unwanted))
    return target, duplicates


def _has_any(group: list[Occurrence], keys: Collection[str]) -> bool:
    return any(unit.key in keys for each in group for unit in each.units)


def _overlap(first: Occurrence, second: Occurrence) -> bool:
    return first.entry.start < second.entry.end and second.entry.start < first.entry.end


def _worth(occurrence: Occurrence, records: FileRecords) -> int:
    return sum(_rank(unit, records) for unit in occurrence.units)


def _rank(unit: Unit, records: FileRecords) -> int:
    """A person's new text goes first, then a person's known one, then ours. Any earlier state comes after those."""
    if not (unit.existing or "").strip():
        return 0
    name = target_digest(unit.existing or "", unit)
    present = [each for each in records.by_key.get(unit.key, ()) if each.target == name]
    earlier = [each for each in records.earlier.get(unit.key, ()) if each.target == name]
    if present:
        return 2 if all(each.is_ours for each in present) else 5
    if earlier:
        return 1 if all(each.is_ours for each in earlier) else 4
    is_a_copy = any(each.source == name for each in records.by_key.get(unit.key, ()))
    return 1 if is_a_copy else 6 if unit.is_reviewed else 3


def _as_written(occurrence: Occurrence, target: Document) -> Unit:
    """An entry that the reader has passed over is kept whole, unless its format shows that it has no translation."""
    entry = occurrence.entry
    written = "" if target.is_bilingual and not entry.is_frozen else target.text[entry.start : entry.end]
    return Unit(Segment(written), target.line_at(entry.start), f"{entry.name} (as written)", existing=written)
