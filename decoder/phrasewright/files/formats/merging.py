"""Adds entries to a translated file and takes others out, so that its comments, order and layout stay.

New entries come from `fresh`, a translation of the whole source, which is read as a file of the same format.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from statistics import mode
from typing import NamedTuple

from phrasewright.files.formats.document import Document, Entry
from phrasewright.text.edits import edited

_UP_TO_BLANK_LINE = re.compile(r"(?s).*\n[ \t]*(?=\r?\n)")
_BREAK = re.compile(r"\r\n?|\n")

_SEPARATOR = re.compile(r"\A((?:\s|(?://|#)[^\r\n]*+|/\*(?s:.*?)\*/)*+),")  # not a comma in a comment
LAYOUT_SAMPLE = 50  # the first entries of a container, which show how it is indented
_Name = tuple[str, int]


class _Piece(NamedTuple):
    gap: str  # what stands before it: spaces, line ends and comments
    text: str
    begins_a_section: bool = False  # it is new, and belongs under the heading of the next entry that is not


def with_only(fresh: Document, keys: Collection[str]) -> bytes:
    """Return the document without the entries of all other units."""
    assert fresh.root
    if not fresh.root.children:
        return fresh.data  # a list at the top has no entries to leave out
    text = _Selection(fresh, set(keys)).container(fresh.root)
    return fresh.encoded(edited(fresh.text, [(fresh.root.start, fresh.root.end, text)]))


def without_entries(document: Document, unwanted: Collection[Entry]) -> bytes:
    def text_of(entry: Entry) -> str | None:
        if entry in unwanted:
            return None
        if entry.children and any(entry.start <= each.start < entry.end for each in unwanted):
            texts = {name: text_of(child) for name, child in entry.named_children().items()}
            return _rewritten(document, entry, texts, {})
        return document.text[entry.start : entry.end]

    root = document.root
    assert root
    return document.encoded(edited(document.text, [(root.start, root.end, text_of(root) or "")]))


def merged(existing: Document, fresh: Document, added: Collection[str], removed: Collection[str]) -> bytes:
    """Units are named by key. An entry that holds several, such as a list, is replaced as a whole."""
    old, new = existing.root, fresh.root
    assert old and new
    selection = _Selection(fresh, set(added))
    if old.children:
        text = _Merge(existing, selection, set(removed)).container(old, new)
    elif new.children:
        text = selection.container(new)
    else:
        text = fresh.text[new.start : new.end]
    is_only_comments = not old.children and not old.name and old.start == old.inner_start and not old.keys
    if is_only_comments:
        comments = existing.text.rstrip() + existing.newline
        return existing.encoded(comments + edited(fresh.text, [(new.start, new.end, text)], fresh.first))
    return existing.encoded(edited(existing.text, [(old.start, old.end, text)]))


def _usually_indented(document: Document, entries: list[Entry]) -> Entry:
    """Return the first entry that is indented as most are."""
    sample = entries[:LAYOUT_SAMPLE]
    indentations = [document.indentation_at(each.start).lstrip("\r\n") for each in sample]
    return sample[indentations.index(mode(indentations))]


def _gaps(document: Document, parent: Entry) -> Iterator[str]:
    """Yield what stands before each child, without the separator."""
    position = parent.inner_start
    for index, child in enumerate(parent.children or ()):
        gap = document.text[position : child.start]
        yield _SEPARATOR.sub(r"\1", gap, 1) if index and parent.separator else gap
        position = child.end


def _heading(gap: str) -> str:
    """A comment that a blank line parts from an entry is the file's or the section's, and not that entry's."""
    found = _UP_TO_BLANK_LINE.match(gap)
    return found[0] if found and found[0].strip() else ""


def _begins_a_line(gap: str) -> bool:
    return bool(_BREAK.match(gap.lstrip(" \t")))


def _rewritten(
    document: Document, parent: Entry, texts: dict[_Name, str | None], additions: dict[_Name | None, list[_Piece]]
) -> str:
    """Return a container with new texts for its children.

    None removes one. Additions are by the child that they follow.
    """
    assert parent.children
    gaps = list(_gaps(document, parent))
    heading = _heading(gaps[0])
    gaps[0] = gaps[0].removeprefix(heading)
    pieces = list(additions.get(None, ()))
    settled, loose_comments = len(pieces), ""
    for gap, (name, text) in zip(gaps, texts.items(), strict=True):
        if text is None:
            loose_comments += _heading(gap).rstrip("\r\n")
        else:
            first = next((index for index in range(settled, len(pieces)) if pieces[index].begins_a_section), None)
            if first is not None and (above := _heading(gap)):
                pieces[first] = _Piece(above + _BREAK.sub("", pieces[first].gap, 1), pieces[first].text)
                gap = gap.removeprefix(above)
            pieces.append(_Piece(loose_comments + gap, text))
            settled = len(pieces)
            loose_comments = ""
        pieces += additions.get(name, ())
    opening = document.text[parent.start : parent.inner_start]
    closing = document.text[parent.children[-1].end : parent.end]
    if not pieces and parent.separator:
        closing = _SEPARATOR.sub(r"\1", closing, 1)
    return opening + heading + _joined(document, parent, pieces, gaps) + loose_comments + closing


def _joined(document: Document, parent: Entry, pieces: list[_Piece], gaps: list[str]) -> str:
    """A file's first entry has no line break before it, and every other needs one."""
    assert parent.children
    usual = document.indentation_at(parent.children[-1].start)
    if usual and len(gaps) > 1 and _begins_a_line(gaps[-1]):
        usual = gaps[-1].removesuffix(gaps[-1].lstrip())
    later_gaps = set(gaps[1:])
    parts: list[str] = []
    for gap, text, _ in pieces:
        if not parts and not _begins_a_line(gaps[0]):
            # It has become the first.
            gap = gap if gap == gaps[0] else gap.lstrip()
        elif usual and not _begins_a_line(gap) and gap not in later_gaps:
            # It was the first, here or in the source.
            gap = usual + gap.lstrip()
        parts.append(gap + text)
    return parent.separator.join(parts)


@dataclass
class _Selection:
    """The part of a document that holds certain units."""

    document: Document
    keys: set[str]

    def container(self, parent: Entry) -> str:
        texts = {name: self.text_of(child) for name, child in parent.named_children().items()}
        return _rewritten(self.document, parent, texts, {})

    def holds(self, entry: Entry) -> bool:
        return not self.keys.isdisjoint(entry.all_keys())

    def text_of(self, entry: Entry) -> str | None:
        """An entry with no units, such as a header, goes with its container."""
        if entry.is_local or (entry.all_keys() and not self.holds(entry)):
            return None
        if entry.children:
            return self.container(entry)
        return self.document.text[entry.start : entry.end]


@dataclass
class _Merge:
    existing: Document
    added: _Selection
    removed: set[str]

    def container(self, old: Entry, fresh: Entry | None) -> str:
        counterparts = fresh.named_children() if fresh else {}
        texts = {name: self._text_of(child, counterparts.get(name)) for name, child in old.named_children().items()}
        return _rewritten(self.existing, old, texts, self._additions(old, fresh) if fresh else {})

    def _text_of(self, old: Entry, fresh: Entry | None) -> str | None:
        keys = old.all_keys()
        gains = fresh is not None and self.added.holds(fresh)
        if not gains and self.removed.isdisjoint(keys):
            return self.existing.text[old.start : old.end]
        has_obsolete_entries = any(child.is_local for child in old.children or ())
        if not gains and self.removed.issuperset(keys) and not has_obsolete_entries:
            return None
        if old.children and (not gains or (fresh and fresh.children)):
            return self.container(old, fresh)
        # A list or a message has changed within.
        if fresh and fresh.children:
            return self._reindented(self.added.container(fresh), fresh, old)
        if fresh:
            return self._reindented(self.added.document.text[fresh.start : fresh.end], fresh, old)
        return None

    def _additions(self, old: Entry, fresh: Entry) -> dict[_Name | None, list[_Piece]]:
        """Return the new entries, by the entry that they follow in the source."""
        assert old.children
        present = old.named_children()
        first = old.children[0]
        sibling = _usually_indented(self.existing, old.children)
        additions: dict[_Name | None, list[_Piece]] = {}
        # A header stays first.
        previous = (first.name, 0) if not first.all_keys() and self.existing.is_bilingual else None
        gaps = _gaps(self.added.document, fresh)
        section: int | None = None  # where the last heading stands among the additions after `previous`
        for gap, (name, child) in zip(gaps, fresh.named_children().items(), strict=True):
            following = additions.get(previous, [])
            section = len(following) if _heading(gap) else section
            if name in present:
                if section is not None and section < len(following):
                    following[section] = following[section]._replace(begins_a_section=True)
                previous, section = name, None
            elif self.added.holds(child) and (text := self.added.text_of(child)) is not None:
                # Only the comment right above an entry is its own.
                if above := _UP_TO_BLANK_LINE.match(gap):
                    gap = self.added.document.newline + gap[above.end() :]
                piece = _Piece(
                    self._reindented(gap, child, sibling, is_gap=True), self._reindented(text, child, sibling)
                )
                additions.setdefault(previous, []).append(piece)
        return additions

    def _reindented(self, text: str, fresh: Entry, sibling: Entry, is_gap: bool = False) -> str:
        """Lines within a value keep their indentation, where that is part of its text."""
        before = self.added.document.indentation_at(fresh.start).lstrip("\r\n")
        after = self.existing.indentation_at(sibling.start).lstrip("\r\n")
        lines = _BREAK.split(text)
        if before != after and (is_gap or not self.existing.has_verbatim_lines):
            for index, line in enumerate(lines[1:], 1):
                if not line.strip() and index < len(lines) - 1:
                    lines[index] = ""
                elif line.startswith(before) and (line or is_gap):
                    lines[index] = after + line.removeprefix(before)
        return self.existing.newline.join(lines)
