"""A segment read in its syntax: branches that the reader can take, and the way back to one translation."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from phrasewright.errors import InputError
from phrasewright.text.codes import FIRST_SIGN, MAX_CODES, SIGN, Code
from phrasewright.text.edits import Edit, Offsets, Span, edited
from phrasewright.text.messages.checking import lost_or_gained
from phrasewright.text.messages.interface import accelerated
from phrasewright.text.messages.scanning import HIDDEN, View, hidden
from phrasewright.text.messages.syntax import Syntax
from phrasewright.text.messages.template import Branch, Part, Written, cut
from phrasewright_client.request import USUAL, Reading
from phrasewright_client.segments import Link, Segment, Translation

_OWN_KINDS = ("phrase", "insertion", "term")
_WORD = re.compile(r"\w+")


class Recast:
    """One branch as a segment, with a sign in the place of each code."""

    def __init__(self, segment: Segment, branch: Branch, protected: Sequence[Code]) -> None:
        self.branch, self.codes = branch, dict[str, Code]()
        self.accelerator: tuple[str, str] | None = None  # its sign and its letter
        self._origins: list[tuple[int, Span, bool]] = []  # from where in the text, what of the source, whether as it is
        shown, pieces, length, stand_ins = dict(segment.stand_ins), list[str](), 0, []
        parts = (
            each for part in branch.parts for each in (cut(part, protected) if isinstance(part, tuple) else [part])
        )
        for part in parts:
            span = part if isinstance(part, tuple) else (part.start, part.end)
            piece = self._piece(segment.text, part, shown)
            self._origins += [(length, span, isinstance(part, tuple))] if piece else []
            stand_ins += (
                [(length, part.shown)] if isinstance(part, Code) and part.kind == "known" and part.shown else []
            )
            if isinstance(part, tuple) or part.kind == "known":
                stand_ins += [(length + at - span[0], word) for at, word in shown.items() if span[0] <= at < span[1]]
            pieces.append(piece)
            length += len(piece)
        self.segment = replace(segment, text="".join(pieces), stand_ins=stand_ins, protected=())

    def _piece(self, text: str, part: Part, shown: dict[int, str]) -> str:
        if isinstance(part, tuple):
            return text[part[0] : part[1]]
        if part.kind == "accelerator":
            self.accelerator = part.written, text[part.end]
            return ""
        if part.kind == "text" or (part.kind == "known" and not SIGN.search(part.written)):
            return part.shown if part.kind == "text" else part.written
        if len(self.codes) == MAX_CODES:
            raise InputError(f"too many codes at character {part.start + 1}; the limit is {MAX_CODES:,}")
        sign, kind = chr(FIRST_SIGN + len(self.codes)), "variable" if part.kind == "known" else part.kind
        self.codes[sign] = replace(part, kind=kind, shown=shown.get(part.start, part.shown))
        return sign

    def source_span(self, span: Span | None) -> Span | None:
        return span and (self._source_of(span[0])[0], self._source_of(span[1] - 1)[1])

    def _source_of(self, position: int) -> Span:
        first, span, is_text = self._origins[bisect_right(self._origins, position, key=lambda origin: origin[0]) - 1]
        return (span[0] + position - first, span[0] + position - first + 1) if is_text else span


class Message:
    def __init__(self, segment: Segment, syntax: Syntax, language: str, reading: Reading = USUAL) -> None:
        self._segment, self._syntax, self._reading = segment, syntax, reading
        protected = _protected(segment)
        self._view = View.of(segment.text, segment.markup, reading, [(code.start, code.end) for code in protected])
        self._template = syntax.template(self._view, language)
        self.branches = [Recast(segment, each, protected) for each in self._template.pieces if isinstance(each, Branch)]

    def assemble(self, translations: Sequence[Translation]) -> Translation | str:
        """Or what is wrong, if the result does not read back with all that the source has."""
        is_copy = all(ours.segment.text == its.text for ours, its in zip(self.branches, translations, strict=True))
        if is_copy and not self._template.has_other_forms:
            whole = self._joined(translations, is_strict=False)
            link = Link((0, len(self._segment.text)), (0, len(self._segment.text)), "copy")
            return (
                whole
                if whole.text == self._segment.text
                else replace(whole, text=self._segment.text, alignment=(link,))
            )
        expected = self.in_target_forms()
        for is_strict in (False, True):
            translation = self._joined(translations, is_strict)
            problem = lost_or_gained(self._syntax, expected, translation.text, self._segment.markup, self._reading)
            if not problem:
                return translation
        return problem

    def in_target_forms(self) -> str:
        """The source, with the plural forms that its translation is to have."""
        if len(self._template.pieces) == 1 and not self._template.has_other_forms:
            return self._segment.text
        copies = [Translation(branch.segment.text, 0, (), ()) for branch in self.branches]
        return self._joined(copies, is_strict=False).text

    def _joined(self, translations: Sequence[Translation], is_strict: bool) -> Translation:
        texts, links, length = list[str](), list[Link](), 0
        remaining = zip(self.branches, translations, strict=True)
        for piece in self._template.pieces:
            text, own = _syntax(piece) if isinstance(piece, Written) else self._restored(*next(remaining), is_strict)
            links += [
                replace(link, target=link.target and (link.target[0] + length, link.target[1] + length)) for link in own
            ]
            texts.append(text)
            length += len(text)
        if len(self.branches) == 1 and not self.branches[0].branch.is_in_selector:
            return replace(translations[0], text="".join(texts), alignment=tuple(links))
        warnings = tuple(dict.fromkeys(f"in a branch: {w}" for each in translations for w in each.warnings))
        weakest = min(translations, key=lambda each: each.score)
        return replace(weakest, text="".join(texts), alignment=tuple(self._each_word_once(links)), warnings=warnings)

    def _restored(self, recast: Recast, translation: Translation, is_strict: bool) -> tuple[str, list[Link]]:
        """Codes first, since how a character is escaped depends on what follows it."""
        text, links = translation.text, translation.alignment
        signs = [
            (sign.start(), sign.end(), recast.codes[sign[0]]) for sign in SIGN.finditer(text) if sign[0] in recast.codes
        ]
        first: list[Edit] = [(start, end, code.written) for start, end, code in signs]
        masked = View.of(text, self._segment.markup, self._reading).masked
        own = [HIDDEN] * len(text)
        for link in links:
            if link.target and link.kind in _OWN_KINDS:
                own[slice(*link.target)] = masked[slice(*link.target)]
        blanked = [(start, end, HIDDEN * len(written)) for start, end, written in first]
        target, offsets = View(edited(text, first), self._segment.markup, edited(masked, blanked)), Offsets(first)
        second = list(self._syntax.escaped(target, edited("".join(own), blanked), self._view, recast.branch, is_strict))
        placed = [(offsets.moved(start), offsets.moved(end), code) for start, end, code in signs]
        second += self._syntax.set_apart(target.text, placed)
        if is_strict:
            taken = {start for start, _, _ in second}
            second += [edit for edit in self._partings(target.text, placed) if edit[0] not in taken]
        if recast.accelerator:
            place = offsets.moved(accelerated(masked, links, recast.accelerator[1]))
            second.append((place, place, recast.accelerator[0]))
        escaped = Offsets(second)
        return edited(target.text, second), [
            Link(recast.source_span(link.source), escaped.moved_span(offsets.moved_span(link.target)), link.kind)
            for link in links
        ]

    def _partings(self, text: str, placed: Sequence[tuple[int, int, Code]]) -> Iterator[Edit]:
        """Where the source had nothing right beside a code, neither may the target."""
        source = self._segment.text
        for start, end, code in placed:
            if (
                code.kind != "close"
                and text[start - 1 : start].isalnum()
                and not source[code.start - 1 : code.start].isalnum()
            ):
                yield start, start, " "
            following = text[end : end + 1]
            if code.kind != "open" and following.strip() and following != source[code.end : code.end + 1]:
                may_merge = following.isalnum() or (code.kind == "variable" and code.written[-1].isalnum())
                yield from [(end, end + 1, self._syntax.parted(code, following))] if may_merge else []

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


def _syntax(piece: Written) -> tuple[str, list[Link]]:
    span = len(piece.text) - len(piece.text.lstrip()), len(piece.text.rstrip())
    return piece.text, [Link(piece.source, span, "copy")] if _WORD.search(piece.text) else []


def _protected(segment: Segment) -> list[Code]:
    """The caller's spans, and any character that would be taken for a sign."""
    text, spans, position = segment.text, list[Span](), 0
    for start, end in sorted(map(tuple, segment.protected)):
        if not position <= start < end <= len(text):
            raise InputError(
                f"the protected span from {start} to {end} is empty, overlaps another or is outside the text"
            )
        spans.append((start, end))
        position = end
    spans += [sign.span() for sign in SIGN.finditer(hidden(text, spans))]
    return [Code(start, end, "variable", text[start:end]) for start, end in sorted(spans)]
