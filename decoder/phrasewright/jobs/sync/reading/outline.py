"""Carries a source's changes into a translation with no keys, and keeps what people changed there.

It is a merge of three outlines: the source as the lock last saw it, the source now, and the translation.
An outline's items are paragraphs, named by key, and the lines and tags between them, named by digest.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from phrasewright.files.formats.document import Document
from phrasewright.jobs.sync.reading.paragraphs import Paragraph
from phrasewright.jobs.sync.record.digests import digest
from phrasewright.text.read.rough import TAG_OR_LINE

_NAME_LENGTH = 6


class Item(NamedTuple):
    name: str
    text: str
    is_paragraph: bool = False


def items_of(document: Document, paragraphs: Sequence[Paragraph], keys: Sequence[str]) -> list[Item]:
    items: list[Item] = []
    end = document.first
    for paragraph, key in zip(paragraphs, keys, strict=True):
        items += _pieces(paragraph.before)
        items.append(Item(key, document.text[slice(*paragraph.span)], is_paragraph=True))
        end = paragraph.span[1]
    return items + _pieces(document.text[end:])


def _pieces(text: str) -> list[Item]:
    return [Item(digest(re.sub(r"\r\n?", "\n", piece))[:_NAME_LENGTH], piece) for piece in TAG_OR_LINE.findall(text)]


class _Hunk(NamedTuple):
    is_equal: bool
    old: range
    new: range


def _stretches(old: Sequence[str], new: Sequence[str]) -> Iterator[list[_Hunk]]:
    """Yield the differences from each paragraph that both have to the next. Empty lines alone would match anywhere."""
    old_at, new_at = ([index for index, name in enumerate(names) if "." in name] for names in (old, new))
    paragraphs = SequenceMatcher(None, [old[at] for at in old_at], [new[at] for at in new_at], autojunk=False)
    shared = [
        (old_at[a + step], new_at[b + step]) for a, b, size in paragraphs.get_matching_blocks() for step in range(size)
    ]
    old_start = new_start = 0
    for old_end, new_end in [*shared, (len(old), len(new))]:
        matcher = SequenceMatcher(None, old[old_start:old_end], new[new_start:new_end], autojunk=False)
        yield [
            _Hunk(kind == "equal", range(old_start + a, old_start + b), range(new_start + c, new_start + d))
            for kind, a, b, c, d in matcher.get_opcodes()
        ]
        if old_end < len(old):
            yield [_Hunk(True, range(old_end, old_end + 1), range(new_end, new_end + 1))]
        old_start = old_end + 1
        new_start = new_end + 1


@dataclass
class _Fate:
    """What the translation has in the place of one item of the old source."""

    items: list[Item] | None = None  # None where it lacks the item, and is to get it
    is_changed: bool = False
    added_after: list[Item] = field(default_factory=list)

    def by_people(self) -> list[Item]:
        changed = self.items if self.is_changed and self.items else []
        return changed + self.added_after


def _fates(base: Sequence[str], target: Sequence[Item]) -> dict[int, _Fate]:
    """Return what became of each item, by its index in `base`. What was added at the very beginning comes after -1."""
    fates = {index: _Fate() for index in range(-1, len(base))}
    present = {item.name for item in target}
    for hunks in _stretches(base, [item.name for item in target]):
        lacks_a_paragraph = any("." in base[at] and base[at] not in present for hunk in hunks for at in hunk.old)
        for hunk in hunks:
            theirs = [target[index] for index in hunk.new]
            old = list(hunk.old)
            if lacks_a_paragraph and not hunk.is_equal:
                # A missing paragraph comes with what stands around it. Only the last items may be changed ones.
                last_paragraph = max((place for place, at in enumerate(old) if "." in base[at]), default=-1)
                old = old[max(last_paragraph + 1, len(old) - len(theirs)) :]
            if not old:
                fates[hunk.old.stop - 1].added_after += theirs
            elif len(old) == len(theirs):
                fates |= {at: _Fate([item], not hunk.is_equal) for at, item in zip(old, theirs, strict=True)}
            else:
                fates |= {at: _Fate([], is_changed=True) for at in old}
                fates[old[0]].items = theirs
    return fates


class Merged(NamedTuple):
    items: list[Item]
    dropped: list[Item]  # what people wrote between paragraphs, where the source has removed that part


def merge_outlines(base: Sequence[str], source: Sequence[Item], target: Sequence[Item]) -> Merged:
    base = _with_common_additions(base, source, target)
    fates = _fates(base, target)
    steps = list(_steps(base, source))
    removed = {at for at, item in steps if item is None}
    # A line that the source has moved takes a person's change along.
    moved = {base[at]: at for at in sorted(removed) if "." not in base[at] and _is_rewritten(fates[at])}
    items = list(fates[-1].added_after)
    for at, item in steps:
        if item is None:
            items += _left_behind(fates[at], is_last_removed=at + 1 not in removed)
        elif at < 0 and item.name in moved:
            items += fates[moved.pop(item.name)].items or []
        elif at < 0:
            items.append(item)
        else:
            items += _outcome(fates[at], item, is_same_in_source=item.name == base[at])
            items += fates[at].added_after
    kept = {id(item) for item in items}
    dropped = [item for fate in fates.values() for item in fate.by_people() if id(item) not in kept]
    return Merged(items, [item for item in dropped if item.text.strip() and not item.is_paragraph])


def _with_common_additions(base: Sequence[str], source: Sequence[Item], target: Sequence[Item]) -> list[str]:
    """What was added to the source and to the translation alike counts as old, so that it stands once."""
    source_names = [item.name for item in source]
    target_names = [item.name for item in target]
    old_in_target = set(_matches(base, target_names).values())
    surplus = Counter(target_names) - Counter(base)
    # The lines around a translator's own paragraph are that paragraph's.
    own_paragraphs = {item.name for item in target if item.is_paragraph} - {*source_names, *base}
    hunks_of_target = (hunk for hunks in _stretches(base, target_names) for hunk in hunks)
    taken = {
        at for hunk in hunks_of_target if any(target_names[at] in own_paragraphs for at in hunk.new) for at in hunk.new
    }
    counterparts = {
        ours: theirs for ours, theirs in _matches(source_names, target_names).items() if theirs not in taken
    }
    extended: list[str] = []
    for hunk in (hunk for hunks in _stretches(base, source_names) for hunk in hunks):
        extended += (base[at] for at in hunk.old)
        for at in () if hunk.is_equal else hunk.new:
            # Among equal lines, two comparisons may take different ones for the new one.
            if at in counterparts and (counterparts[at] not in old_in_target or surplus[source_names[at]] > 0):
                surplus[source_names[at]] -= 1
                extended.append(source_names[at])
    return extended


def _matches(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    equal = (hunk for hunks in _stretches(old, new) for hunk in hunks if hunk.is_equal)
    return {before: after for hunk in equal for before, after in zip(hunk.old, hunk.new, strict=True)}


def _left_behind(fate: _Fate, is_last_removed: bool) -> list[Item]:
    """Where the source has removed an item, a translator's own paragraph stays. A line within removed ones goes too."""
    if any(item.is_paragraph for item in fate.by_people()):
        return fate.by_people()
    return fate.added_after if is_last_removed else []


def _is_rewritten(fate: _Fate) -> bool:
    return fate.is_changed and any(item.text.strip() for item in fate.items or ())


def _outcome(fate: _Fate, item: Item, is_same_in_source: bool) -> list[Item]:
    if fate.items is None:
        return [item]
    # A person's change stays, even where the source has changed the same line.
    if fate.is_changed or is_same_in_source:
        return fate.items
    return [item]


def _steps(base: Sequence[str], source: Sequence[Item]) -> Iterator[tuple[int, Item | None]]:
    """Each old item's index with what it has become, which may be nothing. A new item has the index -1."""
    for hunks in _stretches(base, [item.name for item in source]):
        for hunk in hunks:
            new = [source[index] for index in hunk.new]
            has_paragraph = any("." in base[at] for at in hunk.old) or any(item.is_paragraph for item in new)
            if hunk.is_equal or (len(hunk.old) == len(new) and not has_paragraph):
                yield from zip(hunk.old, new, strict=True)
            else:
                yield from ((at, None) for at in hunk.old)
                yield from ((-1, item) for item in new)
