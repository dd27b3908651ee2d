"""Gets the translations that a plan asks for, and then settles what each of those operations comes to."""

from collections.abc import Iterator
from dataclasses import replace

from phrasewright.files.formats.document import Outcome, Target
from phrasewright.files.memories.memory import Example, Memory
from phrasewright.jobs.batch.journal import Journal
from phrasewright.jobs.sync.authors import Text, record_for
from phrasewright.jobs.sync.lock import WHOLE_FILE, Record
from phrasewright.jobs.sync.operations import FilePlan, Operation
from phrasewright.jobs.sync.wording import earlier_spelling
from phrasewright.jobs.wording.labels import quoted_in
from phrasewright.jobs.work import Policy, Work
from phrasewright_client.segments import Hint, Segment, Translation


class PlanWork(Work):
    """The work on a source, of which only some units are wanted.

    `own` is what people have translated elsewhere in the project. With `suggests`, outdated strings are translated too.
    """

    def __init__(self, plan: FilePlan, policy: Policy, own: Memory | None = None, suggests: bool = False) -> None:
        super().__init__(plan.pair.source, replace(policy, retranslate=True))
        self.plan = plan
        self.units = plan.pair.units
        self.journal: Journal | None = None
        self.is_in_second_round = False
        self._own = own or Memory()
        self._wanted: dict[int, Operation] = {}
        inner = {paragraph.index: paragraph.inner for paragraph in plan.pair.paragraphs}
        for key, operation in plan.operations.items():
            if operation.action != "translate" and not (suggests and operation.is_outdated):
                continue
            if operation.source is None:
                self._wanted = dict.fromkeys(range(len(self.units)), operation)
            else:
                index = plan.pair.indexes[key]
                self._wanted |= dict.fromkeys([index, *inner.get(index, ())], operation)

    def __len__(self) -> int:
        return len(self._wanted)

    def is_all_written(self) -> bool:
        """Call it once the plan is settled."""
        return all(self.plan.operations[each.key].action == "place" for each in self._wanted.values())

    def quotes_labels(self) -> bool:
        return any(quoted_in(self.units[index]) for index in self._wanted)

    def wants(self, index: int) -> bool:
        """A string that quotes a label waits for the second round, in which that label has its translation."""
        is_its_round = index in self._wanted and bool(quoted_in(self.units[index])) == self.is_in_second_round
        return is_its_round and not self.outcomes[index]

    def known(self, index: int) -> Target | None:
        if self._wanted[index].is_redone:
            return None
        if found := super().known(index):
            return found
        may_guess = self._policy.min_confidence is None and self._is_first_try(index)
        if may_guess and (match := self._own.find(self.units[index])):
            # The same words under another key may mean something else, so it is a guess, to be reviewed.
            note = "a person translated the same source so, under another key"
            return Target(match.text, translation=Translation(match.text, 0, (), (note,), confidence=0))
        return None

    def requests(self) -> Iterator[tuple[int, Segment]]:
        target = self.plan.pair.target
        for index in self._wanted:
            if target and (refusal := target.refusal(self.units[index])):
                self.outcomes[index] = refusal
        return super().requests()

    def hints(self, index: int) -> list[Hint]:
        return self._own.hints(self.units[index]) + super().hints(index)

    def _is_first_try(self, index: int) -> bool:
        return self._wanted[index].reason != "again" and self.document.takes_memory

    def example(self, index: int) -> Example | None:
        """The string's own old text, if it is known what that translates. Otherwise it could not be guarded."""
        old = self._wanted[index].old
        if old and old.record.source_text and not old.fault and self._is_first_try(index):
            return Example(old.record.source_text, old.text)
        if (
            old
            and old.record.is_ours
            and (source := earlier_spelling(self.units[index].segment.text, old.record.source))
        ):
            return Example(source, old.text) if self._wanted[index].reason == "stale" else None
        return self._own.similar(self.units[index]) or super().example(index)

    def copied_expressions(self) -> dict[str, int]:
        placed = {key for key, each in self.plan.operations.items() if each.action == "place"}
        return {key: line for key, line in self.document.expressions.items() if key in placed}

    def warnings(self) -> Iterator[tuple[int, str]]:
        return ((line, warning) for line, warning in super().warnings() if not warning.endswith("under another key"))


def settle(work: PlanWork, marks_for_review: bool) -> None:
    """Afterwards no operation of the plan is "translate", except for a file that is one whole."""
    plan, pair = work.plan, work.plan.pair
    waiting = [each for each in plan.operations.values() if each.action == "translate" and each.source]
    for operation in waiting:
        operation.outcome = _usable(work.outcomes[pair.indexes[operation.key]], operation, marks_for_review)
    lacking = {each.key for each in waiting if not isinstance(each.outcome, Target)}
    settled = []
    for operation in waiting:
        group = [plan.operations[key] for key in pair.groups.get(operation.key, [operation.key])]
        settled.append(_settled(plan, operation, group, lacking))
    for operation in settled:
        plan.add(operation)
    for keys in {tuple(pair.groups[key]) for key in lacking if key in pair.groups}:
        _leave_out_values_alone(plan, [plan.operations[key] for key in keys])


def _usable(outcome: Outcome, operation: Operation, marks_for_review: bool) -> Outcome:
    if not isinstance(outcome, Target):
        return outcome
    is_drafted = outcome.translation is not None and outcome.translation.is_drafted
    if outcome.is_doubtful and not is_drafted and operation.reason == "replaced":
        return None  # the gate never removes a person's text
    if not marks_for_review and not outcome.is_doubtful:
        return replace(outcome, is_reviewed=True)
    return outcome


def _settled(plan: FilePlan, operation: Operation, group: list[Operation], lacking: set[str]) -> Operation:
    pair, source, old = plan.pair, operation.source, operation.old
    assert source
    is_plural = source.plural_form is not None
    has_gap = any(each.key in lacking and (each.must_go or not each.old) for each in group)
    others_stay = any(_stays(each, lacking) for each in group)
    cannot_lack = pair.has_paragraphs or pair.source.shows_key_if_missing or (pair.is_in_place and old is not None)
    # A list, or a plural that is begun, cannot do without this member.
    if others_stay and not pair.source.is_bilingual and (old is not None or not is_plural):
        cannot_lack = True

    if isinstance(operation.outcome, Target) and (not has_gap or cannot_lack or (others_stay and old is not None)):
        translation = operation.outcome.translation
        record = Record("", "", "machine")
        if translation:
            is_searched = bool(translation.alignment) and translation.confidence is None and not translation.is_drafted
            record = record._replace(
                confidence=translation.confidence, is_draft=translation.is_drafted, is_searched=is_searched
            )
        return _placed(operation, operation.outcome.text, record)
    if old and not operation.must_go:
        return _left(operation)
    if cannot_lack:
        return _placed(operation, source.segment.text, Record("", "", "failed", is_marked=True))
    if old:
        return replace(operation, action="remove")
    return replace(operation, action="leave")


def _stays(operation: Operation, lacking: set[str]) -> bool:
    if operation.source is None or operation.source.is_constant:
        return False
    if operation.action == "translate":
        return operation.key in lacking and operation.old is not None and not operation.must_go
    return operation.text is not None


def _placed(operation: Operation, text: str, record: Record) -> Operation:
    assert operation.source
    record = record_for(operation.source, record)
    return replace(operation, action="place", new=Text("", operation.key, text, record), record=record)


def _left(operation: Operation) -> Operation:
    assert operation.old
    if operation.reason != "replaced":
        return replace(operation, action="leave")
    outdated = operation.old.record._replace(is_outdated=True, is_marked=True)
    return replace(operation, action="keep", reason="outdated", record=outdated)


def _leave_out_values_alone(plan: FilePlan, group: list[Operation]) -> None:
    """A list whose texts are all left out does not come with its links and numbers only."""
    if any(each.text is not None for each in group if each.source and not each.source.is_constant):
        return
    for operation in group:
        if operation.source and operation.source.is_constant:
            plan.add(replace(operation, action="remove" if operation.old else "leave"))


def whole_file(work: PlanWork) -> tuple[bytes, Record] | None:
    """For a format whose paragraphs cannot be carried over, such as Word's."""
    operation = work.plan.operations.get(WHOLE_FILE)
    if operation is None or operation.source or operation.old or operation.action != "translate":
        return None
    has_failed = any(isinstance(outcome, str) for outcome in work.outcomes)
    return work.document.write(work.outcomes), Record(
        work.plan.pair.source_digest, "", "failed" if has_failed else "machine"
    )
