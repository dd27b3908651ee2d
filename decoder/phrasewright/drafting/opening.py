"""Starts a drafter where one is asked for. Its HTTP client is slow to import."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from phrasewright.drafting.settings import DraftSettings

if TYPE_CHECKING:
    from phrasewright.drafting.drafter import Drafter


def open_drafter(settings: DraftSettings | None, identifiers: bool, patterns: Sequence[str]) -> "Drafter | None":
    if settings is None:
        return None
    from phrasewright.drafting.drafter import Drafter

    return Drafter(settings, identifiers, patterns)
