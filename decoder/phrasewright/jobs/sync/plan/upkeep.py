"""Reduces a plan to what needs no model, for a language that is kept up and not translated."""

from dataclasses import replace

from phrasewright.jobs.sync.plan.changed_sources import outdated
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Leave, Operation, Place, Reason, Remove, Translate
from phrasewright.jobs.sync.reading.authors import record_for
from phrasewright.jobs.sync.reading.faults import Fault


def reduce_to_upkeep(plan: FilePlan) -> None:
    """Texts still follow their keys, and still go when they would be wrong. Nothing is added."""
    plan.is_upkeep = True
    for key, operation in plan.operations.items():
        plan.operations[key] = _with_no_new_text(plan, operation)
    if not _changes_its_file(plan):
        _leave_as_it_is(plan)


def _with_no_new_text(plan: FilePlan, operation: Operation) -> Operation:
    source, old = operation.source, operation.old
    if isinstance(operation, Remove) and not operation.old.is_known and operation.reason is not Reason.PRUNED:
        has_lost_its_plural = source is None and not plan.pair.source.is_bilingual
        return operation if has_lost_its_plural else Leave(source, old)
    if isinstance(operation, Place) and operation.reason is Reason.COPIED and (old is None or old.fault):
        return Leave(source, old)
    if not isinstance(operation, Translate):
        return operation
    if old is None:
        return Leave(source)
    if operation.reason is Reason.REPLACED:
        return outdated(operation.source, old)
    if (
        old.fault in (Fault.COPY, Fault.STAND_IN)
        and not operation.must_go
        and old.text == operation.source.segment.text
    ):
        # The lock notes that the source stands in here, so that this entry follows its key too.
        return Keep(source, old, record_for(operation.source, old.record._replace(author="failed")))
    if old.fault is Fault.STAND_IN and operation.must_go:
        return replace(operation, reason=Reason.STALE, detail="it is a copy of an earlier source")
    if old.record.author == "unknown" and operation.reason is Reason.STALE:
        return Leave(source, old)  # it is marked for review already
    return operation if operation.must_go else Leave(source, old)


def _changes_its_file(plan: FilePlan) -> bool:
    """A kept-up file is not tidied. It is written only for a text that comes, goes or gets another mark."""
    if not plan.pair.stored.by_key and not plan.predecessor:
        # Seen for the first time, it has nothing to follow. Only a user's request or a text from elsewhere counts.
        asked = (Reason.APPROVED, Reason.REVIEWED, Reason.APPLIED, Reason.RESTORED, Reason.PRUNED, Reason.MOVED)
        return any(each.reason in asked for each in plan.operations.values())
    return bool(plan.predecessor) or any(map(_writes, plan.operations.values()))


def _writes(operation: Operation) -> bool:
    if isinstance(operation, Keep):
        return operation.record.is_marked != operation.old.record.is_marked and not operation.old.fault
    return not isinstance(operation, Leave) and not (isinstance(operation, Place) and operation.is_optional)


def _leave_as_it_is(plan: FilePlan) -> None:
    plan.is_untouched = True
    for key, operation in plan.operations.items():
        if not isinstance(operation, Keep | Leave):
            plan.operations[key] = Leave(operation.source, operation.old)
