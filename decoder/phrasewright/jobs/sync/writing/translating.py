"""Gets the translations that a plan asks for, and then settles what each of those operations comes to."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from phrasewright.files.formats.document import Outcome, Target
from phrasewright.files.memories.memory import Example, Memory
from phrasewright.jobs.batch.journal import Journal
from phrasewright.jobs.sync.plan.operations import (
    FilePlan,
    Keep,
    Leave,
    Operation,
    Place,
    Reason,
    Remove,
    Translate,
    is_outdated,
)
from phrasewright.jobs.sync.reading.authors import Text, record_for
from phrasewright.jobs.sync.record.records import Record
from phrasewright.jobs.wording.labels import quoted_in
from phrasewright.jobs.work import Policy, Work
from phrasewright.text.spelling import gist
from phrasewright_client.segments import Segment, Translation


class PlanWork(Work):
    """The work on a source, of which only some units are wanted.

    `own` is what people have translated elsewhere in the project. With `suggests`, outdated strings are translated too.
    """

    def __init__(self, plan: FilePlan, policy: Policy, own: Memory | None = None, suggests: bool = False) -> None:
        super().__init__(plan.pair.source, replace(policy, retranslate=True))
        self.plan = plan
        self.units = plan.pair.units
        self.journal: Journal | None = None
        self.lines: dict[str, int] = {}  # of the texts in the file as it was written, by key
        self.is_for_review = suggests
        self.is_in_second_round = False
        self._own = own or Memory()
        self._wanted: dict[int, Operation | None] = {}  # a file that is one whole has no operations
        if plan.whole and plan.whole.record is None:
            self._wanted = dict.fromkeys(range(len(self.units)))
        inner = {paragraph.index: paragraph.inner for paragraph in plan.pair.paragraphs}
        for key, operation in () if plan.is_upkeep else plan.operations.items():
            if isinstance(operation, Translate) or (suggests and is_outdated(operation)):
                index = plan.pair.indexes[key]
                self._wanted |= dict.fromkeys([index, *inner.get(index, ())], operation)

    def __len__(self) -> int:
        return len(self._wanted)

    def is_all_written(self) -> bool:
        """Call it once the plan is settled."""
        return not self.plan.whole and all(isinstance(self.plan.operations[key], Place) for key in self.plan.outcomes)

    def wanted_sources(self) -> list[str]:
        return [self.units[index].segment.text for index in self._wanted]

    def quotes_labels(self) -> bool:
        return any(quoted_in(self.units[index]) for index in self._wanted)

    def wants(self, index: int) -> bool:
        """A string that quotes a label waits for the second round, in which that label has its translation."""
        is_its_round = index in self._wanted and bool(quoted_in(self.units[index])) == self.is_in_second_round
        return is_its_round and not self.outcomes[index]

    def known(self, index: int) -> Target | None:
        operation = self._wanted[index]
        if isinstance(operation, Translate) and operation.lacks_a_term:
            return None
        if found := super().known(index):
            return found
        may_guess = self._policy.min_confidence is None and self._is_first_try(index)
        if may_guess and (match := self._own.find(self.units[index])):
            # The same words under another key may mean something else, so it is a guess, to be reviewed.
            return Target(match.text, translation=Translation(match.text, 0, (), (), confidence=0))
        return None

    def requests(self) -> Iterator[tuple[int, Segment]]:
        target = self.plan.pair.target
        for index in self._wanted:
            if target and (refusal := target.refusal(self.units[index])):
                self.outcomes[index] = refusal
        return super().requests()

    def examples(self, index: int) -> list[Example]:
        return self._own.examples(self.units[index]) or super().examples(index)

    def _is_first_try(self, index: int) -> bool:
        operation = self._wanted[index]
        return not (operation and operation.reason is Reason.AGAIN) and self.document.takes_memory

    def example(self, index: int) -> Example | None:
        """Return the string's own old text, if it is known what that translates. Otherwise it could not be guarded."""
        operation = self._wanted[index]
        old = operation and operation.old
        if old and old.record.source_text and not old.fault and self._is_first_try(index):
            before, now = old.record.source_text, self.units[index].segment.text
            # Our own old text is worth following only through a change that touches no word.
            if not old.record.is_ours or (before != now and gist(before) == gist(now)):
                return Example(before, old.text)
        return self._own.similar(self.units[index]) or super().example(index)

    def copied_expressions(self) -> dict[str, int]:
        placed = {key for key, each in self.plan.operations.items() if isinstance(each, Place)}
        return {key: line for key, line in self.document.expressions.items() if key in placed}


def settle(work: PlanWork, marks_for_review: bool) -> None:
    """Replace each Translate of the plan by what it has come to."""
    plan, pair = work.plan, work.plan.pair
    waiting = {key: each for key, each in plan.operations.items() if isinstance(each, Translate)}
    for key, operation in waiting.items():
        plan.outcomes[key] = _usable(work.outcomes[pair.indexes[key]], operation, marks_for_review)
    lacking = {key for key in waiting if not isinstance(plan.outcomes[key], Target)}
    plan.operations |= {key: _settled(plan, operation, lacking) for key, operation in waiting.items()}
    for keys in {tuple(pair.groups[key]) for key in lacking if key in pair.groups}:
        _leave_out_values_alone(plan, keys)


def _usable(outcome: Outcome, operation: Translate, marks_for_review: bool) -> Outcome:
    if not isinstance(outcome, Target):
        return outcome
    is_gated = outcome.translation is not None and outcome.translation.confidence is not None
    if outcome.is_doubtful and is_gated and operation.reason is Reason.REPLACED:
        return None  # the gate never removes a person's text
    if not marks_for_review and not outcome.is_doubtful:
        return replace(outcome, is_reviewed=True)
    return outcome


def _settled(plan: FilePlan, operation: Translate, lacking: set[str]) -> Operation:
    pair, source, old = plan.pair, operation.source, operation.old
    outcome = plan.outcomes[source.key]
    group = {key: plan.operations[key] for key in pair.groups.get(source.key, [source.key])}
    is_plural = source.plural_form is not None
    has_gap = any(key in lacking and not _stays(each, lacking) for key, each in group.items())
    others_stay = any(_stays(each, lacking) for each in group.values())
    cannot_lack = pair.has_paragraphs or pair.source.shows_key_if_missing or (pair.is_in_place and old is not None)
    # A list, or a plural that is begun, cannot do without this member.
    if others_stay and not pair.source.is_bilingual and (old is not None or not is_plural):
        cannot_lack = True

    if isinstance(outcome, Target) and (not has_gap or cannot_lack or (others_stay and old is not None)):
        translation = outcome.translation
        record = Record("", "", "machine")
        if translation:
            is_searched = bool(translation.alignment) and not translation.confidence and not translation.is_drafted
            record = record._replace(
                confidence=translation.confidence, is_draft=translation.is_drafted, is_searched=is_searched
            )
        return _placed(operation, outcome.text, record)
    if old and not operation.must_go:
        return _left(operation, old)
    if cannot_lack:
        return _placed(operation, source.segment.text, Record("", "", "failed", is_marked=True))
    if old:
        return Remove(source, old, operation.reason, operation.detail)
    return Leave(source, None, operation.reason, operation.detail)


def _stays(operation: Operation, lacking: set[str]) -> bool:
    if operation.source is None or operation.source.is_constant:
        return False
    if isinstance(operation, Translate):
        return operation.source.key in lacking and operation.old is not None and not operation.must_go
    return operation.text is not None


def _placed(operation: Translate, text: str, record: Record) -> Place:
    record = record_for(operation.source, record)
    new = Text("", operation.source.key, text, record)
    return Place(operation.source, operation.old, new, record, operation.reason, operation.detail)


def _left(operation: Translate, old: Text) -> Keep | Leave:
    if operation.reason is not Reason.REPLACED:
        return Leave(operation.source, old, operation.reason, operation.detail)
    outdated = old.record._replace(is_outdated=True, is_marked=True)
    return Keep(operation.source, old, outdated, Reason.OUTDATED, operation.detail)


def _leave_out_values_alone(plan: FilePlan, keys: Sequence[str]) -> None:
    """A list whose texts are all left out does not come with its links and numbers only."""
    group = [plan.operations[key] for key in keys]
    if any(each.text is not None for each in group if each.source and not each.source.is_constant):
        return
    for source, old in ((each.source, each.old) for each in group):
        if source and source.is_constant:
            plan.operations[source.key] = Remove(source, old) if old else Leave(source)
