"""Plans and their results in words."""

import logging
from collections.abc import Iterator, Sequence

from phrasewright.errors import InputError
from phrasewright.files.formats.document import Target
from phrasewright.files.memories.memory import problem_with
from phrasewright.jobs.checks.findings import Finding, Report
from phrasewright.jobs.sync.editing import edit
from phrasewright.jobs.sync.leftovers import Leftover
from phrasewright.jobs.sync.lock import Aside
from phrasewright.jobs.sync.operations import FilePlan, Operation
from phrasewright.jobs.sync.translating import PlanWork

log = logging.getLogger("phrasewright")

_ONLY_COUNTED = ("adopted", "edited", "approved", "copied")


def finding_for(plan: FilePlan, operation: Operation, kind: str, message: str = "") -> Finding:
    pair = plan.pair
    label = pair.label(operation.key) if pair.has_keys or pair.has_paragraphs else ""
    if operation.old:
        return Finding(pair.name, pair.pairing.to, kind, label, message, operation.old.line)
    has_source_file = not pair.pairing.catalogues
    place = (pair.pairing.source.as_posix(), operation.source.line) if operation.source and has_source_file else None
    return Finding(pair.name, pair.pairing.to, kind, label, message, source_place=place)


def _broken(plan: FilePlan, operation: Operation) -> Iterator[Finding]:
    """A text that stays, and whose variables differ from its source's."""
    source, record = operation.source, operation.record
    if source is None or source.is_constant or record is None or record.is_ours or operation.is_outdated:
        return
    if operation.old and operation.old.is_constant:
        return
    if problem := problem_with(source, operation.text or "", tags=False):
        yield finding_for(plan, operation, "broken", problem)


def planned(plan: FilePlan, min_confidence: float | None) -> Iterator[Finding]:
    """What a run would do."""
    pair = plan.pair
    is_quiet = True
    for operation in plan.operations.values():
        record = operation.record
        is_only_noted = operation.action == "keep" and operation.reason in _ONLY_COUNTED
        if operation.reason and not is_only_noted:
            is_quiet = False
            details = [operation.detail]
            if operation.displaced and operation.reason != "moved" and not operation.displaced.fault:
                details.append(f"{operation.displaced.text[:200]!r} is to be set aside")
            kind = "extra" if operation.reason == "removed" else operation.reason
            if kind == "copied":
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


def _change_outside_text(plan: FilePlan) -> str:
    pair = plan.pair
    if pair.has_keys:
        return "an obsolete entry is needed again" if pair.target and pair.target.data != pair.on_disk else ""
    try:
        has_changed = pair.has_paragraphs and edit(plan).data != pair.on_disk
    except InputError as error:
        return str(error)
    return "the source has changed outside its text" if has_changed else ""


def orphaned(orphan: Leftover, language: str) -> Finding:
    advice = "--prune sets its texts aside and deletes it" if orphan.is_understood else "delete it"
    return Finding(orphan.name, language, "orphan", message=f"its source is gone; {advice}")


def set_aside(aside: Aside, label: str) -> Finding:
    return Finding(aside.file, aside.language, "set aside", label, f"{aside.text!r} ({aside.reason})")


def tell_done(work: PlanWork, report: Report) -> None:
    plan, pair = work.plan, work.plan.pair
    if plan.gives_up_predecessor:
        report.tell(Finding(pair.name, pair.pairing.to, "moved", message=f"from {plan.predecessor}"))
    for operation in plan.operations.values():
        if operation.action == "translate":
            _tell_whole_file(work, report)
        elif finding := _result(work, operation):
            report.tell(finding)
        elif operation.action == "place" and isinstance(operation.outcome, Target):
            report.counts["translated"] += 1
        elif operation.reason in _ONLY_COUNTED:
            report.counts[operation.reason] += 1
        for finding in _broken(plan, operation):
            report.tell(finding)


def _tell_whole_file(work: PlanWork, report: Report) -> None:
    for line, message in work.errors():
        report.fail(f"{work.plan.pair.pairing.source}, line {line}: {message}")
    report.counts["translated"] += sum(isinstance(outcome, Target) for outcome in work.outcomes)


def _result(work: PlanWork, operation: Operation) -> Finding | None:
    plan, outcome = work.plan, operation.outcome
    if isinstance(outcome, str):
        return finding_for(plan, operation, "failed", outcome)
    if operation.is_outdated:
        return finding_for(plan, operation, "outdated", operation.detail)
    is_written = operation.action == "place" and isinstance(outcome, Target)
    if doubted := work.doubtful.get(plan.pair.indexes.get(operation.key, -1)):
        how = "marked for review" if is_written else "left out"
        return finding_for(plan, operation, "doubtful", f"{how}, with confidence {doubted.confidence or 0:.2f}")
    if isinstance(outcome, Target) and not is_written:
        return finding_for(plan, operation, "left out", "another part of its plural or list has no translation")
    if operation.reason == "unfit":
        return finding_for(plan, operation, "unfit", f"{operation.detail}, so it is translated anew")
    if operation.reason in ("removed", "pruned") and operation.displaced:
        return None  # it is named as set aside
    if outcome is None and operation.reason and operation.reason not in _ONLY_COUNTED:
        return finding_for(plan, operation, operation.reason, operation.detail)
    return None


def log_warnings(work: PlanWork, notices: Sequence[str]) -> None:
    for line, warning in work.warnings():
        if warning not in notices:
            log.warning("warning: %s, line %d: %s", work.plan.pair.pairing.source, line, warning)
