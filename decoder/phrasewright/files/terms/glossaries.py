"""Reads a glossary from a CSV, TSV, xlsx or TBX file."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.encoding import MARK, decode
from phrasewright.files.terms.csv_rows import Row, csv_rows, tidy
from phrasewright.files.terms.glossary_columns import Columns
from phrasewright.files.terms.termbases import tbx_rows, workbook_rows
from phrasewright.language.codes import ANY_LANGUAGE
from phrasewright.text.terms.glossary import Glossary

log = logging.getLogger("phrasewright")

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".tbx")
_NO_LANGUAGE = "zxx"
_FAILED_FORMULA = re.compile(r"#(?:N/[ABD]|NV|DIV/0!|[¡¿]?[^\W\da-z]{3,12}[!?])|Err:5\d\d")  # in any language
_COLUMNS_ADVICE = "quote a term that holds the separator, or name the columns in a header such as source,target,note"


def read_glossary(path: str | os.PathLike[str], *, source: str = "en", to: str | None = None) -> Glossary:
    """Source terms come first, unless a header says otherwise. `source` and `to` choose among a file's languages."""
    return read_columns(Path(path), Columns(source, to))


def read_columns(path: Path, columns: Columns, warns: bool = True) -> Glossary:
    glossary = Glossary()
    try:
        for place, rows in _parts(path, columns).items():
            for line, cells in rows:
                try:
                    mark = [cell.lower() for cell in cells[2:]]
                    if mark not in ([], ["exact"], ["forbidden"]):
                        raise InputError(f"expected 2 columns, found {len(cells)}; {_COLUMNS_ADVICE}")
                    if failed := next(filter(_FAILED_FORMULA.fullmatch, cells[:2]), None):
                        raise InputError(
                            f"{failed} is a spreadsheet's error, and no term; fill the cell, or delete the row"
                        )
                    glossary.add(*[*cells, ""][:2], exact="exact" in mark, forbidden="forbidden" in mark)
                except InputError as error:
                    raise InputError(f"{place}line {line}: {error}") from error
    except OSError as error:
        raise InputError(f"glossary {path}: {error.strerror}") from error
    except InputError as error:
        raise InputError(f"glossary {path}: {error}") from error
    if warns and not glossary:
        log.warning("warning: glossary %s holds no terms for %s", path, columns)
    return glossary


def _parts(path: Path, columns: Columns) -> dict[str, list[Row]]:
    """Rows of source, target and perhaps a mark, by the words that place them in a message."""
    data, suffix = path.read_bytes(), path.suffix.lower()
    if suffix in (".tbx", ".xml"):
        return {"": tbx_rows(data, columns.source, columns.target, columns.must_name_target)}
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(f"{suffix} files are not read; save it as xlsx or CSV")
    if suffix not in (".xlsx", ".xlsm"):
        return {"": columns.entries(csv_rows(decode(data)[0].removeprefix(MARK)))}
    sheets = {title: rows for title, raw in workbook_rows(data) if (rows := tidy(raw))}
    # Beside sheets with a header, the others are taken to be notes.
    headed = {title: rows for title, rows in sheets.items() if len(sheets) > 1 and columns.find_header(rows)}
    if len(sheets) > 1 and not headed:
        raise InputError(f"none of the sheets {', '.join(sheets)} has a header that names {columns}; keep one sheet")
    parts = {}
    for title, rows in (headed or sheets).items():
        try:
            parts[f"sheet {title}, "] = columns.entries(rows)
        except InputError as error:
            raise InputError(f"sheet {title}, {error}") from error
    return parts


def glossary_files(path: Path) -> list[Path]:
    """Return the path itself, or a folder's glossaries. Hidden files and a spreadsheet's lock files are none."""
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in _SUFFIXES and not file.name.startswith((".", "~$"))
    ]
    if not files:
        raise InputError(f"{path} holds no glossary: no file ends in {', '.join(_SUFFIXES)}")
    return files


def read_by_target(path: Path, source: str, targets: Sequence[str]) -> dict[str, Glossary]:
    """For a server, which is not told a file's languages. Only one that names none serves every target."""
    with suppress(InputError):
        if len(glossary := read_columns(path, Columns(source, _NO_LANGUAGE), warns=False)):
            return {ANY_LANGUAGE: glossary}
    found = {}
    for target in dict.fromkeys(targets):
        with suppress(InputError):
            found[target] = read_columns(path, Columns(source, target), warns=False)
    if not any(found.values()) or ANY_LANGUAGE in targets:
        # This says what is wrong with a broken file.
        found[ANY_LANGUAGE if ANY_LANGUAGE in targets else _NO_LANGUAGE] = read_columns(path, Columns(source, None))
    return {target: glossary for target, glossary in found.items() if glossary} or {ANY_LANGUAGE: Glossary()}


def glossary_for(path: str, source: str, to: str, is_one_of_several: bool, warns: bool = True) -> Glossary:
    """`{lang}` in the path stands for the target language."""
    columns = Columns(source, to, is_one_of_several and "{lang}" not in path)
    return read_columns(Path(path.replace("{lang}", to)), columns, warns)
