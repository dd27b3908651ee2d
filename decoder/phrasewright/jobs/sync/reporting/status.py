"""How far one language has come."""

from collections import Counter

from phrasewright.files.checking import refusal_of
from phrasewright.jobs.sync.plan.operations import FilePlan, Leave, Operation, Reason, is_outdated
from phrasewright.jobs.sync.plan.planning import LanguagePlan
from phrasewright.quality.profiles import Profile

STATES = ("people", "machine", "outdated", "missing", "broken")


def counts_of(planned: LanguagePlan) -> Counter[str]:
    """Count each string of the source once. Each form of a plural is a string."""
    counts: Counter[str] = Counter()
    for plan in planned.files:
        if plan.whole:
            record = plan.whole.record
            counts[
                "missing"
                if not record
                else "outdated"
                if record.is_outdated
                else "machine"
                if record.is_ours
                else "people"
            ] += 1
        for key, operation in plan.operations.items():
            if operation.source and not operation.source.is_constant and not plan.pair.ignores(key):
                counts[_state_of(plan, operation)] += 1
    return counts


def _state_of(plan: FilePlan, operation: Operation) -> str:
    assert operation.source
    if operation.reason in (Reason.BROKEN, Reason.UNFIT):
        return "broken"
    if is_outdated(operation) or operation.reason in (Reason.STALE, Reason.REPLACED):
        return "outdated"
    record = operation.record
    if isinstance(operation, Leave) and operation.old and not operation.old.fault:
        record = operation.old.record
    if record is None or record.author == "failed" or operation.text is None:
        return "missing"
    if refusal_of(operation.source, operation.text, Profile.CHECK, plan.pair.purpose):
        return "broken"
    return "people" if record.author == "person" else "machine"
