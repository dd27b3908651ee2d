"""What a job tells of itself: messages as they arise, and one JSON object at the end."""

import json
import logging
import re
from collections import Counter
from pathlib import Path
from typing import Any

log = logging.getLogger("phrasewright")

_MOST_LISTED = 10_000  # of each kind


class Report:
    def __init__(self) -> None:
        self.files = Counter(dict.fromkeys(["written", "unchanged", "edited", "failed", "skipped"], 0))
        self.segments = Counter(dict.fromkeys(["translated", "resumed", "from_memory", "kept", "failed"], 0))
        self.drafts: Counter[str] = Counter()  # of those that this job fetched: what became of them, and the tokens
        self._lists: dict[str, list[dict[str, object]]] = {"errors": [], "warnings": [], "skipped": []}
        self._unlisted = 0

    @property
    def is_ok(self) -> bool:
        return not self._lists["errors"]

    def error(self, file: Path, to: str | None, message: str, line: int | None = None) -> None:
        if line is None and (placed := re.match(r"line (\d+): ", message)):
            line, message = int(placed[1]), message[placed.end() :]
        log.error("error: %s%s: %s", file, f", line {line}" if line else "", message)
        self._list("errors", file, language=to, line=line, message=message)

    def warning(self, file: Path, to: str | None, message: str, line: int | None = None) -> None:
        self._list("warnings", file, language=to, line=line, message=message)

    def skip(self, file: Path, reason: str) -> None:
        self.files["skipped"] += 1
        self._list("skipped", file, reason=reason)

    def _list(self, kind: str, file: Path, **fields: object) -> None:
        if len(self._lists[kind]) < _MOST_LISTED:
            self._lists[kind].append({"file": file.as_posix(), **fields})
        else:
            self._unlisted += 1

    def include(self, content: dict[str, Any]) -> None:
        """Adds another report's."""
        self.files.update(content["files"])
        self.segments.update(content["segments"])
        self.drafts.update(content.get("drafts", {}))
        self._unlisted += content["unlisted"]
        for kind, entries in self._lists.items():
            entries += content[kind]

    def content(self) -> dict[str, Any]:
        lists = {kind: sorted(entries, key=lambda entry: str(entry["file"])) for kind, entries in self._lists.items()}
        drafts = {"drafts": self.drafts} if self.drafts else {}
        return {
            "ok": self.is_ok,
            "files": self.files,
            "segments": self.segments,
            **drafts,
            **lists,
            "unlisted": self._unlisted,
        }

    def render(self, **fields: object) -> bytes:
        return json.dumps(self.content() | fields, indent=1).encode() + b"\n"
