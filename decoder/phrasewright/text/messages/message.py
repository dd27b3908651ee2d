"""A segment read in its syntax: branches that the reader can take, and the way back to one translation."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.text.codes import FIRST_SIGN, MAX_CODES, SIGN, Code
from phrasewright.text.edits import Edit, Offsets, Span, edited
from phrasewright.text.messages.accelerators import Accelerator
from phrasewright.text.messages.reading_back import lost_and_gained
from phrasewright.text.messages.scanning import HIDDEN, View, hidden
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.template import Branch, Part, Written, cut
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Link, Segment, Translation

_OWN_KINDS = ("phrase", "insertion", "term")
_WORD = re.compile(r"\w+")


class Origin(NamedTuple):
    """Where a piece of a branch's text comes from."""

    start: int  # in the branch's text
    source: Span
    is_verbatim: bool  # so each of its characters has its own place in the source


class BranchText:
    """One branch as a segment, with a sign in the place of each code."""

    def __init__(self, segment: Segment, branch: Branch, protected: Sequence[Code]) -> None:
        self.branch = branch
        self.codes: dict[str, Code] = {}  # by sign
        self.accelerator: Accelerator | None = None
        self._origins: list[Origin] = []
        shown = dict(segment.stand_ins)
        stand_ins: list[tuple[int, str]] = []
        text = ""
        for part in _parts(branch, protected):
            stand_ins += [(len(text) + offset, word) for offset, word in _stand_ins(part, shown)]
            if piece := self._piece(segment.text, part, shown):
                self._origins.append(Origin(len(text), _span_of(part), isinstance(part, tuple)))
                text += piece
        self.segment = replace(segment, text=text, stand_ins=stand_ins, protected=())

    def _piece(self, text: str, part: Part, shown: dict[int, str]) -> str:
        if isinstance(part, tuple):
            return text[part[0] : part[1]]
        if part.kind == "accelerator":
            self.accelerator = Accelerator(part.written, text[part.end])
            return ""
        if part.kind == "text":
            return part.shown
        if part.kind == "known" and not SIGN.search(part.written):
            return part.written
        if len(self.codes) == MAX_CODES:
            raise InputError(f"too many codes at character {part.start + 1}; the limit is {MAX_CODES:,}")
        sign = chr(FIRST_SIGN + len(self.codes))
        kind = "variable" if part.kind == "known" else part.kind
        self.codes[sign] = replace(part, kind=kind, shown=shown.get(part.start, part.shown))
        return sign

    def source_span(self, span: Span | None) -> Span | None:
        return span and (self._source_of(span[0])[0], self._source_of(span[1] - 1)[1])

    def _source_of(self, position: int) -> Span:
        origin = self._origins[bisect_right(self._origins, position, key=lambda origin: origin.start) - 1]
        if not origin.is_verbatim:
            return origin.source
        start = origin.source[0] + position - origin.start
        return start, start + 1


def _parts(branch: Branch, protected: Sequence[Code]) -> Iterator[Part]:
    for part in branch.parts:
        if isinstance(part, tuple):
            yield from cut(part, protected)
        else:
            yield part


def _span_of(part: Part) -> Span:
    return part if isinstance(part, tuple) else (part.start, part.end)


def _stand_ins(part: Part, shown: dict[int, str]) -> Iterator[tuple[int, str]]:
    """Return the stand-ins by their offsets in the part. A code that becomes a sign carries its own."""
    if isinstance(part, Code) and part.kind != "known":
        return
    if isinstance(part, Code) and part.shown:
        yield 0, part.shown
    start, end = _span_of(part)
    for offset, word in shown.items():
        if start <= offset < end:
            yield offset - start, word


class Message:
    def __init__(self, segment: Segment, syntax: Syntax, language: str, reading: Reading = USUAL) -> None:
        self._segment = segment
        self._syntax = syntax
        self._language = language
        self._reading = reading
        protected = _protected(segment)
        self._view = View.of(segment.text, segment.markup, reading, [(code.start, code.end) for code in protected])
        self._template = syntax.template(self._view, language)
        branches = [each for each in self._template.pieces if isinstance(each, Branch)]
        self.branches = [BranchText(segment, each, protected) for each in branches]

    def assemble(self, translations: Sequence[Translation]) -> Translation | str:
        """Put the branches together. Return the reason if the result does not read back with all of its codes."""
        is_copy = all(ours.segment.text == its.text for ours, its in zip(self.branches, translations, strict=True))
        if is_copy and not self._template.has_other_forms:
            whole = self._joined(translations, is_strict=False)
            if whole.text == self._segment.text:
                return whole
            everything = 0, len(self._segment.text)
            return replace(whole, text=self._segment.text, alignment=(Link(everything, everything, "copy"),))
        expected = self.in_target_forms()
        for is_strict in (False, True):
            translation = self._joined(translations, is_strict)
            try:
                lost, gained = lost_and_gained(
                    self._syntax, expected, translation.text, self._segment.markup, self._reading
                )
            except InputError as error:
                problem = str(error)
                continue
            if not lost and not gained:
                return translation
            problem = f"it lacks {', '.join(lost[:5])}" if lost else f"it adds {', '.join(gained[:5])}"
        return problem

    def in_target_forms(self) -> str:
        """Return the source, with the plural forms that its translation is to have."""
        if len(self._template.pieces) == 1 and not self._template.has_other_forms:
            return self._segment.text
        copies = [Translation(branch.segment.text, 0, (), ()) for branch in self.branches]
        return self._joined(copies, is_strict=False).text

    def _joined(self, translations: Sequence[Translation], is_strict: bool) -> Translation:
        text = ""
        links: list[Link] = []
        remaining = zip(self.branches, translations, strict=True)
        for piece in self._template.pieces:
            if isinstance(piece, Written):
                written, own_links = _syntax(piece)
            else:
                written, own_links = self._restored(*next(remaining), is_strict)
            links += [_shifted(link, len(text)) for link in own_links]
            text += written
        if len(self.branches) == 1 and not self.branches[0].branch.is_in_selector:
            return replace(translations[0], text=text, alignment=tuple(links))
        warnings = tuple(dict.fromkeys(f"in a branch: {w}" for each in translations for w in each.warnings))
        weakest = min(translations, key=lambda each: each.score)
        return replace(weakest, text=text, alignment=tuple(self._each_word_once(links)), warnings=warnings)

    def _restored(self, branch: BranchText, translation: Translation, is_strict: bool) -> tuple[str, list[Link]]:
        """Codes first, since how a character is escaped depends on what follows it."""
        text = translation.text
        links = translation.alignment
        found = [sign for sign in SIGN.finditer(text) if sign[0] in branch.codes]
        signs = [(sign.start(), sign.end(), branch.codes[sign[0]]) for sign in found]
        to_codes: list[Edit] = [(start, end, code.written) for start, end, code in signs]
        to_hidden = [(start, end, HIDDEN * len(written)) for start, end, written in to_codes]
        after_codes = Offsets(to_codes)
        masked = View.of(text, self._segment.markup, self._reading).masked
        target = View(edited(text, to_codes), self._segment.markup, edited(masked, to_hidden))
        own_words = edited(_only_own_words(masked, links), to_hidden)
        placed = [(after_codes.moved(start), after_codes.moved(end), code) for start, end, code in signs]

        escapes = list(self._syntax.escaped(target, own_words, self._view, branch.branch, is_strict))
        escapes += self._syntax.set_apart(target.text, placed)
        if is_strict:
            taken = {start for start, _, _ in escapes}
            escapes += [edit for edit in self._partings(target.text, placed) if edit[0] not in taken]
        place, mark = branch.accelerator.placed(masked, links, self._language) if branch.accelerator else (0, "")
        place = after_codes.moved(place)
        if mark:
            escapes.append((place, place, mark))
        after_escapes = Offsets(escapes)
        moved = []
        for link in links:
            span = after_escapes.moved_span(after_codes.moved_span(link.target))
            moved.append(Link(branch.source_span(link.source), span, link.kind))
        if mark.startswith("("):
            moved = _with_insertion(moved, after_escapes.moved(place), len(mark))
        return edited(target.text, escapes), moved

    def _partings(self, text: str, placed: Sequence[tuple[int, int, Code]]) -> Iterator[Edit]:
        """Where the source had nothing right beside a code, neither may the target."""
        source = self._segment.text
        for start, end, code in placed:
            touches_a_word = text[start - 1 : start].isalnum() and not source[code.start - 1 : code.start].isalnum()
            if code.kind != "close" and touches_a_word:
                yield start, start, " "
            following = text[end : end + 1]
            if code.kind == "open" or not following.strip() or following == source[code.end : code.end + 1]:
                continue
            if following.isalnum() or (code.kind == "variable" and code.written[-1].isalnum()):
                yield end, end + 1, self._syntax.parted(code, following)

    def _each_word_once(self, links: Sequence[Link]) -> Iterator[Link]:
        """Text that several branches share is linked to the first of them, and is an insertion in the others."""
        taken = bytearray(len(self._segment.text))
        for link in sorted(links, key=lambda link: link.target is None):
            if link.source and not any(taken[slice(*link.source)]):
                taken[slice(*link.source)] = b"\1" * (link.source[1] - link.source[0])
                yield link
            elif link.target:
                yield Link(None, link.target, "insertion")
        left = "".join(" " if is_taken else c for c, is_taken in zip(self._view.masked, taken, strict=True))
        yield from (Link(word.span(), None, "omission") for word in _WORD.finditer(left))


def _shifted(link: Link, distance: int) -> Link:
    if not link.target or not distance:
        return link
    return Link(link.source, (link.target[0] + distance, link.target[1] + distance), link.kind)


def _with_insertion(links: list[Link], start: int, length: int) -> list[Link]:
    """Text that was put before a phrase has become part of it. After the last, it needs a link of its own."""
    if any(link.target and link.target[0] <= start < link.target[1] for link in links):
        return links
    return [*links, Link(None, (start, start + length), "insertion")]


def _only_own_words(masked: str, links: Sequence[Link]) -> str:
    """All that was copied is hidden."""
    own = [HIDDEN] * len(masked)
    for link in links:
        if link.target and link.kind in _OWN_KINDS:
            own[slice(*link.target)] = masked[slice(*link.target)]
    return "".join(own)


def _syntax(piece: Written) -> tuple[str, list[Link]]:
    span = len(piece.text) - len(piece.text.lstrip()), len(piece.text.rstrip())
    return piece.text, [Link(piece.source, span, "copy")] if _WORD.search(piece.text) else []


def _protected(segment: Segment) -> list[Code]:
    """Return the caller's spans, and any character that would be taken for a sign."""
    text = segment.text
    spans: list[Span] = []
    position = 0
    for start, end in sorted(map(tuple, segment.protected)):
        if not position <= start < end <= len(text):
            raise InputError(
                f"the protected span from {start} to {end} is empty, overlaps another or is outside the text"
            )
        spans.append((start, end))
        position = end
    spans += [sign.span() for sign in SIGN.finditer(hidden(text, spans))]
    return [Code(start, end, "variable", text[start:end]) for start, end in sorted(spans)]
