"""A source file and one of its translations, read so that their strings can be compared by key."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from phrasewright.errors import InputError, placed
from phrasewright.files.formats.document import Document, Entry, Purpose, Unit
from phrasewright.files.formats.groups import inseparable_keys
from phrasewright.files.formats.plural_forms import without_form
from phrasewright.files.formats.registry import FORMATS, read_document, read_file
from phrasewright.files.formats.repeats import Occurrence, repeats_in
from phrasewright.files.formats.resource import VERBATIM
from phrasewright.jobs.sync.project.boundary import inside
from phrasewright.jobs.sync.project.settings import Config, matches
from phrasewright.jobs.sync.project.targets import Pairing
from phrasewright.jobs.sync.reading.duplicates import Duplicate, with_each_key_once
from phrasewright.jobs.sync.reading.lineage import trace
from phrasewright.jobs.sync.reading.paragraphs import Paragraph, paragraphs_of
from phrasewright.jobs.sync.reading.sources import Sources
from phrasewright.jobs.sync.record.digests import file_digest
from phrasewright.jobs.sync.record.records import WHOLE_FILE, FileRecords, Outline, Record
from phrasewright.jobs.work import check_source_language
from phrasewright.language.codes import base_language
from phrasewright_client.request import split_formality

_NULLS = {VERBATIM + spelled for spelled in ("null", "~", "Null", "NULL")}


def is_blank(text: str) -> bool:
    return not text.strip() or text in _NULLS


class FilePair:
    """Call `open`, and then `take_records`, before use."""

    def __init__(self, root: Path, config: Config, pairing: Pairing, sources: Sources) -> None:
        self._sources = sources
        self.pairing = pairing
        self.name = pairing.name
        self.path = inside(root, pairing.target)
        self.is_in_place = pairing.source == pairing.target and not pairing.catalogues
        self.on_disk = read_file(self.path) if self.path.exists() else None
        self.purpose = Purpose(
            split_formality(pairing.to)[0],
            config.source,
            path=pairing.source,
            folder=None if pairing.folder is None else root / pairing.folder,
            style=self.on_disk or b"",
            with_constants=True,
            own_name=pairing.own_name,
            text_names=tuple(config.text_names),
        )
        self._limits = config.max_length
        self._source_data = self._source_in(root)
        self._read_source()
        self.read_from: bytes | None = None
        self.target: Document | None = None
        self.texts: dict[str, Unit] = {}  # the target's, each with its text as `existing`
        self.found_texts: list[Unit] = []  # all that the file had, whatever their keys
        self.duplicates: list[Duplicate] = []
        self.target_paragraphs: list[Paragraph] = []
        self.paragraph_keys: list[str] = []
        self.stored = FileRecords()  # as the lock has them
        self.records = FileRecords()  # under the keys that paragraphs have now
        self.outline: Outline | None = None

    def _source_in(self, root: Path) -> bytes | None:
        if self.is_in_place:
            return self.on_disk
        if not self.pairing.catalogues:
            return read_file(inside(root, self.pairing.source))
        with placed(self.name if self.on_disk else self.pairing.pattern):
            catalogues = [read_file(inside(root, path)) for path in self.pairing.catalogues]
            return FORMATS[self.pairing.format].source_from(self.on_disk, catalogues)

    def _read_source(self) -> None:
        with placed(self.pairing.source):
            read = read_document if self.is_in_place else self._sources.read
            self.source = read(self._source_data or b"", self.pairing.format, self.purpose)
            check_source_language(self.source)
        self.has_keys = self.source.has_keys
        self.has_paragraphs = not self.has_keys and self.source.has_portable_texts
        self.paragraphs = paragraphs_of(self.source) if self.has_paragraphs else []
        self.units = list(self.source.units)
        for paragraph in self.paragraphs:
            self.units[paragraph.index] = paragraph.unit
        if syntax := self.pairing.rule.syntax:
            self.units = [replace(unit, syntax=syntax) for unit in self.units]
        for unit in self.units if self._limits and self.has_keys else ():
            limits = [limit for pattern, limit in self._limits.items() if matches(unit.key, [pattern])]
            unit.max_length = min(filter(None, [unit.max_length, *limits]), default=0)
        # Of equal keys, the last counts.
        self.indexes = {unit.key: index for index, unit in enumerate(self.units) if unit.key or self.has_keys}
        if self.has_paragraphs:
            self.indexes = {paragraph.unit.key: paragraph.index for paragraph in self.paragraphs}
        self.strings = {key: self.units[index] for key, index in self.indexes.items()}

    def open(self, data: bytes | None, records: FileRecords) -> None:
        """`data` is the translation, which may still lie where it did before its source moved."""
        self.read_from = data
        if self.is_in_place:
            self.target = self.source
        elif data and data.strip():
            with placed(self.name):
                self.target = self._read_target(data)
        if self.target and self.has_keys:
            self.found_texts = self.target.translated_units()
            excused = {unit.key for group in self.source_repeats for each in group for unit in each.units}
            self.target, self.duplicates = with_each_key_once(self.target, records, excused, self.read_translation)
            self.texts = self.target.translations()
        elif self.target and self.has_paragraphs:
            self.target_paragraphs = paragraphs_of(self.target)
            self.found_texts = [replace(each.unit, existing=each.unit.segment.text) for each in self.target_paragraphs]

    def take_records(self, records: FileRecords) -> None:
        self.stored = records
        self.records = records
        if self.target and self.has_paragraphs:
            with placed(self.name):
                self._pair_paragraphs(self.target)

    @cached_property
    def source_repeats(self) -> list[list[Occurrence]]:
        return repeats_in(self.source)

    def _read_target(self, data: bytes) -> Document:
        target = self.read_translation(data)
        for language in target.target_languages if target.is_bilingual else target.source_languages:
            if base_language(language) != base_language(self.purpose.to):
                raise InputError(f"it says that it is in {language}, not {self.purpose.to}")
        if target.plural_rule != self.source.plural_rule:
            self.purpose = replace(self.purpose, plural_rule=target.plural_rule)
            self._read_source()
        revived = target.revived({without_form(key) for key in self.strings})
        return target if revived == data else self.read_translation(revived)

    def _pair_paragraphs(self, target: Document) -> None:
        lineage = trace(self.paragraphs, target, self.target_paragraphs, self.records)
        self.paragraph_keys = lineage.keys
        self.outline = lineage.outline
        self.records = replace(self.records, by_key=lineage.records)
        for key, unit in zip(lineage.keys, self.found_texts, strict=True):
            self.texts[key] = replace(unit, key=key)

    @property
    def translation_purpose(self) -> Purpose:
        return replace(self.purpose, is_translation=True, plural_keys=self.plurals, source_keys=frozenset(self.strings))

    def read_translation(self, data: bytes) -> Document:
        return read_document(data, self.pairing.format, self.translation_purpose)

    @cached_property
    def plurals(self) -> frozenset[str]:
        return frozenset(without_form(unit.key) for unit in self.units if unit.plural_form is not None)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        return inseparable_keys(self.source)

    @cached_property
    def source_digest(self) -> str:
        return file_digest(self.source.data)

    @property
    def whole_records(self) -> list[Record]:
        return self.stored.by_key.get(WHOLE_FILE, [])

    def ignores(self, key: str) -> bool:
        return bool(self.pairing.rule.ignore) and matches(key, self.pairing.rule.ignore)

    def label(self, key: str) -> str:
        """Return the name that messages use for a string. A paragraph's key says nothing to a reader."""
        unit = self.strings.get(key) or self.texts.get(key)
        return key[:200] if self.has_keys or not unit else unit.segment.text[:60]

    @cached_property
    def unlike_entries(self) -> list[tuple[list[str], list[str]]]:
        """Where both files have an entry of one name with other strings in it: the source's keys, and the target's.

        One may be a list and the other a string, say, or the source's may hold no text.
        """
        if self.source.root and self.target and self.target.root and not self.is_in_place:
            return list(_unlike(self.source.root, self.target.root))
        return []


def _unlike(source: Entry, target: Entry) -> Iterator[tuple[list[str], list[str]]]:
    counterparts = source.named_children()
    for name, theirs in target.named_children().items():
        ours = counterparts.get(name)
        if ours is None:
            continue
        if ours.children is not None and theirs.children is not None and not ours.is_local:
            yield from _unlike(ours, theirs)
        elif ours.children is None and theirs.children is None and ours.keys == theirs.keys:
            continue
        elif not set(theirs.all_keys()) <= set(ours.all_keys()):
            yield ours.all_keys(), theirs.all_keys()
