"""Glossaries that clients store, in a folder that replicas may share.

Each is one file of two JSON lines, its heading and its entries, which is only ever replaced whole. Nothing is kept in
memory, so a change is seen everywhere at once.
"""

import glob
import logging
import os
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from phrasewright.errors import InputError, ModelError, UnavailableError, UnknownNameError, first_problem
from phrasewright.service.callers.teams import DEFAULT_TEAM
from phrasewright.service.statuses import ForbiddenError, QuotaError, TooLargeError
from phrasewright.storage import refuse_newer_format, replacing

log = logging.getLogger("phrasewright")

FORMAT_VERSION = 2
MAX_NAME_BYTES = 1024
MAX_ENTRIES = 100_000
MAX_BYTES = 4 << 20

Languages = tuple[str, str]
Dictionaries = dict[Languages, dict[str, str]]

_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ENTRIES = TypeAdapter(list[dict[str, str]])
_FIELDS = TypeAdapter(dict[str, object])
_LOCK_SECONDS = 10


class Heading(BaseModel, frozen=True):
    format_version: int
    id: str
    name: str
    created: datetime
    revision: str
    dictionaries: list[tuple[str, str, int]]  # source, target, number of entries
    team: str = DEFAULT_TEAM
    shared: bool = False  # other teams may read and use it

    @property
    def languages(self) -> list[Languages]:
        return [(source, target) for source, target, _ in self.dictionaries]


@dataclass
class Content:
    name: str
    dictionaries: Dictionaries
    shared: bool = False


@dataclass(frozen=True)
class GlossaryStore:
    folder: Path
    capacity: int  # for each team
    team: str | None = None  # who asks; with none, everything can be reached

    def of(self, team: str) -> "GlossaryStore":
        return replace(self, team=team)

    def headings(self) -> list[Heading]:
        """Oldest first. A damaged file is left out, so that the others stay usable."""
        headings = []
        for name in self._ids():
            try:
                headings.append(self.heading(name))
            except UnknownNameError:
                continue  # another team's, or deleted meanwhile
            except ModelError as error:
                log.warning("a stored glossary cannot be read", extra={"problem": str(error)})
        return sorted(headings, key=lambda heading: heading.created)

    def find(self, id_or_name: str) -> Heading:
        if _ID.fullmatch(id_or_name):
            with suppress(UnknownNameError):
                return self.heading(id_or_name)
        named = [heading for heading in self.headings() if heading.name == id_or_name]
        # Another team's never takes the place of one's own.
        named = [heading for heading in named if heading.team == self.team] or named
        if len(named) > 1:
            raise InputError(f"{len(named)} glossaries are named {id_or_name!r}; give the id of one")
        if not named:
            raise UnknownNameError(f"no glossary is named {id_or_name!r}; ListModels and /v3/glossaries list them")
        return named[0]

    def has_own(self, name: str) -> bool:
        return any(heading.name == name and heading.team == self.team for heading in self.headings())

    def heading(self, glossary_id: str) -> Heading:
        with self._reading(glossary_id) as path, path.open("rb") as file:
            return self._visible(file.readline())

    def read(self, glossary_id: str) -> tuple[Heading, Dictionaries]:
        with self._reading(glossary_id) as path:
            first, _, second = path.read_bytes().partition(b"\n")
            heading = self._visible(first)
            return heading, dict(zip(heading.languages, _ENTRIES.validate_json(second), strict=True))

    def create(self, content: Content) -> Heading:
        if not self.capacity:
            raise InputError("this server stores no glossaries")
        with self._writing():
            if sum(map(self._owns, self.headings())) >= self.capacity:
                raise QuotaError(f"{self.capacity:,} glossaries are stored, which is the limit; delete one")
            return self._write(str(uuid.uuid4()), datetime.now(UTC), self.team or DEFAULT_TEAM, content)

    def change(self, glossary_id: str, edit: Callable[[Content], object]) -> Heading:
        self._check_owner(self.heading(glossary_id))  # an unknown one needs no lock
        with self._writing():
            heading, dictionaries = self.read(glossary_id)
            edit(content := Content(heading.name, dictionaries, heading.shared))
            return self._write(heading.id, heading.created, heading.team, content)

    def delete(self, glossary_id: str) -> None:
        if glossary_id not in self._ids():
            raise _unknown(glossary_id)
        try:
            self._check_owner(self.heading(glossary_id))
        except ModelError:
            # Whose a damaged one is cannot be told.
            if self.team not in (None, DEFAULT_TEAM):
                raise ForbiddenError(f"only the team {DEFAULT_TEAM} may delete a damaged glossary") from None
        with self._writing():
            (self.folder / f"{glossary_id}.jsonl").unlink(missing_ok=True)

    def _owns(self, heading: Heading) -> bool:
        return self.team is None or heading.team == self.team

    def _check_owner(self, heading: Heading) -> None:
        if not self._owns(heading):
            raise ForbiddenError(f"only the team {heading.team} may change the glossary {heading.name!r}")

    def _visible(self, line: bytes) -> Heading:
        heading = _heading(line)
        if not (heading.shared or self._owns(heading)):
            raise _unknown(heading.id)
        return heading

    def _ids(self) -> list[str]:
        # Unlike pathlib's, this glob finds nothing in a folder that it may not read, such as another user's home.
        names = glob.glob("*.jsonl", root_dir=self.folder) if self.capacity else []  # noqa: PTH207
        return [name.removesuffix(".jsonl") for name in names if _ID.fullmatch(name.removesuffix(".jsonl"))]

    @contextmanager
    def _reading(self, glossary_id: str) -> Iterator[Path]:
        if not self.capacity or not _ID.fullmatch(glossary_id):
            raise _unknown(glossary_id)
        try:
            yield self.folder / f"{glossary_id}.jsonl"
        except UnknownNameError:
            raise
        except FileNotFoundError as error:
            raise _unknown(glossary_id) from error
        except OSError as error:
            raise UnavailableError(f"cannot read the stored glossary {glossary_id}: {error.strerror}") from error
        except ValueError as error:
            cause = first_problem(error) if isinstance(error, ValidationError) else error
            raise ModelError(f"the stored glossary {glossary_id} is damaged: {cause}") from error

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder / ".lock", timeout=_LOCK_SECONDS):
                yield
                if os.name == "posix":  # makes the folder's own change last
                    descriptor = os.open(self.folder, os.O_RDONLY)
                    try:
                        os.fsync(descriptor)
                    finally:
                        os.close(descriptor)
        except OSError as error:
            raise UnavailableError(f"cannot write to the glossary store: {error.strerror or 'it is locked'}") from error

    def _write(self, glossary_id: str, created: datetime, team: str, content: Content) -> Heading:
        if not content.name.strip() or len(content.name.encode()) > MAX_NAME_BYTES:
            raise InputError(f"a glossary's name has from 1 to {MAX_NAME_BYTES:,} bytes")
        counts = [(*languages, len(entries)) for languages, entries in content.dictionaries.items()]
        entries = _ENTRIES.dump_json(list(content.dictionaries.values()))
        if len(entries) > MAX_BYTES or sum(count for *_, count in counts) > MAX_ENTRIES:
            raise TooLargeError(f"a glossary holds up to {MAX_ENTRIES:,} entries and {MAX_BYTES:,} bytes")
        heading = Heading(
            format_version=FORMAT_VERSION,
            id=glossary_id,
            name=content.name,
            created=created,
            revision=uuid.uuid4().hex,
            dictionaries=counts,
            team=team,
            shared=content.shared,
        )
        draft = self.folder / ".draft"  # the lock's holder owns it, so a kill leaves at most one
        with replacing(self.folder / f"{glossary_id}.jsonl", draft) as file:
            file.write(heading.model_dump_json().encode() + b"\n" + entries + b"\n")
        return heading


def _heading(line: bytes) -> Heading:
    fields = _FIELDS.validate_json(line)
    # What was stored before there were teams could be read by all, and still can.
    if not fields.get("team"):
        fields |= {"team": DEFAULT_TEAM, "shared": True}
    heading = Heading.model_validate(fields)
    refuse_newer_format(f"the stored glossary {heading.id}", heading.format_version, FORMAT_VERSION, ModelError)
    return heading


def _unknown(glossary_id: str) -> UnknownNameError:
    return UnknownNameError(f"no stored glossary has the id {glossary_id[:80]!r}")
