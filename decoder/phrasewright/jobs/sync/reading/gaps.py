"""Gaps in a translation that its people have left on purpose."""

import re
from collections.abc import Iterator

from phrasewright.files.checking import analysis_of
from phrasewright.files.formats.document import Entry
from phrasewright.jobs.sync.reading.file_pair import FilePair, is_blank

_AFFIX = re.compile(r"(?i)prefix|suffix|separator|delimiter|connector")
_RARE = 100  # of so many strings, at most one is empty


def deliberate_gaps(pair: FilePair) -> set[str]:
    """Return the source's keys for the gaps."""
    if not pair.target or not pair.target.root or not pair.source.root:
        return set()
    closed = set(_closed(pair.source.root, pair.target.root))
    return closed if pair.source.is_bilingual else closed | set(_empty_on_purpose(pair))


def _empty_on_purpose(pair: FilePair) -> Iterator[str]:
    """German says "vor 5 Minuten", so its suffix for "ago" is empty."""
    empty = [key for key, unit in pair.texts.items() if is_blank(unit.existing or "") and key in pair.strings]
    is_rare = len(empty) * _RARE <= len(pair.texts) and not pair.source.tools_fill_in_blanks
    for key in empty:
        source = pair.strings[key].segment.text
        is_fragment = len(analysis_of(pair.strings[key]).prose.words) <= 2 and not source.lstrip()[:1].isupper()
        is_affix = _AFFIX.search(key.rpartition(".")[2])
        if is_fragment and (is_affix or is_rare) and key not in pair.records.by_key:
            yield key


def _closed(source: Entry, target: Entry) -> Iterator[str]:
    """Yield the keys of entries that are frozen, or have only a note such as slang's `"@info": "Inherited"`."""
    counterparts = source.named_children()
    for name, theirs in target.named_children().items():
        ours = counterparts.get(name)
        if ours is None:
            continue
        if (theirs.is_frozen and not theirs.keys) or (
            theirs.children and all(child.is_local and child.name.startswith("@") for child in theirs.children)
        ):
            yield from ours.all_keys()
        elif theirs.children:
            yield from _closed(ours, theirs)
