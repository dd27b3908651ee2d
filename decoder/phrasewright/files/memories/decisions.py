"""Decisions about single strings: what the review page saves, and what `apply` takes in."""

import re
from pathlib import Path

from pydantic import BaseModel, ValidationError

from phrasewright.errors import InputError, first_problem
from phrasewright.files.formats.document import Unit
from phrasewright.storage import refuse_newer_format
from phrasewright.text.read.rough import with_signs_escaped
from phrasewright_client.segments import Markup, Segment

FORMAT_VERSION = 2


class Decision(BaseModel, frozen=True):
    """It names one place, the source that it saw, and the text that it replaces."""

    file: str
    key: str
    context: str = ""
    plural_form: int | str | None = None
    source_language: str = "en"
    language: str
    markup: Markup = "text"
    source: str
    offered: str  # the translation that was shown
    target: str  # the reviewer's, which may be the same
    decided_at: float = 0  # seconds since 1970
    place: str = ""  # of a paragraph, which has no key
    replaces: str | None = None  # what the file had, where that is known; it is empty if there was no text
    equal_sources: int = 0  # how many strings of the file had this source, where that is known

    @property
    def is_correction(self) -> bool:
        return self.target != self.offered

    def text_in(self, markup: Markup) -> str:
        """Reviewers type text. In markup, only what reads as a tag or an entity is one."""
        if markup == "text" or not self.is_correction:
            return self.target
        return with_signs_escaped(self.target, self.source)

    def unit(self) -> Unit:
        segment = Segment(self.source, self.markup)
        return Unit(segment, 0, self.key, self.context, self.plural_form, existing=self.text_in(self.markup))


class _File(BaseModel):
    phrasewright_review: int
    decisions: list[Decision]


def holds_decisions(path: Path) -> bool:
    """Tell a review file by its content, since a browser renames a second download."""
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.search(rb'"phrasewright_review"\s*:\s*\d', file.read(200)))


def read_decisions(path: Path) -> list[Decision]:
    try:
        read = _File.model_validate_json(path.read_text("utf-8-sig"))
    except ValidationError as error:
        raise InputError(f"{path} is not a file that the review page saved: {first_problem(error)}") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
    refuse_newer_format(path, read.phrasewright_review, FORMAT_VERSION)
    saved_at = path.stat().st_mtime
    decisions = (each for each in read.decisions if each.target.strip())
    return [each.model_copy(update={"decided_at": each.decided_at or saved_at}) for each in decisions]
