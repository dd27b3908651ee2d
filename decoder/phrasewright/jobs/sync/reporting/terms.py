"""Names the words that we chose for a project's commonest terms, so that a person can confirm them."""

from collections import Counter
from collections.abc import Sequence

from phrasewright.jobs.checks.findings import Finding
from phrasewright.jobs.sync.project.settings import CONFIG_NAME
from phrasewright.jobs.wording.unifying import Use

_MOST_NAMED = 6


def unconfirmed_terms(to: str, uses: Sequence[Use], glossary: str | None) -> Finding | None:
    counts = Counter((use.choice.term, use.entry) for use in uses if not use.choice.is_by_people)
    if not counts:
        return None
    named = ", ".join(f"{term} = {entry} ({count})" for (term, entry), count in counts.most_common(_MOST_NAMED))
    place = glossary or f"a CSV file, and name it as `glossary` in {CONFIG_NAME}"
    message = (
        f"nobody has confirmed these words for recurring terms: {named}. "
        f"To confirm or correct one, put it into {place}. The next sync then redoes our strings that lack it"
    )
    return Finding("", to, "note", message=f"{to}: {message}", severity="warning")
