"""Units that are written together or not at all: the forms of a plural, the items of a list, the parts of a message."""

from collections import defaultdict
from collections.abc import Iterator

from phrasewright.files.formats.document import Document, Entry
from phrasewright.files.formats.plural_forms import without_form


def inseparable_keys(document: Document) -> dict[str, list[str]]:
    """Return, for each unit that has others with it, the keys of them all."""
    plurals: dict[str, list[str]] = defaultdict(list)
    for unit in document.units:
        if unit.plural_form is not None:
            plurals[without_form(unit.key)].append(unit.key)
    groups = [*plurals.values(), *document.messages, *(_shared_entries(document.root) if document.root else ())]
    return {key: group for group in groups if len(group) > 1 for key in group}


def _shared_entries(entry: Entry) -> Iterator[list[str]]:
    if len(entry.keys) > 1:
        yield entry.keys
    for child in entry.children or ():
        yield from _shared_entries(child)
