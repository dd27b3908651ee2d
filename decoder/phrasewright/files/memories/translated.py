"""Reads files that hold translations: TMX, a bilingual format, or a source file and its translation."""

import gzip
import logging
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Document, Purpose, Unit
from phrasewright.files.formats.registry import HEAD_BYTES, MAX_FILE_BYTES, format_of, read_document
from phrasewright.files.memories.decisions import holds_decisions, read_decisions
from phrasewright.files.memories.memory import Memory
from phrasewright.files.memories.tmx import content_of, read_tmx_units
from phrasewright.language.attested import is_written_in
from phrasewright.language.codes import base_language, languages_in_name, variant_distance
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Segment

log = logging.getLogger("phrasewright")

_NEWEST = 10**14  # after any date in a TMX file
_LINES = ("text", "jsonl")


class Translated(NamedTuple):
    unit: Unit  # with `existing`
    language: str  # as closely as the file says
    date: int = 0


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Plain or gzipped. An error names the file."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(BinaryIO, file)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def format_with_translations(path: Path) -> type[Document] | None:
    if not format_of(unzipped(path)) or not path.is_file():
        return None
    with opened(path) as file:
        found = format_of(unzipped(path), file.read(HEAD_BYTES))
    return None if found and found.name in _LINES else found


def is_bilingual(path: Path) -> bool:
    if holds_decisions(path):
        return True
    found = format_with_translations(path)
    return found.is_bilingual if found else path.is_file() and unzipped(path).suffix.lower() == ".tmx"


def _document(path: Path, purpose: Purpose) -> Document:
    kind = format_with_translations(path)
    with opened(path) as file:
        if not kind:
            raise InputError("expected a TMX file, a localization file or a folder")
        return read_document(file.read(MAX_FILE_BYTES + 1), kind.name, replace(purpose, path=unzipped(path)))


def _named_languages(path: Path) -> set[str]:
    """By the file's name, or else by the nearest folder's."""
    names = [unzipped(path).stem, *reversed(path.parent.parts[-2:])]
    return next(filter(None, map(languages_in_name, names)), set())


def translations_in(files: Sequence[Path], source: str, to: str, must_be_named: bool = False) -> Iterator[Translated]:
    """Return the translations of one bilingual file, or of a source and its translation.

    Another language's give none.
    """
    if holds_decisions(files[0]):
        decisions = (each for each in read_decisions(files[0]) if base_language(each.language) == base_language(to))
        yield from (Translated(each.unit(), split_formality(each.language)[0], _NEWEST) for each in decisions)
        return
    if unzipped(files[0]).suffix.lower() == ".tmx":
        with opened(files[0]) as file:
            for each in read_tmx_units(file, source, to):
                if each.source is not None and each.target is not None and (existing := content_of(each.target)):
                    yield Translated(
                        Unit(Segment(content_of(each.source), "xml"), 0, existing=existing), each.language, each.date
                    )
        return
    if _named_languages(files[0]) == {base_language(to)} != _named_languages(files[-1]):
        files = files[::-1]
    target = _document(files[-1], Purpose(to, source, is_translation=True))
    original = target if len(files) == 1 else _document(files[0], Purpose(to, source))
    if set(map(base_language, original.source_languages)) - {base_language(source)}:
        return
    units = [unit for unit in (target.units if original is target else paired(original, target)) if unit.existing]
    declared = target.target_languages if target.is_bilingual else target.source_languages
    if target.holds_all_languages or (language := _language_of(files[-1], declared, units, to, must_be_named)):
        yield from (Translated(unit, to if target.holds_all_languages else language) for unit in units)


def _language_of(path: Path, declared: set[str], units: Sequence[Unit], to: str, must_be_named: bool) -> str:
    """Nothing if it is not the target. A name such as `my-app` is weaker evidence than the text."""
    if declared:
        return min(declared) if set(map(base_language, declared)) == {base_language(to)} else ""
    named = _named_languages(path)
    if named == {base_language(to)}:
        variant = re.search(rf"(?:^|[/._-])({base_language(to)}[_-](?:[A-Z][a-z]{{3}}|[A-Z]{{2}}))\b", path.as_posix())
        return variant[1] if variant else base_language(to)
    is_other = must_be_named or (named and languages_in_name(unzipped(path).stem))
    evident = (
        None if is_other else is_written_in(" ".join(unit.existing or "" for unit in units[:300]), base_language(to))
    )
    return base_language(to) if not is_other and (evident or (evident is None and not named)) else ""


def paired(source: Document, target: Document) -> list[Unit]:
    """Pair the strings by key, or by position in a format that has no keys."""
    if source.root:
        texts = {unit.key: unit.segment.text for unit in target.units}
        for unit in source.units:
            unit.existing = texts.get(unit.key)
        return source.units
    if len(source.units) != len(target.units):
        counts = f"{len(source.units)} stretches of text, but its translation has {len(target.units)}"
        raise InputError(f"{source.purpose.path} has {counts}, so they cannot be paired")
    return [
        replace(ours, existing=theirs.segment.text) for ours, theirs in zip(source.units, target.units, strict=True)
    ]


def read_memories(paths: Sequence[Path], source: str, targets: Sequence[str]) -> dict[str, Memory]:
    """Return a memory for each target language. A folder gives its bilingual files; other files come in pairs."""
    memories, remaining = {to: Memory() for to in targets}, iter(paths)
    for path in remaining:
        try:
            found, usable = 0, 0
            for files in _groups(path, remaining):
                for name, memory in memories.items():
                    to = split_formality(name)[0]
                    for unit, language, date in translations_in(files, source, to, len(targets) > 1):
                        found += 1
                        if (distance := variant_distance(to, language)) is not None:
                            memory.add(unit, distance, date)
                            usable += 1
        except InputError as error:
            raise InputError(f"memory {error}") from error
        if not found:
            raise InputError(f"memory {path} has no translations from {source} to {' or '.join(targets)}")
        if not usable:
            log.warning("warning: memory %s is for another region or script than %s", path, " or ".join(targets))
    return memories


def _groups(path: Path, remaining: Iterator[Path]) -> list[list[Path]]:
    if path.is_dir():
        return [[each] for each in sorted(path.rglob("*")) if is_bilingual(each)]
    if not (kind := format_with_translations(path)) or is_bilingual(path):
        return [[path]]
    partner = next(remaining, None)
    if not partner or (partner.exists() and format_with_translations(partner) is not kind):
        example = f"--memory en{path.suffix} --memory de{path.suffix}"
        raise InputError(f"{path}: it needs its translation right after it, as in {example}")
    return [[path, partner]]
