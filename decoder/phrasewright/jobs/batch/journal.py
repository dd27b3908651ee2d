"""What a job remembers of one output: its translations so far, and what it last wrote there.

A translation's key covers all that it depends on. So a second run does every file again from its journal, and only
segments whose source, model or terms have changed go to the model.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from phrasewright.errors import InputError
from phrasewright.files.streams.jsonl import draft_fields
from phrasewright.storage import naming_a_full_disk, refuse_newer_format, replacing
from phrasewright_client.segments import Link, Translation

FORMAT_VERSION = 1
STATE_FOLDER = ".phrasewright"


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _path(folder: Path, output: Path) -> Path:
    return folder / STATE_FOLDER / f"{digest(os.fsencode(output.as_posix()))}.jsonl"


class Journal:
    def __init__(self, folder: Path, output: Path) -> None:
        self._path = _path(folder, output)
        self._draft = self._path.with_suffix(".part")
        self._output = folder / output
        self._heading = {"format_version": FORMAT_VERSION, "output": output.as_posix()}
        self._written: list[str] = []  # digests
        self._lines: dict[str, bytes] = {}  # by key
        self._stored = self._path.read_bytes() if self._path.exists() else b""
        self._is_begun = bool(self._stored)
        for line in self._stored.splitlines():
            self._read(line)
        self._earlier = set(self._lines)

    def _read(self, line: bytes) -> None:
        try:
            record = dict(json.loads(line))
        except (ValueError, TypeError):
            return  # torn by a kill or a full disk; its segment is translated again
        refuse_newer_format(self._path, record.get("format_version", FORMAT_VERSION), FORMAT_VERSION)
        if "written" in record:
            self._written.append(record["written"])
        elif "key" in record:
            self._lines[record["key"]] = line

    def get(self, key: str) -> Translation | None:
        """An earlier run's."""
        return _translation(json.loads(self._lines[key])) if key in self._earlier else None

    def put(self, key: str, translation: Translation) -> None:
        if key not in self._lines or key in self._earlier:
            self._earlier.discard(key)
            self._lines[key] = _line({"key": key, **_record(translation)})
            self._append(self._lines[key])

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def check_output(self) -> None:
        """Fail early if the output was never this job's to write."""
        if not self._written and self._output.exists():
            raise InputError(f"{self._output} was not written by a job and is left alone; delete it to replace it")

    def commit(self, data: bytes, keys: Iterable[str]) -> str:
        """Write the output, keep only these translations, and say what became of it."""
        self._draft.unlink(missing_ok=True)  # a killed run's, which stays if nothing needs writing
        new, state = digest(data), "written"
        found = digest(self._output.read_bytes()) if self._output.exists() else None
        if found == new:
            state = "unchanged"
        elif found and found not in self._written:
            if self._written[-1:] != [new]:
                raise InputError(f"{self._output} was edited, so it is not brought up to date; delete it to replace it")
            state = "edited"
        else:
            # Noted first, so that a kill in between leaves no output that looks like someone else's.
            self._append(_line({"written": new}), sync=True)
            self._output.parent.mkdir(parents=True, exist_ok=True)
            self._replace(self._output, data)
        lines = [_line(self._heading), *(self._lines[key] for key in dict.fromkeys(keys)), _line({"written": new})]
        if (compact := b"\n".join(lines)) != self._stored:
            self._replace(self._path, compact)
        return state

    def _append(self, line: bytes, sync: bool = False) -> None:
        """A line begins with its line break, which parts it from a torn one."""
        with naming_a_full_disk(self._path), self._path.open("ab") as file:
            file.write((b"" if self._is_begun else _line(self._heading)) + b"\n" + line)
            self._is_begun, self._stored = True, b""
            if sync:
                file.flush()
                os.fsync(file.fileno())

    def _replace(self, path: Path, data: bytes) -> None:
        with replacing(path, self._draft) as file:
            file.write(data)


def _record(translation: Translation) -> dict[str, object]:
    links = [(link.source, link.target, link.kind) for link in translation.alignment]
    record = {"text": translation.text, "score": translation.score, "warnings": translation.warnings, "links": links}
    planned = {"plan": translation.plan, "alternatives": list(map(_record, translation.alternatives))}
    sure = {} if translation.confidence is None else {"confidence": translation.confidence}
    return {**record, **{name: value for name, value in planned.items() if value}, **sure, **draft_fields(translation)}


def _translation(record: dict[str, Any]) -> Translation:
    links = tuple(
        Link(source and tuple(source), target and tuple(target), kind) for source, target, kind in record["links"]
    )
    planned = record.get("plan", ""), tuple(map(_translation, record.get("alternatives", ())))
    return Translation(
        record["text"],
        record["score"],
        links,
        tuple(record["warnings"]),
        *planned,
        record.get("confidence"),
        record.get("draft", ""),
        record.get("draft_reason", ""),
    )


def _line(record: object) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode()
