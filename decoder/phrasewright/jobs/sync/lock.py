"""phrasewright.lock: who wrote each translation and for which source, and the texts that were set aside.

Each line stands alone, so two branches' locks merge line by line. A string may then have several records, as it does
after a kill between the lock and the file. The one whose target the file has is the true one.
"""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, cast, get_args

from phrasewright.errors import InputError
from phrasewright.files.output import open_output
from phrasewright.storage import refuse_newer_format

LOCK_NAME = "phrasewright.lock"
FORMAT_VERSION = 2
WHOLE_FILE = "*"  # the key of what is recorded for all of a file

# "unknown" is text that is marked for review and that we cannot show to be ours. "failed" is the source, standing in.
Author = Literal["person", "machine", "unknown", "failed"]

_AUTHORS = get_args(Author)
_HEADING = (
    f"# Phrasewright's lock, format {FORMAT_VERSION}. It may hold the only copy of a translation, so commit it.\n"
)
_NO_RECORD = ("#", "<<<<<<<", "=======", ">>>>>>>", "|||||||")
_NEEDS_QUOTES = re.compile(r'[\0-\x1f"\x7f-\x9f\u2028\u2029\ud800-\udfff]|^[#<=>|]')
_UNPRINTABLE = re.compile(r"[\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_NONE = "-"


class Record(NamedTuple):
    source: str  # the digest of the source that the text translates
    target: str  # the digest of the text
    author: Author
    confidence: float | None = None
    source_text: str | None = None  # kept for all but our own text
    is_marked: bool | None = False  # for review, in its file. Format 1 did not say.
    is_approved: bool = False  # its state in the file is one that only people give
    is_outdated: bool = False  # a run has reported that its source changed
    reviewed_at: float = 0  # when the reviewer decided on it, if it came from the review page
    is_draft: bool = False  # a language model wrote it
    is_searched: bool = False  # a model with no confidence wrote it

    @property
    def is_ours(self) -> bool:
        return self.author in ("machine", "failed")

    @property
    def is_by_a_model(self) -> bool:
        """A copy has no confidence, and a guess has 0."""
        return self.author == "machine" and (bool(self.confidence) or self.is_draft or self.is_searched)


class Aside(NamedTuple):
    """A text that left its file."""

    file: str
    language: str
    key: str
    reason: str
    text: str
    record: Record


class Outline(NamedTuple):
    """A source with no keys, as it was last seen: its paragraphs' keys, and digests of what lies between them."""

    source: str
    items: tuple[str, ...]


@dataclass(frozen=True)
class FileRecords:
    """Once it is in a lock that has been read, it is replaced and never changed."""

    by_key: dict[str, list[Record]] = field(default_factory=dict)
    outlines: list[Outline] = field(default_factory=list)

    def joined(self, other: "FileRecords") -> "FileRecords":
        by_key = dict(self.by_key)
        for key, records in other.by_key.items():
            if records != by_key.get(key):
                by_key[key] = by_key.get(key, []) + records
        return FileRecords(by_key, self.outlines + other.outlines)


def digest(text: str | bytes) -> str:
    data = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    return hashlib.blake2b(data, digest_size=6).hexdigest()


class Lock:
    def __init__(self, root: Path) -> None:
        self._path = root / LOCK_NAME
        self.files: dict[tuple[str, str], FileRecords] = defaultdict(FileRecords)  # by target file and language
        self.aside: set[Aside] = set()
        self._spelled: dict[tuple[str, str], tuple[FileRecords, list[str]]] = {}
        self._stored = self._read()
        for number, line in enumerate(self._stored.split("\n"), 1):
            if not line.strip() or line.startswith(_NO_RECORD):
                continue
            try:
                self._add(line.split("\t"))
            except (ValueError, IndexError) as error:
                raise InputError(
                    f"{LOCK_NAME}, line {number}: it is damaged; restore it from version control"
                ) from error

    def _read(self) -> str:
        try:
            text = self._path.read_text("utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError as error:
            raise InputError(f"{LOCK_NAME}: it is not UTF-8 text; restore it from version control") from error
        if version := re.match(r"#.*?format (\d{1,9})", text):
            refuse_newer_format(LOCK_NAME, int(version[1]), FORMAT_VERSION)
        return text

    def _add(self, fields: list[str]) -> None:
        file, language, key, source, target, kind, *rest = fields
        file, key = _text(file), _text(key)
        if kind == "aside":
            reason, author, *details, text = rest
            record = _record(source, target, author, details)
            self.aside.add(Aside(file, language, key, reason, str(json.loads(text)), record))
        elif kind == "outline":
            self.files[file, language].outlines.append(Outline(source, tuple(rest[0].split())))
        elif len(rest) < 2:
            record = _record_of_format_1(source, target, kind, rest, is_whole_file=key == WHOLE_FILE)
            self.files[file, language].by_key.setdefault(key, []).append(record)
        else:
            self.files[file, language].by_key.setdefault(key, []).append(_record(source, target, kind, rest))

    def save(self) -> None:
        text = _HEADING + "".join(sorted(self._lines()))
        if text != self._stored:
            with open_output(self._path) as output:
                output.write(text.encode())
            self._stored = text

    def _lines(self) -> set[str]:
        """A run saves once for each language, so the other languages' lines are remembered."""
        lines = {_line_of_aside(each) for each in self.aside}
        for name, records in self.files.items():
            if name not in self._spelled or self._spelled[name][0] != records:
                self._spelled[name] = records, list(_lines_of_file(*name, records))
            lines.update(self._spelled[name][1])
        return lines


def _lines_of_file(name: str, language: str, records: FileRecords) -> Iterator[str]:
    file = _field(name)
    for key, several in records.by_key.items():
        for record in several:
            yield _line(file, language, _field(key), record.source, record.target, *_details(record))
    for outline in records.outlines:
        yield _line(file, language, WHOLE_FILE, outline.source, _NONE, "outline", " ".join(outline.items) or _NONE)


def _line_of_aside(aside: Aside) -> str:
    place = _field(aside.file), aside.language, _field(aside.key), aside.record.source, aside.record.target
    return _line(*place, "aside", aside.reason, *_details(aside.record), _quoted(aside.text))


def _line(*fields: str) -> str:
    return "\t".join(fields) + "\n"


def _quoted(text: str) -> str:
    if text.isprintable() and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def _field(text: str) -> str:
    return _quoted(text) if _NEEDS_QUOTES.search(text) else text


def _text(written: str) -> str:
    return _unquoted(written) if written.startswith('"') else written


def _unquoted(written: str) -> str:
    is_plain = "\\" not in written and written.count('"') == 2 and written[0] == written[-1] == '"'
    return written[1:-1] if is_plain else str(json.loads(written))


def _details(record: Record) -> list[str]:
    confidence = _NONE if record.confidence is None else f"{record.confidence and max(record.confidence, 0.001):.3f}"
    flags = {
        "marked": record.is_marked,
        "unread": record.is_marked is None,
        "approved": record.is_approved,
        "outdated": record.is_outdated,
        "searched": record.is_searched and record.is_ours,
        "draft": record.is_draft and record.is_ours,
        f"reviewed={record.reviewed_at!r}": record.reviewed_at,
    }
    fields = [record.author, confidence, ",".join(name for name, is_set in flags.items() if is_set) or _NONE]
    if record.source_text is not None:
        fields.append(_quoted(record.source_text))
    return fields


def _author(name: str) -> Author:
    if name not in _AUTHORS:
        raise ValueError(name)
    return cast(Author, name)


def _record(source: str, target: str, author: str, details: list[str]) -> Record:
    confidence, flags, *source_text = details
    return Record(
        source,
        target,
        _author(author),
        confidence=None if confidence == _NONE else float(confidence),
        source_text=_unquoted(source_text[0]) if source_text else None,
        is_marked=None if "unread" in flags else "marked" in flags,
        is_approved="approved" in flags,
        is_outdated="outdated" in flags,
        is_draft="draft" in flags,
        is_searched="searched" in flags,
        reviewed_at=float(flags.partition("reviewed=")[2] or 0),
    )


def _record_of_format_1(source: str, target: str, author: str, confidence: list[str], is_whole_file: bool) -> Record:
    """It also called translators' own fuzzy text "machine". Only a confidence shows that the model wrote a text."""
    if author == "machine" and not confidence and not is_whole_file:
        author = "unknown"
    return Record(source, target, _author(author), float(confidence[0]) if confidence else None, is_marked=None)
