"""What a run has to say about a project's strings."""

import logging
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

log = logging.getLogger("phrasewright")


class Finding(NamedTuple):
    file: str
    language: str
    kind: str
    key: str = ""  # or a paragraph's first words
    message: str = ""
    line: int = 0

    def __str__(self) -> str:
        subject = f"{self.kind} {self.key!r}" if self.key else self.kind
        return ": ".join(filter(None, (self.file, subject, self.message)))


class Report:
    """`say` gets a line for each finding. Failures go to the log."""

    def __init__(self, say: Callable[[str], object]) -> None:
        self._say = say
        self.counts: Counter[str] = Counter()

    def tell(self, finding: Finding) -> None:
        self.counts[finding.kind] += 1
        if finding.kind == "failed":
            parts = finding.file, finding.key and repr(finding.key), finding.message
            log.error("error: %s", ": ".join(filter(None, parts)))
        else:
            self._say(str(finding))

    def fail(self, message: str) -> None:
        self.tell(Finding("", "", "failed", message=message))
