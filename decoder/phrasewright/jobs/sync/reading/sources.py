"""Reads each source once, for all the languages that would read it alike."""

from collections import defaultdict
from pathlib import Path

from phrasewright.files.formats.document import Document, Purpose
from phrasewright.files.formats.registry import read_document

_MOST_READINGS = 8  # of one source, for languages whose plural forms differ


class Sources:
    def __init__(self) -> None:
        self._readings: dict[tuple[Path, str, bytes], list[Document]] = defaultdict(list)

    def read(self, data: bytes, format_name: str, purpose: Purpose) -> Document:
        readings = self._readings[purpose.path, format_name, data]
        for reading in readings:
            if reused := reading.reused_for(purpose):
                return reused
        document = read_document(data, format_name, purpose)
        if len(readings) < _MOST_READINGS and document.reused_for(purpose):
            readings.append(document)
        return document
