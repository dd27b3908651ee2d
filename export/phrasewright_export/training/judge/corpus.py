"""People's translations in a folder of projects, in every language that those have."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Purpose, Unit
from phrasewright.files.formats.registry import format_of, read_document
from phrasewright.language.codes import base_language
from phrasewright.language.locale_names import SLOT, code_of, language_slots
from phrasewright_client.segments import Segment
from phrasewright_export.training.judge.chromium import pak_strings

_ENGLISH_NAMES = ("en", "en-US", "en_US", "base")
_CONTENT_HASH = re.compile(r"-[0-9a-f]{32}(?=\.)")  # in the names of Home Assistant's files
_LONGEST_SOURCE = 400


class Catalogue(NamedTuple):
    """One project in one language. Each unit has its translation as `existing`, and they are in their files' order."""

    project: str
    language: str
    units: list[Unit]


def catalogues(folder: Path) -> Iterator[Catalogue]:
    """Each folder in `folder` is a project's checkout, or its unpacked package."""
    for project in sorted(path for path in folder.iterdir() if path.is_dir()):
        paths = (path for path in sorted(project.rglob("*")) if path.is_file() and ".git" not in path.parts)
        files = {_CONTENT_HASH.sub("", path.relative_to(project).as_posix()): path for path in paths}
        by_language = defaultdict(list)
        for name, path in files.items():
            for pattern, spelled in language_slots(name)[-1:]:
                by_language[code_of(spelled)].append((path, _english_file(pattern, files)))
        for language, pairs in sorted(by_language.items()):
            if base_language(language) == "en":
                continue
            units = (unit for path, english in pairs for unit in _translated(path, english, language))
            if distinct := {unit.segment.text: unit for unit in units if _is_usable(unit)}:
                yield Catalogue(project.name, language, list(distinct.values()))


def _english_file(pattern: str, files: dict[str, Path]) -> Path | None:
    names = [pattern.replace(SLOT, name) for name in _ENGLISH_NAMES]
    names.append(re.sub(f"[._-]{SLOT}", "", pattern))
    return next((files[name] for name in names if name in files), None)


def _translated(path: Path, english: Path | None, language: str) -> Iterator[Unit]:
    units = _units(path, language)
    sources = _units(english, "en") if english else {}
    for key, unit in units.items():
        if unit.existing is not None:
            # In Symfony's XLIFF, the source is only a key.
            source = sources[key].existing if path.suffix == ".xlf" and key in sources else unit.segment.text
            text = unit.existing if unit.is_reviewed else ""
        elif key in sources:
            source = sources[key].segment.text
            text = unit.segment.text
        else:
            continue
        syntax = sources.get(key, unit).syntax
        if unit.plural_form is None:
            yield Unit(Segment(source or "", unit.segment.markup), unit.line, key, syntax=syntax, existing=text)


@lru_cache(maxsize=256)
def _units(path: Path, language: str) -> dict[str, Unit]:
    data = path.read_bytes()
    if path.suffix == ".pak":
        return {key: Unit(Segment(text), 0, key, syntax="webext") for key, text in pak_strings(data).items()}
    reader = format_of(path, data)
    if reader is None:
        return {}
    try:
        document = read_document(data, reader.name, Purpose(language, path=path, is_translation=True))
    except InputError:
        return {}
    return {unit.key: unit for unit in document.units if unit.key}


def _is_usable(unit: Unit) -> bool:
    source = unit.segment.text.strip()
    text = (unit.existing or "").strip()
    return bool(text) and text != source and 0 < len(source) <= _LONGEST_SOURCE
