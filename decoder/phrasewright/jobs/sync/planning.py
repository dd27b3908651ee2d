"""Reads all the files of one language, and plans what each needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.links import Relinker
from phrasewright.jobs.checks.findings import Report
from phrasewright.jobs.sync.authors import Authors, Strays, Text
from phrasewright.jobs.sync.config import Config
from phrasewright.jobs.sync.executor import RETURNING
from phrasewright.jobs.sync.leftovers import Leftover, Leftovers
from phrasewright.jobs.sync.lock import WHOLE_FILE, FileRecords, Lock, Record, digest
from phrasewright.jobs.sync.operations import FilePlan, Operation
from phrasewright.jobs.sync.pair import FilePair
from phrasewright.jobs.sync.pairings import Pairing
from phrasewright.jobs.sync.relatives import heed_relatives
from phrasewright.jobs.sync.rules import Rules


@dataclass
class LanguagePlan:
    language: str
    files: list[FilePlan]
    orphans: list[Leftover]
    aside: list[Text]


def plan_language(
    root: Path, config: Config, pairings: Sequence[Pairing], lock: Lock, report: Report, prunes_unknown: bool
) -> LanguagePlan:
    """A file that cannot be read is reported, and the others go on."""
    language = pairings[0].to
    paired = {each.name for each in pairings}
    unpaired = {name: records for (name, to), records in lock.files.items() if to == language and name not in paired}
    leftovers = Leftovers(root, config, language, unpaired, [root / each.target for each in pairings])
    plans = []
    for pairing in pairings:
        try:
            plans.append(_opened(FilePair(root, config, pairing), lock, leftovers))
        except (InputError, OSError) as error:
            report.fail(str(error), pairing.name, language)

    strays = Strays()
    for plan in plans:
        strays.add(plan.pair.records.by_key, plan.pair.texts)
    for leftover in leftovers.files:
        strays.add(leftover.records.by_key, {})
    marks_our_text = config.mark_for_review and config.min_confidence is None
    for plan in plans:
        plan.texts = Authors(plan.pair, strays, marks_our_text).texts()

    orphans = leftovers.orphans()
    entries = sorted((each for each in lock.aside if each.language == language), key=lambda each: each[:5])
    aside = [Text(each.file, each.key, each.text, each.record, aside=each) for each in entries]
    spare = [text for orphan in orphans for text in orphan.texts if text.record.source]
    spare += [text for text in aside if text.aside and text.aside.reason in RETURNING]
    Rules(config, plans, spare, prunes_unknown).apply()
    translations = {each.source.as_posix(): each.target.as_posix() for each in pairings}
    for plan in plans:
        heed_relatives(plan, root, config, lock)
        if plan.pair.source.has_links:
            plan.relinker = Relinker(root, plan.pair.pairing.source.as_posix(), translations)
        if not plan.pair.has_keys and not plan.pair.has_paragraphs:
            plan.add(_for_whole_file(plan.pair))
    return LanguagePlan(language, plans, orphans, aside)


def _opened(pair: FilePair, lock: Lock, leftovers: Leftovers) -> FilePlan:
    plan = FilePlan(pair, {})
    data = pair.on_disk
    records = lock.files.get((pair.name, pair.pairing.to), FileRecords())
    # Records beside an absent file may be those of a run that was killed while it moved the file.
    if (not records.by_key or data is None) and (predecessor := leftovers.take_predecessor(pair)):
        plan.predecessor = predecessor.name
        records = predecessor.records
        if data is None:
            data = predecessor.data
            plan.gives_up_predecessor = predecessor.is_orphan
        elif predecessor.data is not None:
            # Both are there, so the old one is still to be seen to.
            plan.predecessor = ""
            leftovers.files.append(predecessor)
    try:
        pair.open(data, records)
    except InputError:
        if plan.predecessor and predecessor:
            leftovers.files.append(predecessor)
        raise
    return plan


def _for_whole_file(pair: FilePair) -> Operation:
    """A Word document is one text."""
    if pair.target is None:
        return Operation("translate", WHOLE_FILE, "missing")
    target = digest(pair.target.data)
    known = pair.whole_records
    is_current = not known or any(each.source == pair.source_digest for each in known)
    record = next((each for each in known if each.target == target), None)
    if record and record.is_ours and (record.source != pair.source_digest or record.author == "failed"):
        return Operation("translate", WHOLE_FILE, "stale")
    if is_current or (record is None and any(each.is_outdated for each in known)):
        return Operation("keep", WHOLE_FILE, record=record or Record(pair.source_digest, target, "person"))
    outdated = Record(known[0].source, target, "person", is_outdated=True)
    detail = "it was edited and its source has changed; edit it, or delete it to have it replaced"
    return Operation("keep", WHOLE_FILE, "outdated", detail, record=outdated)
