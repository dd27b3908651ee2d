"""Files that callers send to be translated. They are kept in memory, for their sender alone, and expire."""

import asyncio
import hmac
import logging
import secrets
import uuid
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from starlette.responses import Response

from phrasewright.errors import InputError, PhrasewrightError, UnknownNameError, placed
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.registry import SUFFIXES, format_of, read_document
from phrasewright.jobs.work import Policy, Work
from phrasewright.service.observing.visit import Visit
from phrasewright.service.processes.dispatch import Dispatcher
from phrasewright.service.processes.messages import CheckedRequest
from phrasewright.service.statuses import INTERNAL_ERROR, InternalError, OverloadedError, TooLargeError
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client import Segment

log = logging.getLogger("phrasewright")

MAX_UPLOAD_BYTES = 10_000_000
KEPT_SECONDS = 1800

_MAX_SEGMENTS = 50_000
_MOST_BYTES = 200_000_000  # of all uploads together
_MOST_WARNINGS = 1000
_LEAST_SIZE = 100_000  # that an upload counts as
_SEGMENTS_AT_ONCE = 128


@dataclass(eq=False)
class Upload:
    owner: str
    name: str
    size: int
    characters: int = 0
    id: str = field(default_factory=lambda: uuid.uuid4().hex.upper())
    key: str = field(default_factory=lambda: secrets.token_hex(32).upper())
    task: "asyncio.Task[None]" = field(init=False)
    result: bytes | None = None
    error: str = ""
    translated: int = 0  # segments
    warnings: list[str] = field(default_factory=list)
    is_fetched: bool = False

    def download(self) -> Response:
        """Always as an attachment, so that an uploaded page never runs on this server's origin."""
        self.is_fetched = True
        disposition = f"attachment; filename*=UTF-8''{quote(self.name, safe='', errors='replace')}"
        headers = {"Content-Disposition": disposition, "X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
        return Response(self.result, media_type="application/octet-stream", headers=headers)


class Uploads:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._uploads: dict[str, Upload] = {}
        self._reading = asyncio.Lock()  # what a file takes is known only once it is read

    async def start(self, visit: Visit, name: str, data: bytes, route: CheckedRequest, glossary: Glossary) -> Upload:
        """A file that cannot be read is refused here."""
        path = Path(PurePosixPath(name.replace("\\", "/")).name[-200:])
        if len(data) > MAX_UPLOAD_BYTES:
            raise TooLargeError(f"the file is too large; the limit is {MAX_UPLOAD_BYTES:,} bytes")
        if not (kind := format_of(path, data)):
            raise InputError(f"the file's type is not supported; its name may end in {' '.join(SUFFIXES)}")
        owner = visit.identity.owner
        upload = Upload(owner, path.name, max(len(data), _LEAST_SIZE))
        self._make_room(upload, upload.size)

        def read() -> tuple[Work, list[tuple[int, Segment]]]:
            with placed(path):
                purpose = Purpose(route.request.to, route.languages[0], path=path)
                work = Work(read_document(data, kind.name, purpose), Policy(has_options=False))
            if len(work.units) > _MAX_SEGMENTS:
                raise TooLargeError(f"the file has {len(work.units):,} segments; the limit is {_MAX_SEGMENTS:,}")
            return work, [
                (index, replace(each, terms=glossary.terms_for(each)) if glossary else each)
                for index, each in work.requests()
            ]

        self._uploads[upload.id] = upload
        try:
            async with self._reading:
                work, requests = await asyncio.to_thread(read)
                self._make_room(upload, upload.size + work.document.unpacked_size)
        except BaseException:
            del self._uploads[upload.id]
            raise
        upload.characters = sum(len(segment.text) for _, segment in requests)
        upload.task = asyncio.create_task(self._translate(upload, work, requests, route, visit))
        return upload

    def _make_room(self, upload: Upload, size: int) -> None:
        """One sender's files count twice, so that they fill half at most. Those that were fetched give way."""
        if size > _MOST_BYTES / 2:
            raise TooLargeError(f"the file is too large once it is unpacked; the limit is {_MOST_BYTES // 2:,} bytes")

        def is_full() -> bool:
            others = (each for each in self._uploads.values() if each is not upload)
            return size + sum(each.size * (2 if each.owner == upload.owner else 1) for each in others) > _MOST_BYTES

        fetched = [each for each in self._uploads.values() if each.is_fetched]
        while fetched and is_full():
            self.discard(fetched.pop(0).id)
        if is_full():
            raise OverloadedError("too many files are waiting to be translated or fetched", 10)
        upload.size = size

    def find(self, owner: str, upload_id: str, key: str) -> Upload:
        upload = self._uploads.get(upload_id)
        if (
            not upload
            or upload.owner != owner
            or not hmac.compare_digest(upload.key.encode(), key.encode(errors="replace"))
        ):
            raise UnknownNameError("there is no such document; it may have been fetched, or have expired")
        return upload

    def discard(self, upload_id: str) -> None:
        if upload := self._uploads.pop(upload_id, None):
            upload.task.cancel()

    async def _translate(
        self, upload: Upload, work: Work, requests: list[tuple[int, Segment]], route: CheckedRequest, visit: Visit
    ) -> None:
        try:
            for first in range(0, len(requests), _SEGMENTS_AT_ONCE):
                await self._translate_some(work, requests[first : first + _SEGMENTS_AT_ONCE], route, visit)
            if errors := work.errors():
                raise InputError("{}, line {}: {}".format(upload.name, *errors[0]))
            upload.translated = work.counts()["translated"]
            upload.warnings = [f"line {line}: {warning}"[:200] for line, warning in work.warnings()][:_MOST_WARNINGS]
            upload.result = await asyncio.to_thread(work.output)
        except PhrasewrightError as error:
            upload.error = str(error)
        except Exception:
            log.exception("a document met an internal error")
            upload.error = INTERNAL_ERROR
        upload.size = max(len(upload.result or b""), _LEAST_SIZE)
        log.info("document", extra=visit.fields() | {"status": "FAILED" if upload.error else "OK"})
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self.discard, upload.id)

    async def _translate_some(
        self, work: Work, requests: list[tuple[int, Segment]], route: CheckedRequest, visit: Visit
    ) -> None:
        segments = [segment for _, segment in requests]
        while True:
            try:
                outcomes = await self._dispatcher.start(route, segments, visit, is_bulk=True)
                break
            except OverloadedError as error:
                await asyncio.sleep(error.seconds)
        for (index, _), outcome in zip(requests, outcomes, strict=True):
            if isinstance(outcome, InternalError):
                raise outcome
            work.take(index, outcome)
