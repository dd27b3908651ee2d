"""A glossary's entries as they arrive in a request."""

import re

from phrasewright.errors import InputError
from phrasewright.files.encoding import MARK
from phrasewright.files.terms.csv_rows import Row, csv_rows
from phrasewright.files.terms.glossary_columns import Columns
from phrasewright.service.glossaries.store import MAX_ENTRIES, Languages
from phrasewright.service.statuses import TooLargeError
from phrasewright.text.terms.glossary import Glossary, on_one_line


def _table_rows(text: str, languages: Languages) -> list[Row]:
    return Columns(*languages).entries(csv_rows(text.removeprefix(MARK)))


def read_entries(text: str, kind: str, languages: Languages) -> dict[str, str]:
    """`tsv` has no quoting, no header and no comments: programs write it, and any term must come back as it was."""
    if text.count("\n") > 2 * MAX_ENTRIES:
        raise TooLargeError(f"a glossary holds up to {MAX_ENTRIES:,} entries")
    lines = enumerate(re.split(r"\r\n?|\n", text.removeprefix(MARK)), 1)
    rows = [(line, [cell.strip() for cell in row.rstrip().split("\t")]) for line, row in lines if row.strip()]
    entries, check = dict[str, str](), Glossary()
    for line, cells in rows if kind == "tsv" else _table_rows(text, languages):
        try:
            if len(cells) != 2:
                raise InputError(
                    f"expected a source and a target, separated by a {'tab' if kind == 'tsv' else 'comma'}"
                )
            source, target = (on_one_line("\n".join(cell.splitlines())) for cell in cells)
            check.add(source, target)
            if entries.setdefault(source, target) != target:
                raise InputError(f"the term {source[:80]!r} has another target already")
        except InputError as error:
            raise InputError(f"entries, line {line}: {error}") from error
    if not entries:
        raise InputError("entries: there are none")
    return entries
