"""Reads a glossary from a CSV or TSV file: source, target, and a mark for exact entries."""

import csv
import io
import logging
import os
from pathlib import Path

import regex

from phrasewright.errors import InputError
from phrasewright.languages import base_language
from phrasewright.text.glossary import Glossary

log = logging.getLogger("phrasewright")

Row = tuple[int, list[str]]  # line number, cells

_SEPARATORS = "\t;,"
_COLUMNS_ADVICE = "quote a term that holds the separator, or name the columns in a header such as source,target,note"
_LAST_HEADER_ROW = 8
_EXACT_MARKS = dict.fromkeys("exact yes y true x 1 ja wahr oui vrai".split(), True)
_EXACT_MARKS |= dict.fromkeys(["", *"no n false - 0 nein falsch non faux".split()], False)
_SOURCE_HEADER = regex.compile(r"(source|src|original)([ _-]?(term|text|language))?s?|terms?", regex.IGNORECASE)
_TARGET_HEADER = regex.compile(r"(target|tgt|trg|translation)([ _-]?(term|text|language))?s?", regex.IGNORECASE)
_LANGUAGE_CODE = regex.compile(r"[a-z]{2}([_-][a-z]{2,4})?", regex.IGNORECASE)
_LANGUAGE_NAMES = {"english": "en", "german": "de", "deutsch": "de", "french": "fr", "français": "fr", "romanian": "ro"}


def read_glossary(path: str | os.PathLike[str], *, source: str = "en", to: str | None = None) -> Glossary:
    """Source terms come first, unless a header says otherwise. `source` and `to` are checked against a header."""
    try:
        rows = _rows(Path(path).read_bytes().decode("utf-8-sig"))
        glossary = Glossary()
        for line, cells in _below_header(rows, base_language(source), to and base_language(to)):
            try:
                if len(cells) > 2 and [cell.lower() for cell in cells[2:]] != ["exact"]:
                    raise InputError(f"expected 2 columns, found {len(cells)}; {_COLUMNS_ADVICE}")
                glossary.add(*[*cells, ""][:2], exact=len(cells) == 3)
            except InputError as error:
                raise InputError(f"line {line}: {error}") from error
    except OSError as error:
        raise InputError(f"glossary {path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"glossary {path}: line {line}: not UTF-8; save it as CSV or TSV in UTF-8") from error
    except InputError as error:
        raise InputError(f"glossary {path}: {error}") from error
    if not glossary:
        log.warning("warning: glossary %s holds no terms", path)
    return glossary


def _rows(text: str) -> list[Row]:
    """Split with the separator that divides the most rows."""
    if "\0" in text:
        raise InputError("line 1: not UTF-8 text; save it as CSV or TSV in UTF-8")
    if declared := regex.match(r'"?sep=(.)"?[\r\n]', text):  # Excel's own way to name the separator
        return _split(text, declared[1])[1:]
    readings: dict[str, list[Row]] = {}
    failure = None
    for separator in [separator for separator in _SEPARATORS if separator in text] or [","]:
        try:
            readings[separator] = _split(text, separator)
        except InputError as error:
            failure = error
    fits = {separator: sum(len(cells) >= 2 for _, cells in rows) for separator, rows in readings.items()}
    best = [separator for separator in fits if fits[separator] == max(fits.values())]
    if failure and not any(fits.values()):
        raise failure
    if len(best) > 1 and best[0] != "\t":
        best = [separator for separator in best if len({len(cells) for _, cells in readings[separator]}) == 1] or best
    if len(best) > 1 and fits[best[0]] and best[0] != "\t":
        raise InputError("both semicolons and commas give two columns; quote the terms, or separate them with tabs")
    return readings[best[0]]


def _split(text: str, separator: str) -> list[Row]:
    # Tab-separated files are rarely quoted, so a stray quotation mark in one is text.
    quoted = separator != "\t" or bool(regex.search(r'(?m)(^|\t)"[^\t]*"(\t|\r?$)', text))
    reader = csv.reader(
        io.StringIO(regex.sub(r'(?m)(?<=[^"' + separator + r']") +(?=' + separator + r"|\r?$)", "", text), newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    rows: list[Row] = []
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip() for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (cells[0].startswith("#") and (len(cells) == 1 or cells[0][1:2] in ("", " "))):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quotation mark is out of place ({error})") from error
    return rows


def _below_header(rows: list[Row], source: str, target: str | None) -> list[Row]:
    """If there is a header, drop it and any title above it, and keep the columns that it names."""
    for index, (line, cells) in enumerate(rows[:_LAST_HEADER_ROW]):
        roles = [_role(cell, source, target) for cell in cells]
        if "source" in roles and "target" in roles:
            if roles.count("source") > 1 or roles.count("target") > 1:
                raise InputError(f"line {line}: several columns could be meant ({', '.join(cells)}); keep two")
            return [(n, named) for n, row in rows[index + 1 :] if any(named := _named_cells(n, row, roles))]
        if "source" in roles and set(roles) & set(_LANGUAGE_NAMES.values()):
            raise InputError(
                f"line {line}: the header names {' and '.join(cells)}, but the target language is {target}"
            )
        if len(cells) > 1 and index >= 1 and len(rows[index - 1][1]) > 1:
            break  # terms have begun
    if len(rows) > 1 and len(rows[0][1]) == 1:
        title = f"{rows[0][1][0]!r} has no target; if it is a title, put a header such as source,target below it"
        raise InputError(f"line {rows[0][0]}: {title}")
    return rows


def _named_cells(line: int, row: list[str], roles: list[str | None]) -> list[str]:
    if len(row) > len(roles):
        return row  # to be reported
    cells = dict(zip(roles, row, strict=False))
    if (mark := cells.get("exact", "").lower()) not in _EXACT_MARKS:
        raise InputError(f"line {line}: the column named exact takes yes or no, not {mark!r}")
    return [cells.get("source", ""), cells.get("target", ""), *["exact"] * _EXACT_MARKS[mark]]


def _role(cell: str, source: str, target: str | None) -> str | None:
    """What a header cell names: "source", "target", "exact" or another language."""
    if cell.lower() == "exact":
        return "exact"
    language = _LANGUAGE_NAMES.get(cell.lower()) or (base_language(cell) if _LANGUAGE_CODE.fullmatch(cell) else None)
    if _SOURCE_HEADER.fullmatch(cell) or language == source:
        return "source"
    if _TARGET_HEADER.fullmatch(cell) or (language and target in (None, language)):
        return "target"
    return language
