"""The earlier states of a file's strings, by which a text that git brings back is told from a new edit."""

from collections.abc import Collection

from phrasewright.jobs.sync.record.records import FileRecords, Outline, Record

MOST_STATES = 8  # of one key
LEAST_GONE_KEYS = 200  # that are remembered; a larger file remembers as many as it has


def with_history(new: FileRecords, old: FileRecords, run: int, moved_keys: Collection[str]) -> FileRecords:
    """Return the new records, with what they replace among their earlier states."""
    earlier = {}
    for key in old.by_key.keys() | old.earlier.keys():
        if key not in old.earlier and old.by_key[key] == new.by_key.get(key):
            continue
        replaced = [each._replace(left_in_run=run, has_moved=key in moved_keys) for each in old.by_key.get(key, ())]
        if states := _newest([*replaced, *old.earlier.get(key, ())], new.by_key.get(key, [])):
            earlier[key] = states
    gone = sorted(earlier.keys() - new.by_key.keys(), key=lambda key: (-earlier[key][0].left_in_run, key))
    for key in gone[max(LEAST_GONE_KEYS, len(new.by_key)) :]:
        del earlier[key]
    return FileRecords(new.by_key, new.outlines + _earlier_outlines(new.outlines, old.outlines, run), earlier)


def _newest(records: list[Record], present: list[Record]) -> list[Record]:
    """Each state counts once. Two branches may disagree on its author, and then it is a person's."""
    distinct: dict[tuple[str, str], Record] = {}
    for record in sorted(records, key=lambda each: (each.author != "person", not each.has_moved, -each.left_in_run)):
        distinct.setdefault(record.state, record)
    for record in present:
        distinct.pop(record.state, None)
    states = (record for record in distinct.values() if record.source)
    return sorted(states, key=lambda each: (-each.left_in_run, each.state))[:MOST_STATES]


def _earlier_outlines(present: list[Outline], old: list[Outline], run: int) -> list[Outline]:
    """An earlier outline is known by its paragraphs, so of those that have the same ones the newest will do."""
    dated = (each._replace(left_in_run=each.left_in_run or run) for each in old)
    by_paragraphs: dict[frozenset[str], Outline] = {}
    for outline in [*present, *sorted(dated, key=lambda each: (-each.left_in_run, each))]:
        by_paragraphs.setdefault(frozenset(paragraph_keys(outline)), outline)
    return [each for each in by_paragraphs.values() if each.left_in_run][:MOST_STATES]


def paragraph_keys(outline: Outline) -> list[str]:
    return [item for item in outline.items if "." in item]
