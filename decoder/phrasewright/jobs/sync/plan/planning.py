"""Reads all the files of one language, and plans what each needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.links import Relinker
from phrasewright.jobs.checks.findings import Report
from phrasewright.jobs.sync.plan.changed_sources import fits
from phrasewright.jobs.sync.plan.operations import FilePlan, Leave, Reason, WholeFile
from phrasewright.jobs.sync.plan.other_languages import heed_other_languages
from phrasewright.jobs.sync.plan.rules import Rules
from phrasewright.jobs.sync.plan.unpaired_files import UnpairedFile, UnpairedFiles
from phrasewright.jobs.sync.project.settings import Config
from phrasewright.jobs.sync.project.targets import Pairing
from phrasewright.jobs.sync.reading.authors import Authors, DisplacedRecords, Text, settled_texts
from phrasewright.jobs.sync.reading.faults import Faults
from phrasewright.jobs.sync.reading.file_pair import FilePair
from phrasewright.jobs.sync.reading.gaps import deliberate_gaps
from phrasewright.jobs.sync.reading.sources import Sources
from phrasewright.jobs.sync.record.digests import digest
from phrasewright.jobs.sync.record.lock import Lock
from phrasewright.jobs.sync.record.migration import has_format_1, migrated
from phrasewright.jobs.sync.record.records import WHOLE_FILE, FileRecords, Record

# Text that was set aside for one of these reasons comes back by itself, when its source does.
_RETURNING = ("removed", "pruned", "unfit", "outdated")


@dataclass
class LanguagePlan:
    language: str
    files: list[FilePlan]
    orphans: list[UnpairedFile]
    aside: list[Text]
    has_unpaired_files: bool  # the lock knows files that the settings no longer name


def plan_language(
    root: Path,
    config: Config,
    pairings: Sequence[Pairing],
    lock: Lock,
    sources: Sources,
    report: Report,
    prunes_unknown: bool,
) -> LanguagePlan:
    """A file that cannot be read is reported, and the others go on."""
    language = pairings[0].to
    paired = {each.name for each in pairings}
    records = {name: records for (name, to), records in lock.files.items() if to == language and name not in paired}
    unpaired = UnpairedFiles(root, config, language, records, [root / each.target for each in pairings])
    plans = []
    for pairing in pairings:
        try:
            plans.append(_opened(FilePair(root, config, pairing, sources), config, lock, unpaired))
        except (InputError, OSError) as error:
            report.fail(str(error), pairing.name, language)

    displaced = DisplacedRecords()
    for plan in plans:
        plan.texts = settled_texts(plan.pair)
        unsettled = {key: each for key, each in plan.pair.records.by_key.items() if key not in plan.texts}
        displaced.add(unsettled, plan.pair.texts)
        displaced.add(plan.pair.records.earlier, {})
    for file in unpaired.files:
        displaced.add(file.records.by_key, {})
    for plan in plans:
        authors = Authors(plan.pair, displaced)
        plan.texts = authors.texts(plan.texts)
        plan.hidden = authors.hidden_texts()
        plan.gaps = deliberate_gaps(plan.pair)

    orphans = unpaired.orphans()
    entries = sorted((each for each in lock.aside if each.language == language), key=lambda each: each[:5])
    aside = [Text(each.file, each.key, each.text, each.record, aside=each) for each in entries]
    spare = [text for orphan in orphans for text in orphan.texts if text.record.source]
    spare += [text for text in aside if text.aside and text.aside.reason in _RETURNING]
    Rules(config, plans, spare, prunes_unknown).apply()
    present = {text.record.target for plan in plans for text in (*plan.texts.values(), *plan.hidden)}
    present |= {text.record.target for text in (*aside, *spare)}
    translations = {each.source.as_posix(): each.target.as_posix() for each in pairings}
    for plan in plans:
        plan.vanished = _vanished(plan, present)
        if plan.pair.pairing.is_target:
            heed_other_languages(plan, root, config, lock)
        if plan.pair.source.has_links:
            plan.relinker = Relinker(root, plan.pair.pairing.source.as_posix(), translations)
        if not plan.pair.has_keys and not plan.pair.has_paragraphs:
            plan.whole = _for_whole_file(plan.pair)
    return LanguagePlan(language, plans, orphans, aside, bool(records))


def _opened(pair: FilePair, config: Config, lock: Lock, unpaired: UnpairedFiles) -> FilePlan:
    plan = FilePlan(pair)
    data = pair.on_disk
    records = lock.files.get((pair.name, pair.pairing.to), FileRecords())
    # Records beside an absent file may be those of a run that was killed while it moved the file.
    if (not records.by_key or data is None) and (predecessor := unpaired.take_predecessor(pair)):
        plan.predecessor = predecessor.name
        records = predecessor.records
        if data is None:
            data = predecessor.data
            plan.gives_up_predecessor = predecessor.is_orphan
        elif predecessor.data is not None:
            # Both are there, so the old one is still to be seen to.
            plan.predecessor = ""
            unpaired.files.append(predecessor)
    try:
        pair.open(data, records)
        pair.take_records(_migrated(records, pair, config) if has_format_1(records) else records)
    except InputError:
        if plan.predecessor and predecessor:
            unpaired.files.append(predecessor)
        raise
    return plan


def _migrated(records: FileRecords, pair: FilePair, config: Config) -> FileRecords:
    marks_our_text = config.mark_for_review and config.min_confidence is None and pair.source.is_bilingual
    return migrated(records, pair.source.data, pair.units, pair.found_texts, marks_our_text, Faults(pair).of)


def _vanished(plan: FilePlan, present: set[str]) -> list[str]:
    """Return the keys whose current text by a person is nowhere any more, and has no other person's in its place."""
    keys = []
    for key, operation in plan.operations.items():
        if operation.record and not operation.record.is_ours:
            continue
        source = operation.source
        if source is None or source.is_constant or isinstance(operation, Leave):
            continue
        records = plan.pair.records.by_key.get(key, ())
        by_people = (each for each in records if each.author == "person" and not each.is_broken)
        if any(each.target not in present and not each.left_in_run and fits(each, source) for each in by_people):
            keys.append(key)
    return keys


def _for_whole_file(pair: FilePair) -> WholeFile:
    """A Word document is one text."""
    if pair.target is None:
        return WholeFile(None, Reason.MISSING)
    target = digest(pair.target.data)
    known = pair.whole_records
    is_current = not known or any(each.source == pair.source_digest for each in known)
    record = next((each for each in known if each.target == target), None)
    if record is None and (back := [each for each in pair.stored.earlier.get(WHOLE_FILE, ()) if each.target == target]):
        record = back[0]._replace(left_in_run=0)
        known = [record]
        is_current = record.source == pair.source_digest
    if record and record.is_ours and (record.source != pair.source_digest or record.author == "failed"):
        return WholeFile(None, Reason.STALE)
    if is_current or (record is None and any(each.is_outdated for each in known)):
        return WholeFile(record or Record(pair.source_digest, target, "person"))
    outdated = Record(known[0].source, target, "person", is_outdated=True)
    detail = "it was edited and its source has changed; edit it, or delete it to have it replaced"
    return WholeFile(outdated, Reason.OUTDATED, detail)
