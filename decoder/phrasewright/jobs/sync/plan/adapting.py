"""Makes a source's mechanical change in a person's text: a renamed variable, another attribute, a new address."""

import re
from collections import defaultdict

from phrasewright.quality.analysis import Analysis, analysed
from phrasewright.quality.finding import Context
from phrasewright.quality.profiles import Profile, refusals
from phrasewright.text.edits import Edit, Span, edited
from phrasewright.text.read.placeholders import is_filled_by_position
from phrasewright.text.spelling import gist

_PIECE = "\ue000"


def adapted(source: Analysis, text: Analysis, context: Context) -> str | None:
    """Return the text for the new source, if only such pieces have changed and their mapping is certain."""
    earlier = context.earlier_source
    if earlier is None or source.error or earlier.error:
        return None
    before, after = _pieces(earlier), _pieces(source)
    if not before or len(before) != len(after) or _words(earlier, before) != _words(source, after):
        return None
    successors: dict[str, list[str]] = defaultdict(list)
    for old, new in zip(before, after, strict=True):
        successors[earlier.text[slice(*old)]].append(source.text[slice(*new)])
    if len(earlier.links) == len(source.links):
        for old_link, new_link in zip(earlier.links, source.links, strict=True):
            if old_link.span not in before:
                successors[old_link.text].append(new_link.text)
    edits = _edits(text, successors)
    if edits is None:
        return None
    result = analysed(edited(text.text, edits), text.syntax, text.markup, text.reading)
    is_sound = not any(refusals(Profile.CHECK, source, result, context))
    return result.text if is_sound and not any(refusals(Profile.CHANGED_SOURCE, source, result, context)) else None


def bare_wording(message: Analysis) -> str:
    """Return what two sources have in common if they differ only in such pieces. It is empty if there are none."""
    pieces = _pieces(message)
    return repr(_words(message, pieces)) if pieces and message.prose.words else ""


def _pieces(message: Analysis) -> list[Span]:
    """Return where its variables, tags and links are. One that lies within another is left out."""
    spans = [(code.start, code.end) for code in message.codes if code.name]
    spans += [(tag.start, tag.end) for tag in message.tags if not tag.is_literal]
    spans += message.view.tags
    spans += [link.span for link in message.links]
    for selector in message.selectors:
        if selector.name and selector.opening.source:
            start = message.text.index(selector.name, selector.opening.source[0])
            spans.append((start, start + len(selector.name)))
    outermost: list[Span] = []
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if not outermost or start >= outermost[-1][1]:
            outermost.append((start, end))
    return outermost


def _words(message: Analysis, pieces: list[Span]) -> tuple[str, list[str]]:
    """An attribute that a reader sees counts as words."""
    shown = re.findall(r"""\b(?:title|alt|aria-label|placeholder)=(?:"[^"]*"|'[^']*')""", message.text)
    return gist(edited(message.text, [(*span, _PIECE) for span in pieces])), shown


def _edits(text: Analysis, successors: dict[str, list[str]]) -> list[Edit] | None:
    places: dict[str, list[Span]] = defaultdict(list)
    for start, end in _pieces(text):
        if text.text[start:end] in successors:
            places[text.text[start:end]].append((start, end))
            continue
        # A translator may have spelled a tag otherwise, around the same address.
        for link in text.links:
            if start <= link.span[0] < end and link.text in successors:
                places[link.text].append(link.span)
    edits: list[Edit] = []
    for old, spans in places.items():
        new = successors[old]
        if len(set(new)) == 1:
            edits += [(*span, new[0]) for span in spans]
        elif is_filled_by_position(old) and len(spans) == len(new):
            edits += [(*span, each) for span, each in zip(spans, new, strict=True)]
        else:
            return None
    return edits
