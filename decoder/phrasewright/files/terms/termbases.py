"""Glossaries that are not text tables: Excel workbooks and TBX."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from phrasewright.errors import InputError
from phrasewright.files.formats.xml_file import XmlFile, local_name
from phrasewright.files.terms.csv_rows import Row
from phrasewright.files.terms.glossary_columns import is_not_to_be_used
from phrasewright.language.codes import base_language, closest_variant

_MAX_UNPACKED_BYTES = 300_000_000
_MAX_COLUMNS = 200
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def workbook_rows(data: bytes) -> Iterator[tuple[str, list[Row]]]:
    """Each visible sheet's name and rows."""
    import openpyxl  # slow to import, and rarely needed

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > _MAX_UNPACKED_BYTES:
            raise InputError(f"the workbook is too large; the limit is {_MAX_UNPACKED_BYTES:,} bytes unpacked")
        with warnings.catch_warnings(action="ignore"):
            workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()
            read = [(sheet.title, list(enumerate(sheet.iter_rows(values_only=True), 1))) for sheet in sheets]
    except InputError:
        raise
    except Exception as error:  # openpyxl's errors share no narrower base
        raise InputError(f"not an xlsx workbook that can be read: {str(error).splitlines()[0]}") from error
    for title, rows in read:
        texts = [(n, ["" if cell is None else str(cell) for cell in cells[:_MAX_COLUMNS]]) for n, cells in rows]
        yield title, texts


def tbx_rows(data: bytes, source: str, to: str | None, may_lack_it: bool = False) -> list[Row]:
    """Return each source term with each target term of its concept. A preferred target goes before an admitted one."""
    file = XmlFile(data)
    entries = [each for each in file.root.iter() if local_name(each) in ("termEntry", "conceptEntry")]
    languages = sorted({section.get(_XML_LANG, "") for entry in entries for section in entry} - {""})
    own = closest_variant(source, languages)
    others = [language for language in languages if base_language(language) != base_language(source)]
    target = closest_variant(to, languages) if to else others[0] if len(set(map(base_language, others))) == 1 else None
    if own and not target and may_lack_it:
        return []
    if not own or not target:
        wanted = f"{source} and {to or 'one other language'}"
        raise InputError(f"expected TBX terms in {wanted}; the languages in it are: {', '.join(languages) or 'none'}")
    rows, line, position = [], 1, 0
    for entry in entries:
        line, position = line + file.text.count("\n", position, file.places[entry].start), file.places[entry].start
        targets = dict(_terms(entry, to or target))
        forbidden = [term for term, status in targets.items() if is_not_to_be_used(status)]
        allowed = [term for term in targets if term not in forbidden]
        allowed = [term for term in allowed if "preferred" in targets[term].lower()] or allowed
        for term, _ in _terms(entry, source):
            rows += [(line, [term, each]) for each in allowed] + [
                (line, [term, each, "forbidden"]) for each in forbidden
            ]
    return rows


def _terms(entry: Element, language: str) -> Iterator[tuple[str, str]]:
    """With their status, in the closest variant of the language that this entry has."""
    variant = closest_variant(language, [section.get(_XML_LANG, "") for section in entry])
    for group in (group for section in entry if variant and section.get(_XML_LANG) == variant for group in section):
        term = group.find(".//{*}term")
        if term is not None and (text := " ".join("".join(term.itertext()).split())):
            notes = (each for each in group.iter() if re.search("status|normative", each.get("type", each.tag), re.I))
            yield text, " ".join(note.text or "" for note in notes)
