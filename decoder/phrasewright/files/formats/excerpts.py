"""A large file without the entries that an edit does not touch, so that the edit costs in proportion to its size."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Entry
from phrasewright.files.formats.merging import LAYOUT_SAMPLE
from phrasewright.text.edits import Span, edited

NEIGHBOURS = 2  # entries that stay on each side of a touched one, since an edit follows their layout

_Path = tuple[str, ...]  # the names of an entry's containers, and its own


class _Omission(NamedTuple):
    after: _Path
    span: Span  # from the end of that entry to the end of the last omitted one


class Excerpt:
    """`document` has the entries that hold `keys`, and those that hold them in `counterpart`, with their neighbours."""

    def __init__(self, whole: Document, counterpart: Document, keys: Collection[str]) -> None:
        assert whole.root and counterpart.root
        self._whole = whole
        self._omissions = list(_omissions(whole.root, counterpart.root, set(keys), ()))
        text = edited(whole.text, [(*each.span, "") for each in self._omissions])
        self.document = self.read(whole.encoded(text))
        if _texts(self.document, keys) != _texts(whole, keys):
            raise InputError("the excerpt reads otherwise than the whole file")

    def read(self, data: bytes) -> Document:
        whole = self._whole
        return type(whole)(data, replace(whole.purpose, evident_syntax=whole.evident_syntax))

    def completed(self, changed: Document) -> bytes:
        """Return the changed excerpt with the omitted entries back in their places."""
        assert changed.root
        ends = dict(_ends(changed.root, ()))
        if any(each.after not in ends for each in self._omissions):
            raise InputError("the edit has reached the edge of the excerpt")
        insertions = [(ends[after], ends[after], self._whole.text[slice(*span)]) for after, span in self._omissions]
        return changed.encoded(edited(changed.text, insertions))


def _texts(document: Document, keys: Collection[str]) -> list[tuple[str, str, bool]]:
    return [(unit.key, unit.segment.text, unit.is_constant) for unit in document.units if unit.key in keys]


def _holders(parent: Entry | None, keys: set[str]) -> dict[str, Entry]:
    children = (parent and parent.children) or ()
    return {
        each.name: each for each in children if not keys.isdisjoint(each.all_keys() if each.children else each.keys)
    }


def _omissions(parent: Entry, counterpart: Entry | None, keys: set[str], path: _Path) -> Iterator[_Omission]:
    children = parent.children or []
    places = {child.name: place for place, child in enumerate(children)}
    if len(places) < len(children):
        return  # an entry could not be found again by its name
    theirs = _holders(counterpart, keys)
    touched = [places[name] for name in _holders(parent, keys).keys() | theirs.keys() if name in places]
    centres = [*touched, len(children) - 1]
    kept = {near for place in centres for near in range(place - NEIGHBOURS, place + NEIGHBOURS + 1)}
    kept.update(range(LAYOUT_SAMPLE if touched else 1))
    in_order = sorted(place for place in kept if 0 <= place < len(children))
    for place, following in pairwise(in_order):
        if following > place + 1:
            yield _Omission((*path, children[place].name), (children[place].end, children[following - 1].end))
    for child in map(children.__getitem__, in_order):
        yield from _omissions(child, theirs.get(child.name), keys, (*path, child.name))


def _ends(parent: Entry, path: _Path) -> Iterator[tuple[_Path, int]]:
    for child in parent.children or ():
        yield (*path, child.name), child.end
        yield from _ends(child, (*path, child.name))
