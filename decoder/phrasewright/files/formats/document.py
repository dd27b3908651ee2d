"""What every file format has in common."""

import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from phrasewright.errors import InputError
from phrasewright.files.encoding import content_start, decode
from phrasewright.language.codes import base_language, relabelled
from phrasewright.text.edits import Span
from phrasewright.text.messages.registry import evident_syntax
from phrasewright_client.segments import Markup, Segment, Translation

_EMPTY_SEGMENT = vars(Segment(""))
_STATED_LIMIT = re.compile(
    r"(?i)\b(?:max(?:imum|\.)?(?: of)?|at most|no (?:more|longer) than|up to|limit(?:ed to)?):? (\d{1,4}) ?char"
    r"|\b(?:max(?:imum)?[-_ ]?(?:length|chars|characters)|char(?:acter)?[-_ ]limit)(?: is| of)?[ :=]{1,3}(\d{1,4})\b"
    r"|\b(\d{1,4})[- ]char(?:acter)?s? (?:max|or (?:less|fewer)|limit|at most)"
)


@dataclass(frozen=True)
class Purpose:
    """What a file is opened for: its languages, its place, and whether it is a source or a translation."""

    to: str
    source: str = "en"
    markup: Markup = "text"  # for the formats with one segment a line
    path: Path = Path()
    folder: Path | None = None  # of the files that are translated together with it
    is_translation: bool = False  # it is read as it stands, with no plural forms added
    plural_keys: frozenset[str] | None = None  # for a translation: the strings that are plurals in its source
    style: bytes = b""  # the translation that exists already, whose way of escaping is followed
    plural_rule: str = ""  # of that translation, where its file states one
    source_keys: frozenset[str] = frozenset()  # for a translation: all of its source's
    with_constants: bool = False  # values that are no text are units too
    own_name: str = ""  # what the translation's path calls its language, such as `de_formal`
    text_names: tuple[str, ...] = ()  # further properties of a page that hold text for the reader
    evident_syntax: str = ""  # for an excerpt: the one that the whole file shows


@dataclass(slots=True)  # a frozen one takes four times as long to make
class Unit:
    segment: Segment
    line: int
    key: str = ""  # stable and unique in its file, in a format that has keys
    context: str = ""  # tells equal sources apart in a memory
    plural_form: int | str | None = None
    note: str = ""  # for the translator
    syntax: str = ""  # by the format, or by the evidence of the whole file
    existing: str | None = None  # its translation, if the file has one
    is_reviewed: bool = True  # of `existing`
    is_approved: bool = False  # its state is one that only people give
    is_guess: bool = False  # `existing` was made for another source
    is_constant: bool = False  # a value of the program, such as a link or a number
    source_spans: tuple[Span, ...] = ()  # in a bilingual file, where its source is written apart from its key
    general_source: str = ""  # of a plural form: the source's form for many, which has all the variables
    needs_count: bool = False  # of a plural form
    with_count: Segment | None = None  # is translated in its place, where the form serves 0 as well as 1
    max_length: int = 0
    error: str = ""  # why it cannot be translated


def plain_segment(text: str) -> Segment:
    """Return Segment(text). Its constructor sets each frozen field apart, which takes a fifth of reading a file."""
    segment = object.__new__(Segment)
    segment.__dict__.update(_EMPTY_SEGMENT)
    segment.__dict__["text"] = text
    return segment


@dataclass(frozen=True, slots=True)
class Target:
    text: str
    is_reviewed: bool = False
    translation: Translation | None = None  # None for a memory's
    is_doubtful: bool = False  # below the least confidence
    is_approved: bool = False
    is_outdated: bool = False  # a person's text, for a source that has changed since

    @property
    def alternatives(self) -> Sequence[Translation]:
        """The other plans' translations."""
        return self.translation.alternatives[1:] if self.translation else ()


Outcome = Target | str | None  # a new target, an error's message, or nothing to change


@dataclass(slots=True, eq=False)
class Entry:
    """A stretch of a file that can be added to another of its kind, or taken out. What lies before it goes with it."""

    name: str  # among its siblings
    start: int
    end: int
    keys: list[str] = field(default_factory=list)  # of its own units
    children: list["Entry"] | None = None
    inner_start: int = 0  # where its children may begin
    separator: str = ""  # between its children, such as a comma
    is_local: bool = False  # it has no place in a translation
    is_frozen: bool = False  # it holds text that is marked as not to be translated, so it must not be replaced

    def all_keys(self) -> list[str]:
        return self.keys + [key for child in self.children or () for key in child.all_keys()]

    def named_children(self) -> dict[tuple[str, int], "Entry"]:
        """By name, and by how many of that name came before."""
        named = {(child.name, 0): child for child in self.children or ()}
        if len(named) == len(self.children or ()):
            return named
        named = {}
        repeats: dict[str, int] = {}
        for child in self.children or ():
            before = repeats[child.name] = repeats.get(child.name, -1) + 1
            named[child.name, before] = child
        return named


class Document:
    """A reader takes the file's bytes, and raises InputError with a line number for a broken file."""

    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]]
    has_keys: ClassVar[bool] = True  # otherwise it is a page or a document
    hides_marked_texts: ClassVar[bool] = False  # an application does not show a text that is marked for review
    is_bilingual: ClassVar[bool] = False  # it holds sources and their translations
    holds_all_languages: ClassVar[bool] = False
    has_verbatim_lines: ClassVar[bool] = False  # the indentation of a value's later lines is part of its text
    has_portable_texts: ClassVar[bool] = True  # a translation's units can be written into its source's file
    holds_source_text = False  # its targets are in the source language, and its sources may be only keys
    takes_memory: ClassVar[bool] = True
    shows_key_if_missing: ClassVar[bool] = False  # the application does not fall back on the source language
    keys_are_sources: ClassVar[bool] = False  # so a changed source has a new key
    tools_borrow_texts: ClassVar[bool] = False  # they give a new message a similar one's text, marked for review
    tools_fill_in_blanks: ClassVar[bool] = False  # they write an empty value for each string that is not translated
    repeated_section_hides: ClassVar[bool] = False  # of two sections with one name, an application sees the last
    has_code_fences: ClassVar[bool] = False
    has_links: ClassVar[bool] = False  # to other files, relative to its own folder
    title = ""  # of a page
    evident_syntax = ""  # of the units that have none of their own
    has_references = False  # one entry could not be read without another
    unpacked_size = 0  # what a packed format holds in memory, in bytes
    plural_rule = ""  # where the file states its own

    def __init__(self, data: bytes, purpose: Purpose) -> None:
        self.data, self.purpose = data, purpose
        self.units: list[Unit] = []
        self.root: Entry | None = None  # in a format that has keys
        self.source_languages: set[str] = set()  # those that the file declares
        self.target_languages: set[str] = set()  # those that it declares for translations that it has
        self.messages: list[list[str]] = []  # keys that belong together, in a format with no entries
        self.expressions: dict[str, int] = {}  # the lines of values that are code, by key
        self.untranslated: dict[str, str] = {}  # the strings that it marks as not to be translated, by key
        self.copied_prose: list[tuple[int, str]] = []  # the line and the name of each value that only looks like text
        self.skeleton: list[tuple[int, str]] = []  # the line of each piece of syntax that any translation must have
        self.text, self.encoding = self.decoded()
        self.newline = first[0] if (first := re.search(r"\r\n?|\n", self.text)) else "\n"
        line_end = r"\r\n?|\n" if "\r" in self.text else "\n"  # one character is found much faster
        self._line_starts = [0, *(match.end() for match in re.finditer(line_end, self.text))]
        self.first = content_start(self.text)
        self.read()
        for unit in self.units:
            if unit.note and not unit.max_length and (limit := _STATED_LIMIT.search(unit.note[:2000])):
                unit.max_length = int(limit[1] or limit[2] or limit[3])

    @classmethod
    def recognizes(cls, head: bytes) -> bool:
        """Say whether a file is of this format, where other kinds of file have the same suffix."""
        return True

    @classmethod
    def is_for_translation(cls, path: Path) -> bool:
        """Say whether a file is a locale file, for a format that also serves for configuration."""
        return True

    @classmethod
    def source_from(cls, own: bytes | None, catalogues: Sequence[bytes]) -> bytes:
        """Return a source for translations whose keys are their sources. `own` is the target's, if it exists."""
        raise InputError(f"a file in the format {cls.name} needs a source of its own")

    @classmethod
    def languages_in(cls, data: bytes) -> set[str]:
        """Return the codes that a file with all languages has translations for."""
        return set()

    def reused_for(self, purpose: Purpose) -> Self | None:
        """Return this source as it would be read for another language, if that takes no second reading."""
        return None

    def decoded(self) -> tuple[str, str]:
        """Return the text, and its encoding."""
        return decode(self.data)

    def read(self) -> None:
        """Fill `units`."""
        raise NotImplementedError

    def write(self, outcomes: Sequence[Outcome]) -> bytes:
        """`outcomes` has one for each unit."""
        raise NotImplementedError

    def label_for(self, label: str, to: str) -> str:
        """Return what a file is to call its language. A translation that exists keeps its own name for it."""
        if self.purpose.is_translation and base_language(label) == base_language(to):
            return label
        return relabelled(label, to)

    def places(self) -> list[Span]:
        """Where each unit is written, in a format with no keys."""
        raise NotImplementedError

    def revived(self, keys: Collection[str]) -> bytes:
        """Return the file with those of its obsolete entries in use again."""
        return self.data

    def retired(self, keys: Collection[str]) -> bytes:
        """Return the file with those entries obsolete, as far as removing them would lose what people noted there."""
        return self.data

    def fitted(self, text: str, source: Unit) -> str:
        """Return a text from elsewhere, changed as far as the format demands for this source."""
        return text

    def refusal(self, unit: Unit) -> str:
        """Return why another file's unit cannot be added to this one, if it cannot."""
        return ""

    def encoded(self, text: str) -> bytes:
        """Only markup can declare a narrow encoding, and there a reference stands for what that lacks."""
        return text.encode(self.encoding, "xmlcharrefreplace")

    def line_at(self, position: int) -> int:
        return bisect_right(self._line_starts, position)

    def broken(self, position: int, cause: str) -> InputError:
        return InputError(f"line {self.line_at(position)}: {cause}")

    def indentation_at(self, position: int) -> str:
        """Return the line break and the indentation before a position, or nothing if it does not begin a line."""
        start = self._line_starts[self.line_at(position) - 1]
        before = self.text[max(start, self.first) : position] if position - start < 200 else "-"
        return "" if before.strip() else self.newline + before

    def choose_syntax(self, otherwise: str = "interface") -> None:
        """For the units that have none, by what all of them show."""
        texts = [unit.segment.text for unit in self.units if not unit.syntax]
        if not texts:
            return
        self.evident_syntax = self.purpose.evident_syntax or evident_syntax(texts, otherwise)
        for unit in self.units:
            unit.syntax = unit.syntax or self.evident_syntax

    def translations(self) -> dict[str, Unit]:
        """Return `translated_units` by key. Of equal keys, the last counts."""
        return {unit.key: unit for unit in self.translated_units()}

    def translated_units(self) -> list[Unit]:
        """Return the units of a file that is itself a translation, each with its text as `existing`."""
        if self.is_bilingual:
            return [unit for unit in self.units if unit.existing is not None]
        for unit in self.units:
            unit.existing = unit.segment.text
        return self.units
