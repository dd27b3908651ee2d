"""Between a draft and what the search wrote in following it. The model lacks some of the draft's letters and spaces."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

import regex
from anyascii import anyascii
from rapidfuzz.distance import Indel

from phrasewright.language.scripts import UNSPACED
from phrasewright.text.edits import Edit, Offsets, Span, edited
from phrasewright.text.read.rough import ENTITY, TAG
from phrasewright_client.segments import Link, Translation

_TOKEN = regex.compile(
    rf"(?P<tag>{TAG.pattern})|{ENTITY.pattern}|[{UNSPACED}]|[\w--[{UNSPACED}]]+|\.\.\.|\S", regex.VERSION1
)
_OWN_KINDS = ("phrase", "insertion")


def _tokens(text: str) -> list[Span]:
    return [found.span() for found in _TOKEN.finditer(text) if not found["tag"]]


def _counterparts(written: str, draft: str) -> dict[Span, Span]:
    """Return a pair of places for each token that the two share, in order."""
    ours, theirs = _tokens(written), _tokens(draft)
    keys = [
        [anyascii(text[start:end]).lower() for start, end in spans]
        for text, spans in ((written, ours), (draft, theirs))
    ]
    blocks = Indel.opcodes(*keys).as_matching_blocks()
    return {ours[block.a + step]: theirs[block.b + step] for block in blocks for step in range(block.size)}


def as_drafted(followed: Translation, draft: str) -> Translation:
    """Return the draft itself, with the links of the words that the search wrote too."""
    counterparts = _counterparts(followed.text, draft)
    spans = list(counterparts)
    links = []
    for link in followed.alignment:
        start, end = link.target or (0, 0)
        inside = spans[bisect_left(spans, (start, start)) : bisect_left(spans, (end, end))]
        if inside:
            links.append(replace(link, target=(counterparts[inside[0]][0], counterparts[inside[-1]][1])))
        elif link.source:
            links.append(Link(link.source, None, "omission"))
    linked = {place for link in links if link.target for place in range(*link.target)}
    words = (span for span in _tokens(draft) if span[0] not in linked and draft[span[0]].isalnum())
    links += [Link(None, span, "insertion") for span in words]
    links.sort(key=lambda link: link.target or (len(draft), 0))
    return replace(followed, text=draft, alignment=tuple(links), warnings=())


def with_drafts_spelling(followed: Translation, draft: str) -> Translation:
    text = followed.text
    counterparts = _counterparts(text, draft)
    own = {
        place for link in followed.alignment if link.target and link.kind in _OWN_KINDS for place in range(*link.target)
    }
    edits: list[Edit] = []
    for ours, theirs in counterparts.items():
        spelled = draft[slice(*theirs)]
        if ours[0] in own and spelled != text[slice(*ours)] and not spelled.isascii():
            edits.append((*ours, spelled))
    for (before, its_before), (after, its_after) in pairwise(counterparts.items()):
        gap, its_gap = text[before[1] : after[0]], draft[its_before[1] : its_after[0]]
        if gap == " " and its_gap in ("\xa0", "\u202f"):
            edits.append((before[1], after[0], its_gap))
    offsets = Offsets(edits)
    links = tuple(replace(link, target=offsets.moved_span(link.target)) for link in followed.alignment)
    return replace(followed, text=edited(text, edits), alignment=links)
