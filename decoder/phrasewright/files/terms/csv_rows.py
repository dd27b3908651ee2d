"""The rows of a text table, whichever of the usual separators it has."""

import csv
import io

import regex

from phrasewright.errors import InputError

Row = tuple[int, list[str]]  # line number, cells

_SEPARATORS = "\t;,"


def csv_rows(text: str) -> list[Row]:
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
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: a quotation mark is out of place ({error})") from error
    return tidy(rows)


def tidy(rows: list[Row]) -> list[Row]:
    """Without spaces around cells, empty cells at the end, empty rows and comments."""
    kept = []
    for line, raw in rows:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (cells[0].startswith("#") and (len(cells) == 1 or cells[0][1:2] in ("", " "))):
            kept.append((line, cells))
    return kept
