"""Files that the lock knows and the configuration no longer names: they have moved, or their source has, or is gone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Purpose, Unit
from phrasewright.files.formats.registry import format_of, read_document, read_file
from phrasewright.jobs.sync.project.boundary import why_out_of_bounds
from phrasewright.jobs.sync.project.settings import Config
from phrasewright.jobs.sync.project.targets import is_named_like_a_target
from phrasewright.jobs.sync.reading.authors import Text, digest_of
from phrasewright.jobs.sync.reading.file_pair import FilePair
from phrasewright.jobs.sync.reading.paragraphs import paragraphs_of
from phrasewright.jobs.sync.record.digests import digest, source_digest
from phrasewright.jobs.sync.record.migration import has_format_1, migrated
from phrasewright.jobs.sync.record.records import WHOLE_FILE, FileRecords, Record
from phrasewright_client.request import split_formality


@dataclass(eq=False)
class UnpairedFile:
    name: str
    records: FileRecords
    data: bytes | None
    is_orphan: bool  # it is there, and would be a target if its source were
    texts: list[Text] = field(default_factory=list)
    is_understood: bool = False  # `texts` has all that people wrote in it


class UnpairedFiles:
    def __init__(
        self, root: Path, config: Config, language: str, records: dict[str, FileRecords], targets: Sequence[Path]
    ) -> None:
        # Where case is ignored, an earlier name of a target still opens that target.
        in_use = {_identity(path) for path in targets if records and path.is_file()}
        self._config = config
        self._language = language
        self.files: list[UnpairedFile] = []
        self._having_source: dict[str, list[UnpairedFile]] = defaultdict(list)
        for name, stored in sorted(records.items()):
            path = root / name
            is_there = not why_out_of_bounds(root, name) and path.is_file()
            data = read_file(path) if is_there and _identity(path) not in in_use else None
            is_orphan = data is not None and any(
                is_named_like_a_target(name, language, rule, config.targets) for rule in config.files
            )
            self.files.append(UnpairedFile(name, stored, data, is_orphan))
            for source in _sources(stored):
                self._having_source[source].append(self.files[-1])

    def take_predecessor(self, pair: FilePair) -> UnpairedFile | None:
        """Return the file that had most of this one's sources. Its own must be mostly here."""
        sources = {source_digest(unit) for unit in pair.strings.values()} or {pair.source_digest}
        shared = Counter(each for source in sources for each in self._having_source.get(source, ()))
        for file, count in shared.most_common():
            is_alike = Path(file.name).suffix == pair.path.suffix and count * 2 >= len(_sources(file.records))
            if is_alike and file in self.files:
                self.files.remove(file)
                return file
        return None

    def orphans(self) -> list[UnpairedFile]:
        found = [each for each in self.files if each.is_orphan]
        for orphan in found:
            try:
                self._read(orphan)
            except InputError:
                continue  # it is reported as an orphan, and never deleted
        return found

    def _read(self, orphan: UnpairedFile) -> None:
        data = orphan.data or b""
        reader = format_of(Path(orphan.name), data)
        if reader is None or not reader.has_portable_texts:
            whole = orphan.records.by_key.get(WHOLE_FILE, ())
            orphan.is_understood = any(each.is_ours and each.target == digest(data) for each in whole)
            return
        to = split_formality(self._language)[0]
        purpose = Purpose(to, self._config.source, path=Path(orphan.name), is_translation=True, with_constants=True)
        document = read_document(data, reader.name, purpose)
        if document.holds_all_languages:
            return
        units = document.translated_units()
        if document.root is None:
            units = [paragraph.unit for paragraph in paragraphs_of(document)]
            for unit in units:
                unit.existing = unit.segment.text
        if has_format_1(orphan.records):
            orphan.records = migrated(orphan.records, b"", (), units, False, lambda *_: False)
        if document.root is None:
            keys = {each.target: key for key, several in orphan.records.by_key.items() for each in several}
            units = [replace(unit, key=keys.get(digest_of(unit), unit.key)) for unit in units]
        orphan.texts = [_text(orphan, unit) for unit in units if (unit.existing or "").strip()]
        orphan.is_understood = True


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _sources(records: FileRecords) -> set[str]:
    whole = records.by_key.get(WHOLE_FILE, [])
    strings = [each for key, several in records.by_key.items() if key != WHOLE_FILE for each in several]
    return {each.source for each in strings or whole} - {""}


def _text(orphan: UnpairedFile, unit: Unit) -> Text:
    name = digest_of(unit)
    known = [*orphan.records.by_key.get(unit.key, ()), *orphan.records.earlier.get(unit.key, ())]
    edited = Record(known[0].source if known else "", name, "person")
    record = next((each for each in known if each.target == name), edited)
    record = record._replace(is_marked=not unit.is_reviewed, left_in_run=0, has_moved=False)
    return Text(orphan.name, unit.key, unit.existing or "", record, unit.line, unit.is_constant)
