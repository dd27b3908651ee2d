"""Finds the entries that stand twice in a file, as they do after a merge."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from phrasewright.files.formats.document import Document, Entry, Unit
from phrasewright.files.formats.plural_forms import without_form


class Occurrence(NamedTuple):
    entry: Entry
    units: list[Unit]  # none if the reader has passed it over


def repeats_in(document: Document) -> list[list[Occurrence]]:
    """Return each group of entries of which only one can count. A group may lie within another's entry."""
    if (
        document.root is None
        or not _may_have_repeats(document, document.root)
        or not (groups := list(_rivals(document)))
    ):
        return []
    waiting: dict[str, deque[Unit]] = defaultdict(deque)
    for unit in document.units:
        waiting[unit.key].append(unit)
    own = {entry: [waiting[key].popleft() for key in entry.keys if waiting[key]] for entry in _walk(document.root)}
    return [
        [Occurrence(each, [unit for inner in _walk(each) for unit in own[inner]]) for each in group] for group in groups
    ]


def _may_have_repeats(document: Document, root: Entry) -> bool:
    """Most files have none, and counting is quicker than grouping."""
    if len({unit.key for unit in document.units}) < len(document.units):
        return True
    parents = [root]
    for parent in parents:
        children = parent.children or []
        if len({child.name for child in children}) < len(children):
            return True
        parents += [child for child in children if child.children]
    return False


def _walk(entry: Entry) -> Iterator[Entry]:
    yield entry
    for child in entry.children or ():
        yield from _walk(child)


def _rivals(document: Document) -> Iterator[list[Entry]]:
    assert document.root
    by_key: dict[str, list[Entry]] = defaultdict(list)
    for parent in _walk(document.root):
        if parent.keys:
            by_key[parent.keys[0]].append(parent)
        children = parent.children or ()
        if len({child.name for child in children}) == len(children):
            continue
        by_name = defaultdict(list)
        for child in children:
            if not child.is_local:
                by_name[child.name].append(child)
        yield from (group for group in by_name.values() if len(group) > 1 and _exclude_each_other(group, document))
    # Qt and XLIFF may have one key in two sections.
    yield from (group for group in by_key.values() if len(group) > 1)


def _exclude_each_other(namesakes: list[Entry], document: Document) -> bool:
    stems = {without_form(key) for entry in namesakes for key in entry.all_keys()}
    if document.repeated_section_hides:
        return bool(stems)
    return len(stems) == 1 and (not document.is_bilingual or all(entry.children is None for entry in namesakes))
