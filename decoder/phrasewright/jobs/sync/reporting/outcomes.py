"""Plans and their results in words."""

import logging
import shlex
from collections.abc import Iterator, Sequence

from phrasewright.errors import InputError
from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Target
from phrasewright.jobs.checks.findings import Finding, Report
from phrasewright.jobs.sync.plan.operations import (
    FilePlan,
    Keep,
    Operation,
    Place,
    Reason,
    WholeFile,
    displaced_by,
    is_outdated,
)
from phrasewright.jobs.sync.plan.unpaired_files import UnpairedFile
from phrasewright.jobs.sync.reading.duplicates import duplicate_of
from phrasewright.jobs.sync.record.records import Aside
from phrasewright.jobs.sync.writing.editing import edit
from phrasewright.jobs.sync.writing.translating import PlanWork
from phrasewright.quality.profiles import Profile

log = logging.getLogger("phrasewright")

_MOST_NAMED = 5
_ONLY_COUNTED = (Reason.ADOPTED, Reason.EDITED, Reason.APPROVED, Reason.COPIED, Reason.APPLIED)


def finding_for(plan: FilePlan, operation: Operation, kind: str, message: str = "") -> Finding:
    pair = plan.pair
    named = operation.source or operation.old
    label = pair.label(named.key) if named else ""
    if kind == "outdated":
        message += f"; edit it, or keep it with {_approval(plan, operation)}"
    if operation.old:
        return Finding(pair.name, pair.pairing.to, kind, label, message, operation.old.line)
    has_source_file = not pair.pairing.catalogues
    place = (pair.pairing.source.as_posix(), operation.source.line) if operation.source and has_source_file else None
    return Finding(pair.name, pair.pairing.to, kind, label, message, source_place=place)


def _approval(plan: FilePlan, operation: Operation) -> str:
    if not plan.pair.has_keys or operation.source is None:
        return "an approval on the page of `sync --report`"
    return f"`phrasewright sync --to {plan.pair.pairing.to} --approve {shlex.quote(operation.source.key)}`"


def _broken(plan: FilePlan, operation: Operation) -> Iterator[Finding]:
    """Yield why a text that stays would break its application, if it would."""
    source, record = operation.source, operation.record
    if source is None or source.is_constant or record is None or record.is_ours or is_outdated(operation):
        return
    if operation.old and operation.old.is_constant:
        return
    if problem := refusal_of(source, operation.text or "", Profile.CHECK, plan.pair.purpose):
        yield finding_for(plan, operation, "broken", problem)


def planned(plan: FilePlan, min_confidence: float | None) -> Iterator[Finding]:
    """Yield what a run would do."""
    pair = plan.pair
    is_quiet = not pair.duplicates and not plan.is_upkeep
    yield from vanished(plan)
    yield from _duplicates(plan)
    if plan.whole and plan.whole.reason:
        yield Finding(pair.name, pair.pairing.to, str(plan.whole.reason), message=plan.whole.detail)
    for operation in plan.operations.values():
        record = operation.record
        is_only_noted = isinstance(operation, Keep) and operation.reason in _ONLY_COUNTED
        if operation.reason and not is_only_noted:
            is_quiet = False
            details = [operation.detail]
            displaced = displaced_by(operation)
            if displaced and operation.reason is not Reason.MOVED and not displaced.fault:
                details.append(f"{displaced.text[:200]!r} is to be set aside")
            kind = "extra" if operation.reason is Reason.REMOVED else str(operation.reason)
            if operation.reason is Reason.COPIED:
                kind = "stale" if operation.old and not operation.old.fault else "missing"
                details.append("it is to be copied")
            yield finding_for(plan, operation, kind, "; ".join(filter(None, details)))
        elif (
            record
            and record.author == "machine"
            and record.confidence is not None
            and record.confidence < (min_confidence or 0)
        ):
            yield finding_for(plan, operation, "doubtful", f"confidence {record.confidence:.2f}")
        yield from _broken(plan, operation)
    if plan.predecessor and pair.on_disk is None and pair.target:
        yield Finding(pair.name, pair.pairing.to, "moved", message=f"from {plan.predecessor}")
    elif is_quiet and (change := _change_outside_text(plan)):
        yield Finding(pair.name, pair.pairing.to, "stale", message=change)


def vanished(plan: FilePlan) -> Iterator[Finding]:
    if count := len(plan.vanished):
        names = ", ".join(repr(plan.pair.label(key)) for key in plan.vanished[:_MOST_NAMED])
        more = f" and {count - _MOST_NAMED} more" if count > _MOST_NAMED else ""
        texts = "1 text by a person is" if count == 1 else f"{count} texts by people are"
        message = f"{texts} gone from this file ({names}{more}); if that was not meant, get the file back from git"
        yield Finding(plan.pair.name, plan.pair.pairing.to, "vanished", message=message)


def _duplicates(plan: FilePlan) -> Iterator[Finding]:
    pair = plan.pair
    in_source = [duplicate_of(group, pair.source) for group in pair.source_repeats]
    own_advice = "delete one" if plan.is_untouched else "sync keeps one"
    places = ((pair.name, pair.duplicates, own_advice), (pair.pairing.source.as_posix(), in_source, "delete one"))
    for file, duplicates, advice in places:
        # A source and its repeats are the same for every language.
        language = pair.pairing.to if file == pair.name else ""
        for name, lines, _ in {tuple(each.lines): each for each in duplicates}.values():
            message = f"it stands on lines {' and '.join(map(str, lines))}; {advice}"
            yield Finding(file, language, "duplicate", name[:200], message, lines[-1])


def _change_outside_text(plan: FilePlan) -> str:
    pair = plan.pair
    if pair.has_keys:
        return "an obsolete entry is needed again" if pair.target and pair.target.data != pair.on_disk else ""
    try:
        has_changed = pair.has_paragraphs and edit(plan).data != pair.on_disk
    except InputError as error:
        return str(error)
    return "the source has changed outside its text" if has_changed else ""


def orphaned(orphan: UnpairedFile, language: str) -> Finding:
    advice = "--prune sets its texts aside and deletes it" if orphan.is_understood else "delete it"
    return Finding(orphan.name, language, "orphan", message=f"its source is gone; {advice}")


def set_aside(aside: Aside, label: str) -> Finding:
    return Finding(aside.file, aside.language, "set aside", label, f"{aside.text!r} ({aside.explanation})")


def tell_done(work: PlanWork, report: Report) -> None:
    plan, pair = work.plan, work.plan.pair
    if plan.gives_up_predecessor:
        report.tell(Finding(pair.name, pair.pairing.to, "moved", message=f"from {plan.predecessor}"))
    if plan.whole:
        _tell_whole_file(work, plan.whole, report)
    for duplicate in () if plan.is_untouched else pair.duplicates:
        report.tell(Finding(pair.name, pair.pairing.to, "duplicate", duplicate.name[:200], "it now stands once"))
    for key, operation in plan.operations.items():
        if finding := _result(work, key):
            report.tell(finding)
        elif isinstance(operation, Place) and isinstance(plan.outcomes.get(key), Target):
            report.counts["translated"] += 1
        elif operation.reason in _ONLY_COUNTED:
            report.counts[operation.reason] += 1
        for finding in _broken(plan, operation):
            report.tell(finding)


def _tell_whole_file(work: PlanWork, whole: WholeFile, report: Report) -> None:
    if whole.reason is Reason.OUTDATED:
        report.tell(Finding(work.plan.pair.name, work.plan.pair.pairing.to, "outdated", message=whole.detail))
    for line, message in work.errors():
        report.fail(f"{work.plan.pair.pairing.source}, line {line}: {message}")
    report.counts["translated"] += sum(isinstance(outcome, Target) for outcome in work.outcomes)


def _result(work: PlanWork, key: str) -> Finding | None:
    plan = work.plan
    operation = plan.operations[key]
    outcome = plan.outcomes.get(key)
    if isinstance(outcome, str):
        return finding_for(plan, operation, "failed", outcome)
    if is_outdated(operation):
        return finding_for(plan, operation, "outdated", operation.detail)
    is_written = isinstance(operation, Place) and isinstance(outcome, Target)
    if doubted := work.doubtful.get(plan.pair.indexes.get(key, -1)):
        how = "marked for review" if is_written else "left out"
        return finding_for(plan, operation, "doubtful", f"{how}, with confidence {doubted.confidence or 0:.2f}")
    if isinstance(outcome, Target) and not is_written:
        return finding_for(plan, operation, "left out", "another part of its plural or list has no translation")
    if operation.reason is Reason.UNFIT:
        return finding_for(
            plan, operation, "unfit", operation.detail + ", so it is translated anew" * (not plan.is_upkeep)
        )
    if operation.reason in (Reason.REMOVED, Reason.PRUNED) and displaced_by(operation):
        return None  # it is named as set aside
    if outcome is None and operation.reason and operation.reason not in _ONLY_COUNTED:
        return finding_for(plan, operation, str(operation.reason), operation.detail)
    return None


def log_warnings(work: PlanWork, notices: Sequence[str]) -> None:
    copied = work.plan.pair.source.copied_prose if work.plan.outcomes else []
    advice = [
        (line, f"{name} looks like text and is copied; add it to text_names to have it translated")
        for line, name in copied
    ]
    for line, warning in (*work.warnings(), *advice):
        if warning not in notices:
            log.warning("warning: %s, line %d: %s", work.plan.pair.pairing.source, line, warning)
