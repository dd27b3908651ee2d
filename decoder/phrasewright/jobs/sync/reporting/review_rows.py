"""What a run puts on the review page."""

from collections.abc import Sequence
from dataclasses import replace

from phrasewright.jobs.review.page import ReviewPage, Status
from phrasewright.jobs.sync.plan.operations import Operation, Place, is_outdated
from phrasewright.jobs.sync.plan.requests import Refusal
from phrasewright.jobs.sync.reporting.alignments import Alignments
from phrasewright.jobs.sync.writing.translating import PlanWork
from phrasewright_client.segments import Translation


def add_to_review(work: PlanWork, page: ReviewPage, alignments: Alignments, refusals: Sequence[Refusal]) -> None:
    pair = work.plan.pair
    file = pair.pairing.source.as_posix()
    languages = pair.purpose.source, pair.pairing.to
    if not pair.strings:
        for unit, result in work.results():
            page.add(file, *languages, unit, result, Status(pair.name))
    results = {id(unit): result for unit, result in work.results()}
    refused = {
        each.decision.key or each.decision.source: each
        for each in refusals
        if each.decision.language == pair.pairing.to and each.decision.file in (file, pair.name)
    }
    for operation in work.plan.operations.values():
        source = operation.source
        if source is None or source.is_constant:
            continue
        shown = _shown(operation, results.get(id(source)), alignments)
        if shown is None:
            continue
        refusal = refused.get(source.key if pair.has_keys else source.segment.text)
        record = operation.record
        is_written = isinstance(operation, Place) and operation.record.author != "failed"
        status = Status(
            pair.name,
            is_a_persons=record is not None and record.author == "person" and not record.is_outdated,
            is_left_out=pair.indexes[source.key] in work.doubtful and not is_written,
            is_reused=record is not None
            and record.author == "machine"
            and record.confidence == 0
            and not record.is_searched,
            refused=refusal.decision.target if refusal else "",
            refusal=refusal.cause if refusal else "",
        )
        page.add(file, *languages, source if pair.has_keys else replace(source, key=""), shown, status)


def _shown(operation: Operation, result: Translation | str | None, alignments: Alignments) -> Translation | str | None:
    """This run's result, or else what the file has."""
    if is_outdated(operation):
        notes = [f"outdated: {operation.detail}"]
        if isinstance(result, Translation):
            notes.append(f"our suggestion: {result.text}")
        return Translation(operation.text or "", 0, (), tuple(notes))
    record = operation.record or (operation.old and operation.old.record)
    if result is not None or not record or operation.text is None or operation.source is None:
        return result
    if record.author == "person":
        return Translation(operation.text, 0, (), ())
    earlier = alignments.of(operation.source, operation.text)
    return replace(earlier, confidence=record.confidence, draft="kept" if record.is_draft else "")
