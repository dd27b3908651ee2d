"""Finds which columns of a glossary's table hold the source, the target and the mark for exact entries."""

from dataclasses import dataclass

import regex

from phrasewright.errors import InputError
from phrasewright.files.terms.csv_rows import Row
from phrasewright.language.codes import base_language, closest_variant, language_named

_LAST_HEADER_ROW = 8
_SOURCE_HEADER = regex.compile(r"(source|src|original)([ _-]?(term|text|language))?s?|terms?", regex.IGNORECASE)
_TARGET_HEADER = regex.compile(r"(target|tgt|trg|translation)([ _-]?(term|text|language))?s?", regex.IGNORECASE)
_STATUS_HEADER = regex.compile(r"(?i)\b(?:status|usage)\b")
_CODE = regex.compile(r"[A-Za-z]{2}(?:[_-][A-Za-z]{2,4})?")
# A note such as "do not use as a verb" is no status.
_NOT_TO_BE_USED = regex.compile(
    r"(?i)^\W*(?:term\W+)?(?:deprecated|superseded|obsolete|forbidden|not[ _-]?recommended|rejected|do ?n[o'’]t use"
    r"|prohibited|banned|verboten)(?!\W+(?:as|for|in|with|when|if|unless|outside|to|on|it|this|the|als|für|im|bei)\b|\s+[\"“„'])"
)
_NOTE_HEADER = regex.compile(r"(?i)\b(?:notes?|comments?|examples?|remarks?|context|guidance|hints?)\b")
_DECORATION = regex.compile(r"(?i)\b(?:source|target|terms?|translation)\b|[\[\]:]")
_EXACT_MARKS = dict.fromkeys("exact yes y true x 1 ja wahr oui vrai".split(), True)
_EXACT_MARKS |= dict.fromkeys(["", *"no n false - 0 nein falsch non faux".split()], False)


@dataclass(frozen=True)
class Columns:
    source: str
    target: str | None
    must_name_target: bool = False  # there are several target languages

    def __str__(self) -> str:
        return f"{self.source} and {self.target or 'another language'}"

    def entries(self, rows: list[Row]) -> list[Row]:
        """If there is a header, drop it and any title above it, and keep the columns that it names."""
        rows = self._without_language_columns(rows)
        if header := self.find_header(rows):
            index, roles = header
            line, cells = rows[index]
            if roles.count("source") > 1 or roles.count("target") > 1:
                raise InputError(f"line {line}: several columns could be meant ({', '.join(cells)}); keep two")
            return [(n, named) for n, row in rows[index + 1 :] for named in _entries_of(n, row, roles) if any(named)]
        for line, cells in _possible_headers(rows):
            if "source" in (roles := self._roles(cells)) and "language" in roles:
                if self.must_name_target:
                    return []  # a language that was added later has no column yet
                raise InputError(
                    f"line {line}: the header names {' and '.join(cells)}, but the target language is {self.target}"
                )
        if rows and self.must_name_target:
            advice = "give each a column under a header such as en,de,fr, or put {lang} in the file's name"
            raise InputError(f"line {rows[0][0]}: there are several target languages; {advice}")
        if len(rows) > 1 and len(rows[0][1]) == 1:
            title = f"{rows[0][1][0]!r} has no target; if it is a title, put a header such as source,target below it"
            raise InputError(f"line {rows[0][0]}: {title}")
        # A table need not begin in a sheet's first column.
        margin = min((next(i for i, cell in enumerate(cells) if cell) for _, cells in rows), default=0)
        return [(line, cells[margin:] if len(cells) - margin >= 2 else cells) for line, cells in rows]

    def _without_language_columns(self, rows: list[Row]) -> list[Row]:
        """DeepL's exports have the two languages after each entry. They become a header."""
        named = [cells for _, cells in rows if len(cells) == 4 and all(map(_CODE.fullmatch, cells[2:]))]
        if not named or any(_language(cell) for cell in named[0][:2]) or not all(map(language_named, named[0][2:])):
            return rows
        pairs = list(dict.fromkeys(tuple(map(base_language, cells[2:])) for cells in named))
        fitting = [
            pair
            for pair in pairs
            if pair[0] == base_language(self.source) and pair[1] == base_language(self.target or pair[1])
        ]
        if len(fitting) != 1:
            raise InputError(
                f"line {rows[0][0]}: expected terms in {self}, but it has {', '.join(map(' to '.join, pairs))}"
            )
        kept = (row for row in rows if len(row[1]) == 2 or tuple(map(base_language, row[1][2:])) == fitting[0])
        return [
            (0, list(fitting[0])),
            *((line, cells[:2]) for line, cells in kept if not _SOURCE_HEADER.fullmatch(cells[0])),
        ]

    def find_header(self, rows: list[Row]) -> tuple[int, list[str]] | None:
        headers = enumerate(self._roles(cells) for _, cells in _possible_headers(rows))
        return next(((index, roles) for index, roles in headers if "source" in roles and "target" in roles), None)

    def _roles(self, cells: list[str]) -> list[str]:
        """Return the role of each cell: source, target, exact, forbidden, status, "language" for any other one, or
        nothing.
        """
        languages = [_language(cell) for cell in cells]
        named = list(filter(None, languages))
        source = closest_variant(self.source, named)
        others = [language for language in named if base_language(language) != base_language(self.source)]
        targets = [closest_variant(self.target, others)] if self.target else others

        def role(cell: str, language: str) -> str:
            if language:
                return "source" if language == source else "target" if language in targets else "language"
            if _SOURCE_HEADER.fullmatch(cell) and not source:
                return "source"
            if _TARGET_HEADER.fullmatch(cell) and not any(targets) and not self.must_name_target:
                return "target"
            return cell.lower() if cell.lower() in ("exact", "forbidden") else ""

        roles = list(map(role, cells, languages))
        for index, cell in enumerate(cells):
            if _STATUS_HEADER.search(cell) and not _NOTE_HEADER.search(cell):
                own = _language(_STATUS_HEADER.sub("", cell))
                # A status that names no side belongs to the term before it.
                follows_source = roles[index - 1] == "source" and "target" not in roles[:index]
                is_of_source = "source" in cell.lower() or (follows_source and "target" not in cell.lower())
                is_target = own in targets if own else not is_of_source
                roles[index] = "status" if is_target else ""
        return roles


def is_not_to_be_used(status: str) -> bool:
    return bool(_NOT_TO_BE_USED.search(status))


def _language(cell: str) -> str:
    """Return the language that a header names, as in "de-DE", "German (Germany)" or "Target (de)".

    Columns named ID and No are not Indonesian and Norwegian.
    """
    name = _DECORATION.sub("", cell).strip()
    return "" if cell in ("ID", "Id", "No") else language_named(name[1:-1] if name.startswith("(") else name)


def _possible_headers(rows: list[Row]) -> list[Row]:
    """Up to where terms have begun."""
    wide = [sum(map(bool, cells)) > 1 for _, cells in rows[:_LAST_HEADER_ROW]]
    return rows[: next((index + 1 for index in range(1, len(wide)) if wide[index] and wide[index - 1]), len(wide))]


def _entries_of(line: int, row: list[str], roles: list[str]) -> list[list[str]]:
    if len(row) > len(roles):
        return [row]  # to be reported
    cells = dict(zip(roles, row, strict=False))
    if (mark := cells.get("exact", "").lower()) not in _EXACT_MARKS:
        raise InputError(f"line {line}: the column named exact takes yes or no, not {mark!r}")
    source = cells.get("source", "")
    target = cells.get("target", "")
    # With a column for each language, a term may lack some of them.
    if "language" in roles and not (source and target):
        return []
    forbidden = cells.get("forbidden", "")
    if (
        is_not_to_be_used(cells.get("status", ""))
        or _EXACT_MARKS.get(forbidden.lower())
        or is_not_to_be_used(forbidden)
    ):
        return [[source, target, "forbidden"]]
    entries = [[source, target, *["exact"] * _EXACT_MARKS[mark]]]
    if forbidden.lower() in _EXACT_MARKS:
        return entries
    # The column holds the words to avoid.
    avoided = [[source, word.strip(), "forbidden"] for word in regex.split(r"[,;|/]", forbidden) if word.strip()]
    return entries + avoided if target else avoided
