"""How the lock's lines are spelled. docs/reference/lock.md describes their fields."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple, cast, get_args

from phrasewright.jobs.sync.record.records import Author, Record
from phrasewright.language.locale_names import SLOT, code_of, language_slots

NONE = "-"
SEVERAL = "*"  # in the place of the language

_LANGUAGE = "{lang}"
_LEAST_SHARING = 4  # languages
_AUTHORS = get_args(Author)
_NEEDS_QUOTES = re.compile(r'[\0-\x1f"\x7f-\x9f\u2028\u2029\ud800-\udfff]|^[#<=>|]')
_UNPRINTABLE = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Line(NamedTuple):
    file: str
    language: str
    key: str
    source: str
    target: str
    details: tuple[str, ...]  # the first says what kind of line it is

    def __str__(self) -> str:
        fields = _field(self.file), self.language, _field(self.key), self.source, self.target, *self.details
        return "\t".join(fields) + "\n"


def read_line(written: str) -> Line:
    """Raise ValueError for a damaged line."""
    file, language, key, source, target, *details = written.split("\t")
    return Line(_text(file), language, _text(key), source, target, tuple(details))


def places_of(line: Line) -> list[tuple[tuple[str, str], str]]:
    """Return each file and language that the line speaks of, with its own digest of the text."""
    if line.language != SEVERAL:
        return [((line.file, line.language), line.target)]
    targets = (each.split("=") for each in line.target.split())
    return [(_place(line.file, name), digest) for name, digest in targets]


@lru_cache(maxsize=4096)
def _place(pattern: str, name: str) -> tuple[str, str]:
    return pattern.replace(_LANGUAGE, name), code_of(name)


def shared(lines: Iterable[Line]) -> Iterator[Line]:
    """Where many languages say the same of a string, they share one line."""
    groups: dict[tuple[str, str, str, tuple[str, ...]], list[Line]] = defaultdict(list)
    for line in lines:
        if pattern := _pattern_and_name(line.file, line.language)[0]:
            groups[pattern, line.key, line.source, line.details].append(line)
        else:
            yield line
    for (pattern, key, source, details), group in groups.items():
        targets = {f"{_pattern_and_name(line.file, line.language)[1]}={line.target}" for line in group}
        if len(targets) < _LEAST_SHARING:
            yield from group
        else:
            yield Line(pattern, SEVERAL, key, source, " ".join(sorted(targets)), details)


@lru_cache(maxsize=4096)
def _pattern_and_name(file: str, language: str) -> tuple[str, str]:
    for pattern, name in language_slots(file):
        if code_of(name) == language and _LANGUAGE not in file:
            return pattern.replace(SLOT, _LANGUAGE), name
    return "", ""


def quoted(text: str) -> str:
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def unquoted(written: str) -> str:
    is_plain = "\\" not in written and written.count('"') == 2 and written[0] == written[-1] == '"'
    return written[1:-1] if is_plain else str(json.loads(written))


def _field(text: str) -> str:
    return quoted(text) if _NEEDS_QUOTES.search(text) else text


def _text(written: str) -> str:
    return unquoted(written) if written.startswith('"') else written


def details_of(record: Record) -> tuple[str, ...]:
    """Return a record's author, its confidence and its flags."""
    return _spelled(record[2:4] + record[5:])


@lru_cache(maxsize=4096)
def _spelled(fields: tuple[object, ...]) -> tuple[str, ...]:
    record = Record._make(("", "", *fields[:2], None, *fields[2:]))
    confidence = NONE if record.confidence is None else f"{record.confidence and max(record.confidence, 0.001):.3f}"
    flags = {
        "marked": record.is_marked,
        "unread": record.is_format_1,
        "approved": record.is_approved,
        "outdated": record.is_outdated,
        "broken": record.is_broken,
        "searched": record.is_searched and record.is_ours,
        "draft": record.is_draft and record.is_ours,
        "moved": record.has_moved,
        f"reviewed={record.reviewed_at!r}": record.reviewed_at,
    }
    details = record.author, confidence, ",".join(name for name, is_set in flags.items() if is_set) or NONE
    return ("earlier", str(record.left_in_run), *details) if record.left_in_run else details


@lru_cache(maxsize=4096)
def record_with(details: tuple[str, ...]) -> Record:
    """Return a record with those details, and with no digests yet."""
    is_earlier = details[0] == "earlier"
    author, confidence, written_flags = details[2:] if is_earlier else details
    if author not in _AUTHORS:
        raise ValueError(author)
    flags = dict(flag.partition("=")[::2] for flag in written_flags.split(","))
    return Record(
        "",
        "",
        cast(Author, author),
        confidence=None if confidence == NONE else float(confidence),
        is_marked="marked" in flags,
        is_approved="approved" in flags,
        is_outdated="outdated" in flags,
        is_broken="broken" in flags,
        reviewed_at=float(flags.get("reviewed", 0)),
        is_draft="draft" in flags,
        is_searched="searched" in flags,
        is_format_1="unread" in flags,
        left_in_run=int(details[1]) if is_earlier else 0,
        has_moved="moved" in flags,
    )


@lru_cache(maxsize=4096)
def ordinary_record(written_details: str) -> Record | None:
    """Return what `record_with` does, if these are the details of a present record in today's format."""
    details = tuple(written_details.split("\t"))
    return record_with(details) if len(details) == 3 and details[0] in _AUTHORS else None
