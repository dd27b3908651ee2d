"""Parallel text: line-parallel files, TMX or localization files, plain or gzipped.

It is read as a stream, as often as needed.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Unit
from phrasewright.files.memories.memory import without_markup
from phrasewright.files.memories.tmx import read_tmx
from phrasewright.files.memories.translated import (
    format_with_translations,
    is_bilingual,
    opened,
    translations_in,
    unzipped,
)
from phrasewright.files.streams.lines import read_lines
from phrasewright.language.codes import base_language

T = TypeVar("T")
Pair = tuple[str, str]


@dataclass(frozen=True)
class Corpus:
    parts: tuple[tuple[Path, ...], ...]  # each a bilingual file, or a source file and a target file
    source: str
    target: str

    @classmethod
    def find(cls, names: Sequence[str], source: str, target: str) -> "Corpus":
        """A name is a bilingual file, a folder, a prefix (`train` for train.en and train.de) or one file of a pair."""
        parts: list[tuple[Path, ...]] = []
        loose: list[Path] = []
        for path in map(Path, names):
            if is_bilingual(path):
                parts.append((path,))
            elif path.is_file():
                loose.append(path)
                if len(loose) == 2:
                    is_swapped = list(map(_suffix, loose)) == [base_language(target), base_language(source)]
                    parts.append(tuple(loose[::-1] if is_swapped and _suffix(loose[0]) != _suffix(path) else loose))
                    loose = []
            else:
                parts += _search(path, base_language(source), base_language(target))
        if loose:
            raise InputError(
                f"{loose[0]} has no partner: give the source file and then the target file, or a TMX, PO or XLIFF file"
            )
        for part in parts:
            counts = [sum(1 for _ in text_lines(path)) for path in part if _are_lines(part)]
            if len(set(counts)) > 1:
                raise InputError(f"{part[0]} has {counts[0]} lines, but {part[1]} has {counts[1]}")
        return cls(tuple(parts), source, target)

    def __iter__(self) -> Iterator[Pair]:
        for part in self.parts:
            yield from self._read(part)

    def sample(self, count: int, longest: int) -> list[Pair]:
        """Pairs of up to `longest` characters a side, in equal shares from each part, so that small ones count."""
        sampler, share = random.Random(0), -(-count // len(self.parts))
        pairs: list[Pair] = []
        for part in self.parts:
            usable = (pair for pair in self._read(part) if all(0 < len(side) <= longest for side in pair))
            pairs += reservoir(usable, share, sampler)
        sampler.shuffle(pairs)
        return pairs

    def _read(self, part: tuple[Path, ...]) -> Iterator[Pair]:
        if _suffix(part[0]) != "tmx" and not _are_lines(part):
            found = [each.unit for each in translations_in(part, self.source, self.target) if not each.unit.is_guess]
            if not found:
                raise InputError(f"{part[-1]} has no translations from {self.source} to {self.target}")
            yield from (_tidy(plain_pair(unit)) for unit in found if unit.is_reviewed)
            return
        if len(part) == 2:
            yield from map(_tidy, zip(text_lines(part[0]), text_lines(part[1]), strict=True))
            return
        with opened(part[0]) as file:
            yield from map(_tidy, read_tmx(file, self.source, self.target))


def reservoir(items: Iterable[T], count: int, sampler: random.Random) -> list[T]:
    kept: list[T] = []
    for seen, item in enumerate(items):
        if seen < count:
            kept.append(item)
        elif (place := sampler.randrange(seen + 1)) < count:
            kept[place] = item
    return kept


def text_lines(path: Path) -> Iterator[str]:
    with opened(path) as file:
        for line in read_lines(file):
            try:
                yield line.text()
            except InputError as error:
                raise InputError(f"line {line.number}: {error}") from error


def split_words(line: str) -> list[str]:
    """As aligners do: at spaces and tabs, and not at no-break spaces."""
    return [word for word in line.replace("\t", " ").split(" ") if word]


def _are_lines(part: tuple[Path, ...]) -> bool:
    return len(part) == 2 and not format_with_translations(part[0])


def plain_pair(unit: Unit) -> Pair:
    source, target = unit.segment.text, unit.existing or ""
    return (source, target) if unit.segment.markup == "text" else (without_markup(source), without_markup(target))


def _tidy(pair: Pair) -> Pair:
    source, target = (" ".join(split_words(side.replace("\n", " "))) if side.strip() else "" for side in pair)
    return source, target


def _suffix(path: Path) -> str:
    """Return the last extension before any `.gz`, without a region."""
    return base_language(path.name.lower().removesuffix(".gz").rpartition(".")[2])


def _stem(path: Path) -> str:
    return unzipped(path).stem


def _search(path: Path, source: str, target: str) -> list[tuple[Path, ...]]:
    folder = path if path.is_dir() else path.parent
    files = sorted(file for file in folder.glob("*") if file.is_file() and (path.is_dir() or _stem(file) == path.name))
    by_name = {(_stem(file), _suffix(file)): file for file in files}
    parts: list[tuple[Path, ...]] = []
    for (stem, suffix), file in by_name.items():
        if is_bilingual(file) and (suffix == "tmx" or next(translations_in([file], source, target), None)):
            parts.append((file,))
        elif suffix in (source, target) and not by_name.keys() >= {(stem, source), (stem, target)}:
            raise InputError(f"{file} has no partner that ends in .{target if suffix == source else source}")
        elif suffix == source:
            parts.append((file, by_name[stem, target]))
    if not parts:
        raise InputError(f"{path}: no such file, and no corpus named like NAME.{source} and NAME.{target} or NAME.tmx")
    return parts
