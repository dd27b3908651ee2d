"""The one rule for a decision: it applies if its place, its source and the text that it replaces are as it saw them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeGuard

from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Unit
from phrasewright.files.formats.plural_forms import form_suffix
from phrasewright.files.memories.decisions import Decision
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Operation, Place, Reason, Translate, standing_text
from phrasewright.jobs.sync.reading.authors import Text, record_for
from phrasewright.jobs.sync.record.digests import spelling
from phrasewright.jobs.sync.record.records import Record
from phrasewright.quality.profiles import Profile

_LONGEST_QUOTE = 200

# It gives a sound text's record, or says why the text is refused.
Vetting = Callable[[FilePlan, Unit, Decision], Record | str]


class Refusal(NamedTuple):
    decision: Decision
    cause: str
    place: tuple[str, str] | None = None  # the file and the key of the string that it saw, if that is still there

    def __str__(self) -> str:
        decision = self.decision
        subject = f"{decision.file}: {decision.key or decision.source[:60]!r} in {decision.language}"
        return f"{subject}: the text {decision.target!r} is not used: {self.cause}"


def as_a_reviewers(plan: FilePlan, source: Unit, decision: Decision) -> Record | str:
    profile = Profile.CORRECTION if decision.is_correction else Profile.CHECK
    problem = refusal_of(source, decision.text_in(source.segment.markup), profile, plan.pair.purpose)
    return problem or Record("", "", "person", reviewed_at=decision.decided_at)


def equal_sources(plan: FilePlan) -> dict[tuple[str, str], list[str]]:
    """Return the keys that have each source. Each form of a plural counts apart."""
    keys = defaultdict(list)
    for key, source in plan.pair.strings.items():
        if not source.is_constant:
            keys[source.segment.text, form_suffix(key)].append(key)
    return keys


class Decisions:
    """Those for one file. `reason` is what a text that they write is reported as."""

    def __init__(self, plan: FilePlan, vetting: Vetting, reason: Reason) -> None:
        self.refusals: list[Refusal] = []
        self._plan = plan
        self._vetting = vetting
        self._reason = reason
        self._equal = equal_sources(plan)
        self._moved = {each.new.key: key for key, each in plan.operations.items() if _moves_within(each, plan)}

    def carry_out(self, decisions: Sequence[Decision]) -> None:
        """A correction goes before an approval, and a later decision before an earlier one."""
        chosen: dict[str, tuple[Decision, Keep | Place]] = {}
        spoiled = set()
        weakest_first = sorted(decisions, key=lambda each: (each.is_correction, each.decided_at))
        for decision in reversed(weakest_first):
            key = self._key_of(decision)
            if key is None:
                self.refusals.append(Refusal(decision, self._why_it_is_lost(decision)))
                continue
            outcome = self._operation_for(decision, self._plan.operations[key])
            if key in chosen and not isinstance(outcome, str) and outcome.text != chosen[key][1].text:
                outcome = "another decision corrects that string"
            if isinstance(outcome, str):
                self._refuse(decision, outcome, key)
                spoiled.add(key)
            else:
                chosen.setdefault(key, (decision, outcome))
        spoiled -= chosen.keys()
        for key, (decision, operation) in chosen.items():
            others = [each for each in self._plan.pair.groups.get(key, ()) if each not in chosen]
            lacking = [each for each in others if each in spoiled or isinstance(self._plan.operations[each], Translate)]
            if lacking:
                self._refuse(
                    decision, f"a plural or a list is decided whole, and {lacking[0]!r} has no usable text", key
                )
            else:
                self._plan.operations[key] = operation

    def _refuse(self, decision: Decision, cause: str, key: str) -> None:
        self.refusals.append(Refusal(decision, cause, (self._plan.pair.name, key)))

    def _key_of(self, decision: Decision) -> str | None:
        """Return the key that the string has now. It must be the very string that was shown, with the same source."""
        key = decision.place or decision.key
        keys = self._equal.get((decision.source, form_suffix(key)), [])
        if not self._plan.pair.has_keys:
            # Equal paragraphs are told apart by their order alone.
            if key and (len(keys) == decision.equal_sources or not decision.equal_sources):
                return key if key in keys else None
            keys = [
                each for each in keys if len(keys) == 1 or self._is_unchanged(decision, self._plan.operations[each])
            ]
            return keys[0] if len(keys) == 1 and not key else None
        if key in keys:
            return key
        if self._moved.get(key) in keys:
            return self._moved[key]
        return keys[0] if len(keys) == decision.equal_sources == 1 else None

    def _why_it_is_lost(self, decision: Decision) -> str:
        pair = self._plan.pair
        source = pair.strings.get(decision.key)
        if source and source.segment.text != decision.source:
            return f"its source is now {source.segment.text[:_LONGEST_QUOTE]!r}"
        if not pair.has_keys and (decision.source, "") in self._equal:
            return "the page has this paragraph another number of times now, or it is not clear which is meant"
        return "the source has no such string any more"

    def _is_unchanged(self, decision: Decision, operation: Operation) -> bool:
        assert operation.source
        present = standing_text(operation)
        seen = [decision.offered, ""] if decision.replaces is None else [decision.replaces]
        return spelling(present.text if present else "", operation.source) in [
            spelling(each, operation.source) for each in seen
        ]

    def _operation_for(self, decision: Decision, operation: Operation) -> Keep | Place | str:
        source, pair = operation.source, self._plan.pair
        assert source
        if pair.ignores(source.key):
            return "the project ignores this key"
        text = decision.text_in(source.segment.markup)
        present = standing_text(operation)
        is_there = present is not None and spelling(present.text, source) == spelling(text, source)
        if not is_there and not self._is_unchanged(decision, operation):
            now = f"says {present.text[:_LONGEST_QUOTE]!r}" if present else "has no text for it"
            return f"the file has been edited since, and {now}"
        record = self._vetting(self._plan, source, decision)
        if isinstance(record, str):
            return record
        if present and is_there and record.is_ours and not present.record.is_ours:
            record = present.record._replace(is_marked=False)  # its words are still the person's
        record = record_for(source, record)
        if present and is_there and present is operation.old:
            # A machine's text that is applied a second time is approved by nobody.
            return Keep(source, present, record, Reason.APPLIED if record.is_ours else Reason.APPROVED)
        return Place(source, operation.old, Text(pair.name, source.key, text, record), record, self._reason)


def _moves_within(operation: Operation, plan: FilePlan) -> TypeGuard[Place]:
    return isinstance(operation, Place) and operation.reason is Reason.MOVED and operation.new.file == plan.pair.name
