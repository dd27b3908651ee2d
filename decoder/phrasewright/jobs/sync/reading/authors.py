"""Who wrote each text of a translated file, and for which source."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from phrasewright.files.checking import analysis_of
from phrasewright.files.formats.document import Unit
from phrasewright.jobs.sync.reading.faults import Fault, Faults
from phrasewright.jobs.sync.reading.file_pair import FilePair, is_blank
from phrasewright.jobs.sync.record.digests import source_digest, spelling, target_digest
from phrasewright.jobs.sync.record.records import Aside, Record
from phrasewright.quality.checks.language import is_sentence


class News(Enum):
    """What has happened to a text since the lock last saw it."""

    NONE = auto()
    ADOPTED = auto()  # the lock did not know its key
    EDITED = auto()
    APPROVED = auto()
    EDITED_AND_SOURCE_CHANGED = auto()
    CAME_BACK = auto()  # it is an earlier state


@dataclass(eq=False, slots=True)
class Text:
    """A translation, where it stands now."""

    file: str
    key: str
    text: str
    record: Record
    line: int = 0
    is_constant: bool = False
    is_known: bool = True  # the lock has seen its key
    news: News = News.NONE
    fault: Fault = Fault.NONE
    aside: Aside | None = None  # if it is in the lock, and in no file
    is_hidden: bool = False  # another entry has its key
    is_settled: bool = False  # it and its source are just as the lock has them, as nearly all are


def digest_of(unit: Unit) -> str:
    return target_digest(unit.existing or "", unit)


def record_for(source: Unit, record: Record) -> Record:
    """Return the record of a text that translates this source."""
    text = None if source.is_constant and record.is_ours else source.segment.text
    if record.source_text == text and record.source == source_digest(source) and not record.is_outdated:
        return record
    return record._replace(source=source_digest(source), source_text=text, is_outdated=False)


def translates(record: Record, source: Unit) -> bool:
    return record.source == source_digest(source)


def settled_texts(pair: FilePair) -> dict[str, Text]:
    """Return the texts to which nothing has happened. `Authors` would say the same of them, and take far longer."""
    found = {}
    for key, records in pair.records.by_key.items():
        unit, source, record = pair.texts.get(key), pair.strings.get(key), records[0]
        if not unit or not source or len(records) > 1 or source.is_constant or unit.is_constant or unit.is_approved:
            continue
        is_ordinary = not (record.is_outdated or record.is_approved or record.left_in_run or record.author == "failed")
        if not is_ordinary or record.is_marked == unit.is_reviewed or record.source_text != source.segment.text:
            continue
        text = unit.existing or ""
        if record.target == digest_of(unit) and translates(record, source) and not is_blank(text):
            found[key] = Text(pair.name, key, text, record, unit.line, is_settled=True)
    return found


class DisplacedRecords:
    """Records whose text is not in its place. It may have been moved by hand, with its key or its file."""

    def __init__(self) -> None:
        self._by_target: dict[str, list[tuple[str, Record]]] = defaultdict(list)

    def add(self, records: dict[str, list[Record]], texts: dict[str, Unit]) -> None:
        for key, several in records.items():
            present = digest_of(texts[key]) if key in texts else ""
            for record in several:
                if record.target != present:
                    self._by_target[record.target].append((key, record))

    def find(self, unit: Unit, source: Unit | None, is_paragraph: bool) -> Record | None:
        # In doubt, it is a person's.
        found = sorted(self._by_target.get(digest_of(unit), ()), key=lambda each: each[1].is_ours)
        for _, record in found:
            if source and translates(record, source):
                return record
        for key, record in found:
            # msgmerge gives a text to the most similar new message, and marks it. A paragraph has no key to go by.
            if key == unit.key or not unit.is_reviewed or (is_paragraph and record.source):
                return record
        return None


class Authors:
    def __init__(self, pair: FilePair, displaced: DisplacedRecords) -> None:
        self._pair = pair
        self._displaced = displaced
        self._faults = Faults(pair)
        self._shows_its_source = pair.source.is_bilingual and not pair.source.holds_source_text

    def texts(self, settled: dict[str, Text]) -> dict[str, Text]:
        """Return all texts, in the file's order. `settled` are known already."""
        found = {}
        for key, unit in self._pair.texts.items():
            if key in settled:
                found[key] = settled[key]
                continue
            source = self._pair.strings.get(key)
            if not is_blank(unit.existing or "") or source is None or source.is_constant:
                found[key] = self._identify(unit, source)
        return found

    def hidden_texts(self) -> list[Text]:
        """Return those whose key stood twice, and that have left their place."""
        units = (unit for duplicate in self._pair.duplicates for unit in duplicate.hidden)
        texts = [self._identify(unit, self._pair.strings.get(unit.key)) for unit in units]
        for text in texts:
            text.is_hidden = True
        return texts

    def _identify(self, unit: Unit, source: Unit | None) -> Text:
        present = self._pair.records.by_key.get(unit.key, [])
        earlier = self._pair.records.earlier.get(unit.key, [])
        name = digest_of(unit)
        text = Text(self._pair.name, unit.key, unit.existing or "", Record("", name, "person"), unit.line)
        text.is_constant = unit.is_constant
        if unchanged := [record for record in (*present, *earlier) if record.target == name]:
            self._as_recorded(text, unit, source, _best(unchanged, unit, source))
        elif moved := self._displaced.find(unit, source, self._pair.has_paragraphs):
            self._as_recorded(text, unit, source, moved)
        elif present:
            self._as_edited(text, unit, source, _best(present, unit, source))
        elif source:
            self._as_new(text, unit, source)
        elif earlier:
            # Another branch has edited it under a key that has since been renamed or removed.
            self._as_edited(text, unit, source, max(earlier, key=lambda each: each.left_in_run))
        text.is_known = bool(text.record.source)
        # Marking an outdated text takes its state away, which returns if its source does.
        record = text.record
        is_approved = unit.is_approved or (record.is_outdated and record.is_approved)
        if (record.target, record.is_marked, record.is_approved) != (name, not unit.is_reviewed, is_approved):
            text.record = record._replace(target=name, is_marked=not unit.is_reviewed, is_approved=is_approved)
        return text

    def _as_recorded(self, text: Text, unit: Unit, source: Unit | None, record: Record) -> None:
        if record.left_in_run:
            text.news = News.CAME_BACK
            # It may be from before it was found outdated and marked, so the lack of a mark approves nothing.
            is_marked = record.is_marked and not record.is_outdated
            record = record._replace(left_in_run=0, has_moved=False, is_outdated=False, is_marked=is_marked)
        text.record = record
        if record.author == "failed" and not unit.is_approved and not (record.is_marked and unit.is_reviewed):
            text.fault = Fault.STAND_IN
        elif (record.is_marked and unit.is_reviewed) or (unit.is_approved and record.author != "person"):
            self._as_approved(text, unit, source)

    def _as_approved(self, text: Text, unit: Unit, source: Unit | None) -> None:
        was_outdated = text.record.is_outdated
        text.record = text.record._replace(author="person", confidence=None)
        text.news = News.APPROVED
        if source is None:
            return
        # An approval is of the source that the file shows. An old file shows the old one.
        if self._shows(unit, source) or (was_outdated and not self._shows_its_source):
            text.record = record_for(source, text.record)

    def _as_edited(self, text: Text, unit: Unit, source: Unit | None, record: Record) -> None:
        text.news = News.EDITED
        text.record = Record(record.source, "", "person", source_text=record.source_text)
        if source is None or (source.is_constant and not unit.is_constant):
            return
        has_changed = not translates(record, source)
        if fault := self._fault_of_edit(unit, source, record):
            text.fault = fault
        elif source.is_constant and text.text == source.segment.text:
            text.record = record_for(source, text.record._replace(author="machine"))
        elif has_changed and not source.is_constant:
            text.news = News.EDITED_AND_SOURCE_CHANGED
            text.record = text.record._replace(is_outdated=record.is_outdated)
        else:
            # Beside an older source than the lock's, it was edited on a branch that still had that one.
            is_from_before = self._shows_its_source and not self._shows(unit, source)
            text.record = record_for(unit if is_from_before else source, text.record)

    def _fault_of_edit(self, unit: Unit, source: Unit, record: Record) -> Fault:
        if source.is_constant or unit.is_approved:
            return Fault.NONE
        text = unit.existing or ""
        fault = self._faults.of(unit, source)
        if self._faults.is_the_source(unit, source) and analysis_of(source).prose.words:
            was_a_translation = record.target != target_digest(record.source_text or "", unit)
            if record.author == "person" and was_a_translation and translates(record, source):
                return Fault.COPY
            # To put the English back over our own translation is a person's choice.
            return Fault.NONE if record.is_ours and translates(record, source) else fault
        older_sources = (each.source_text for each in (record, *self._pair.records.earlier.get(unit.key, ())))
        return Fault.COPY if text in older_sources and is_sentence(analysis_of(source, text)) else fault

    def _as_new(self, text: Text, unit: Unit, source: Unit) -> None:
        text.news = News.ADOPTED
        if source.is_constant and text.text == source.segment.text:
            text.record = text.record._replace(author="machine")
        elif not unit.is_reviewed:
            text.record = text.record._replace(author="unknown")
        text.fault = self._faults.of(unit, source)
        # A bilingual file says what it translates.
        translated = unit if self._shows_its_source and not self._shows(unit, source) else source
        text.record = record_for(translated, text.record)

    def _shows(self, unit: Unit, source: Unit) -> bool:
        is_bilingual = self._pair.source.is_bilingual
        return is_bilingual and spelling(unit.segment.text, unit) == spelling(source.segment.text, source)


def _best(records: Sequence[Record], unit: Unit, source: Unit | None) -> Record:
    """Choose among several, as there are after a merge or a killed run."""
    if len(records) == 1:
        return records[0]

    def fit(record: Record) -> tuple[int, ...]:
        is_current = source is not None and translates(record, source)
        has_its_mark = record.is_marked != unit.is_reviewed
        is_a_persons = record.author == "person"
        return is_current, not record.left_in_run, is_a_persons, record.left_in_run, has_its_mark, record.is_outdated

    return max(records, key=fit)
