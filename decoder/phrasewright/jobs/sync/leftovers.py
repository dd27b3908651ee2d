"""Files that the lock knows and the configuration no longer names: they have moved, or their source has, or is gone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Purpose, Unit
from phrasewright.files.formats.registry import format_of, read_document, read_file
from phrasewright.jobs.sync.authors import Text, digests_of
from phrasewright.jobs.sync.config import Config
from phrasewright.jobs.sync.lock import WHOLE_FILE, FileRecords, Record, digest
from phrasewright.jobs.sync.pair import FilePair
from phrasewright.jobs.sync.pairings import is_named_like_a_target
from phrasewright.jobs.sync.paragraphs import paragraphs_of
from phrasewright.jobs.sync.wording import source_digest
from phrasewright_client.request import split_formality


@dataclass(eq=False)
class Leftover:
    name: str
    records: FileRecords
    data: bytes | None
    is_orphan: bool  # it is there, and would be a target if its source were
    texts: list[Text] = field(default_factory=list)
    is_understood: bool = False  # `texts` has all that people wrote in it


class Leftovers:
    def __init__(
        self, root: Path, config: Config, language: str, records: dict[str, FileRecords], targets: Sequence[Path]
    ) -> None:
        # Where case is ignored, an earlier name of a target still opens that target.
        in_use = {_identity(path) for path in targets if records and path.is_file()}
        self._config = config
        self._language = language
        self.files: list[Leftover] = []
        self._having_source: dict[str, list[Leftover]] = defaultdict(list)
        for name, stored in sorted(records.items()):
            path = root / name
            is_there = path.is_file() and path.resolve().is_relative_to(root.resolve())
            data = read_file(path) if is_there and _identity(path) not in in_use else None
            is_orphan = data is not None and any(
                is_named_like_a_target(name, language, rule, config.targets) for rule in config.files
            )
            self.files.append(Leftover(name, stored, data, is_orphan))
            for source in _sources(stored):
                self._having_source[source].append(self.files[-1])

    def take_predecessor(self, pair: FilePair) -> Leftover | None:
        """The file that had most of this one's sources. Its own must be mostly here."""
        sources = {source_digest(unit) for unit in pair.strings.values()} or {pair.source_digest}
        shared = Counter(each for source in sources for each in self._having_source.get(source, ()))
        for leftover, count in shared.most_common():
            is_alike = Path(leftover.name).suffix == pair.path.suffix and count * 2 >= len(_sources(leftover.records))
            if is_alike and leftover in self.files:
                self.files.remove(leftover)
                return leftover
        return None

    def orphans(self) -> list[Leftover]:
        found = [each for each in self.files if each.is_orphan]
        for orphan in found:
            try:
                self._read(orphan)
            except InputError:
                continue  # it is reported as an orphan, and never deleted
        return found

    def _read(self, orphan: Leftover) -> None:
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
        by_target = {each.target: (key, each) for key, several in orphan.records.by_key.items() for each in several}
        units = list(document.translations().values())
        if document.root is None:
            units = [paragraph.unit for paragraph in paragraphs_of(document)]
            for unit in units:
                unit.key = next((by_target[each][0] for each in digests_of(unit) if each in by_target), unit.key)
        orphan.texts = [_text(orphan, unit) for unit in units if (unit.existing or "").strip()]
        orphan.is_understood = True


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _sources(records: FileRecords) -> set[str]:
    whole = records.by_key.get(WHOLE_FILE, [])
    strings = [each for key, several in records.by_key.items() if key != WHOLE_FILE for each in several]
    return {each.source for each in strings or whole} - {""}


def _text(orphan: Leftover, unit: Unit) -> Text:
    digests = digests_of(unit)
    known = orphan.records.by_key.get(unit.key, [])
    edited = Record(known[0].source if known else "", digests[0], "person")
    record = next((each for each in known if each.target in digests), edited)
    record = record._replace(is_marked=not unit.is_reviewed)
    return Text(orphan.name, unit.key, unit.existing or "", record, unit.line, unit.is_constant)
