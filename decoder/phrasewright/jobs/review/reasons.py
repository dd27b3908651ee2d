"""Why a machine's text may be wrong, in plain words. Each reason points at its words."""

from collections.abc import Collection
from typing import NamedTuple

from phrasewright.files.checking import analysis_of
from phrasewright.files.formats.document import Unit
from phrasewright.quality.finding import Context
from phrasewright.quality.profiles import Profile, warnings
from phrasewright.quality.wording import message_of
from phrasewright.text.edits import Span
from phrasewright_client.segments import Translation


class Reason(NamedTuple):
    kind: str
    message: str
    source: Span | None = None
    target: Span | None = None


MAY_CHANGE_THE_MEANING = Reason("warning", "an alternative follows another plan, and may change the meaning")


def reasons(
    unit: Unit,
    translation: Translation,
    languages: tuple[str, str],
    checks_words: bool = True,
    known_words: Collection[str] = (),
) -> list[Reason]:
    """Checking words loads the target's word list. `known_words` are in lower case, and people have written them."""
    context = Context(*languages, alignment=translation.alignment, checks_words=checks_words, known_words=known_words)
    found = warnings(Profile.OWN, analysis_of(unit), analysis_of(unit, translation.text), context)
    return [Reason(each.kind.name, message_of(each), each.evidence.source, each.evidence.target) for each in found]
