"""What a run has to say about a project's strings."""

import logging
import re
from collections import Counter
from collections.abc import Callable
from typing import Literal, NamedTuple

from phrasewright.quality.profiles import WARNED, Profile

log = logging.getLogger("phrasewright")

Severity = Literal["error", "warning"]

ERRORS = {
    "missing": "The string has no translation.",
    "outdated": "A person translated it, and its source has changed since.",
    "stale": "We translated it, and its source or the glossary has changed since.",
    "unfit": "Its source has changed so that the translation would break or mislead.",
    "replaced": "It is outdated, and sync is to replace it.",
    "conflict": "It was edited, and its source changed too.",
    "broken": "Its variables, tags or plural forms do not fit its source, which may break the application.",
    "doubtful": "Its confidence is under --min-confidence, and nobody has approved it.",
    "duplicate": "Its key stands twice in the file.",
    "vanished": "Texts that people wrote are gone from the file.",
    "extra": "Its key has left the source.",
    "moved": "Its key or its file has moved, and the translation has yet to follow.",
    "adapted": "A variable, a tag or a link of its source has changed, and the translation has yet to follow.",
    "returned": "Its source is back, and its translation is still set aside.",
    "orphan": "The source of this file is gone.",
    "failed": "A file or a language could not be checked.",
}
WARNINGS = {
    **{kind.name: f"Its {kind.name} does not fit its source." for kind in WARNED[Profile.CHECK]},
    "term": "It lacks a term of the glossary.",
    "length": "It is longer than its limit.",
    "address": "It addresses the reader otherwise than the rest of the language does.",
    "skeleton": "The page lacks or adds a shortcode, a component, a block of code or an anchor.",
    "copied-text": "A property of a page looks like text, and is not translated.",
    "unlisted": "The language has files, and the application's list of languages lacks it.",
    "meaning": "It seems to translate another string, or an older source.",
    "inconsistent": "The same source is translated otherwise elsewhere.",
}
KINDS = ERRORS | WARNINGS
_CONTROL = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029]")


class Finding(NamedTuple):
    file: str
    language: str
    kind: str
    key: str = ""  # or a paragraph's first words
    message: str = ""
    line: int = 0
    source_place: tuple[str, int] | None = None  # of a string that the file lacks
    severity: Severity = "error"

    def __str__(self) -> str:
        """Always one line, whatever a file or its name holds."""
        subject = f"{self.kind} {self.key!r}" if self.key else self.kind
        line = ": ".join(filter(None, (self.file, subject, self.message)))
        return _CONTROL.sub(lambda found: repr(found[0])[1:-1], line)

    @property
    def explanation(self) -> str:
        return self.message or KINDS.get(self.kind, self.kind)


class Report:
    """`hear` gets each finding as it comes."""

    def __init__(self, hear: Callable[[Finding], object]) -> None:
        self._hear = hear
        self.counts: Counter[str] = Counter()

    def tell(self, finding: Finding) -> None:
        self.counts[finding.kind] += 1
        self._hear(finding)

    def insist(self, finding: Finding) -> None:
        """Tell of an error that stays one in any language."""
        self.tell(finding)

    def say(self, finding: Finding) -> None:
        """Tell of something that is not counted."""
        self._hear(finding)

    def fail(self, message: str, file: str = "", language: str = "") -> None:
        """The message names its own place, which need not be `file`."""
        is_in_file = bool(file) and message.startswith((f"{file}: ", f"{file}, "))
        message = message[len(file) + 2 :] if is_in_file else message
        line = re.match(r"line (\d+)", message)
        self.tell(Finding(file if is_in_file else "", language, "failed", "", message, int(line[1]) if line else 0))


def say(finding: Finding) -> None:
    """Failures go to the log."""
    if finding.kind in ("failed", "refused"):
        subject = ": ".join(filter(None, (finding.file, finding.key and repr(finding.key))))
        separator = ", " if finding.message.startswith("line ") else ": "
        log.error("error: %s", separator.join(filter(None, (subject, finding.message))))
    else:
        print(finding)
