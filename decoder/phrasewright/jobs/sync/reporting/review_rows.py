"""What a run puts on the review page."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from phrasewright.files.formats.document import Target
from phrasewright.files.formats.plural_forms import form_suffix
from phrasewright.jobs.review.page import ReviewPage, Status
from phrasewright.jobs.sync.plan.deciding import Refusal, equal_sources
from phrasewright.jobs.sync.plan.operations import Leave, Operation, Place, is_outdated, standing_text
from phrasewright.jobs.sync.record.records import Aside
from phrasewright.jobs.sync.reporting.alignments import Alignments
from phrasewright.jobs.sync.writing.translating import PlanWork
from phrasewright_client.segments import Translation


def add_to_review(
    work: PlanWork, page: ReviewPage, alignments: Alignments, refusals: Sequence[Refusal], aside: Collection[Aside]
) -> None:
    pair = work.plan.pair
    file = pair.pairing.source.as_posix()
    languages = pair.purpose.source, pair.pairing.to
    if not pair.strings:
        for unit, result in work.results():
            page.add(file, *languages, unit, result, Status(pair.name))
    results = {id(unit): result for unit, result in work.results()}
    refused = {each.place[1]: each for each in refusals if each.place and each.place[0] == pair.name}
    unfit = {each.key: each for each in aside if each.file == pair.name and each.reason == "unfit"}
    equal = equal_sources(work.plan)
    for key, operation in work.plan.operations.items():
        source = operation.source
        if source is None or source.is_constant:
            continue
        shown = _shown(operation, results.get(id(source)), alignments)
        if shown is None:
            continue
        group = pair.groups.get(key, [])
        status = _status(work, operation, work.lines.get(key, 0))._replace(
            place="" if pair.has_keys else key,
            equal_sources=len(equal[source.segment.text, form_suffix(key)]),
            group=group[0] if len(group) > 1 else "",
        )
        if key in refused:
            status = status._replace(refused=refused[key].decision.target, refusal=refused[key].cause)
        if key in unfit and not status.is_a_persons:
            status = status._replace(set_aside=unfit[key].text, earlier_source=unfit[key].record.source_text or "")
        page.add(file, *languages, source if pair.has_keys else replace(source, key=""), shown, status)


def _status(work: PlanWork, operation: Operation, line: int) -> Status:
    assert operation.source
    record = operation.record or (operation.old.record if operation.old else None)
    is_absent = operation.text is None or (record is not None and record.author == "failed")
    is_absent = is_absent or (isinstance(operation, Leave) and standing_text(operation) is None)
    has_a_result = isinstance(work.plan.outcomes.get(operation.source.key), Target)
    is_gated = has_a_result or work.plan.pair.indexes[operation.source.key] in work.doubtful
    return Status(
        work.plan.pair.name,
        line,
        is_a_persons=bool(record and record.author == "person" and not is_absent and operation.record),
        is_outdated=is_outdated(operation),
        is_left_out=is_gated and (is_absent or not isinstance(operation, Place)),
        is_reused=bool(record and record.author == "machine" and record.confidence == 0 and not record.is_by_a_model),
        replaces="" if is_absent else operation.text,
        earlier_source=(record and is_outdated(operation) and record.source_text) or "",
    )


def _shown(operation: Operation, result: Translation | str | None, alignments: Alignments) -> Translation | str | None:
    """This run's result, or else what the file has."""
    if is_outdated(operation):
        notes = ["outdated: its source has changed"]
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
