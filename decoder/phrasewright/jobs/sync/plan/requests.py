"""What a run was asked to do beyond the rules: approve, translate again, restore, and take in reviewers' decisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.document import Purpose
from phrasewright.files.formats.plural_forms import spellings
from phrasewright.files.memories.decisions import Decision
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Leave, Operation, Place, Reason, Translate
from phrasewright.jobs.sync.project.settings import matches
from phrasewright.jobs.sync.reading.authors import Text, record_for
from phrasewright.jobs.sync.record.digests import spelling
from phrasewright.jobs.sync.record.records import Record
from phrasewright.quality.profiles import Profile


@dataclass(frozen=True)
class Requests:
    """Keys may have wildcards."""

    retranslate: Sequence[str] = ()
    approve: Sequence[str] = ()
    restore: Sequence[str] = ()
    decisions: Sequence[Decision] = ()


class Refusal(NamedTuple):
    decision: Decision
    cause: str

    def __str__(self) -> str:
        decision = self.decision
        subject = f"{decision.file}: {decision.key or decision.source[:60]!r} in {decision.language}"
        return f"{subject}: the decision for {decision.target!r} is not used: {self.cause}"


class RequestHandler:
    """Changes plans as it was told to, and knows afterwards what it could not do."""

    def __init__(self, requests: Requests) -> None:
        self._given = requests
        self._unused_names = {*requests.retranslate, *requests.approve}
        self._unrestored = set(requests.restore)
        self._failures: list[str] = []
        self._refusals: list[Refusal] = []
        self._decisions: dict[tuple[str, str, str], list[Decision]] = defaultdict(list)
        for each in requests.decisions:
            self._decisions[each.file, each.language, each.key or each.source].append(each)

    def apply(self, plan: FilePlan, aside: Iterable[Text]) -> None:
        if self._given == Requests():
            return
        restorable = {text.key: text for text in aside if text.file == plan.pair.name and self._is_wanted_back(text)}
        for key, operation in list(plan.operations.items()):
            if operation.source is None or operation.source.is_constant:
                continue
            decided = self._by_reviewers(plan, operation)
            if key in restorable:
                plan.operations[key] = self._restored(plan, operation, restorable[key])
            else:
                plan.operations[key] = decided or self._by_name(plan, operation)

    def failures(self) -> Iterator[str]:
        yield from self._failures
        for name in sorted(self._unused_names):
            yield f"no translated string has the key {name!r}"
        for name in sorted(self._unrestored):
            yield f"nothing is set aside under {name!r} whose key the source has; `phrasewright aside` lists it all"

    def refusals(self) -> list[Refusal]:
        """The reviewers' decisions that have not been used."""
        left = [each for decisions in self._decisions.values() for each in decisions]
        return self._refusals + [Refusal(each, "the source has no such string any more") for each in left]

    def _is_wanted_back(self, text: Text) -> bool:
        return matches(text.key, list(self._given.restore))

    def _restored(self, plan: FilePlan, operation: Operation, text: Text) -> Operation:
        assert operation.source
        self._unrestored -= {name for name in self._unrestored if matches(text.key, [name])}
        if problem := refusal_of(operation.source, text.text, Profile.CHECK, plan.pair.purpose):
            self._failures.append(f"{plan.pair.name}: {plan.pair.label(text.key)!r} is not restored: {problem}")
            return operation
        record = record_for(operation.source, Record("", "", "person"))
        return Place(operation.source, operation.old, text, record, Reason.RESTORED)

    def _by_name(self, plan: FilePlan, operation: Operation) -> Operation:
        source = operation.source
        text = operation.new if isinstance(operation, Place) else operation.old
        if text is None or source is None:
            return operation
        key = source.key
        self._unused_names -= {name for name in self._unused_names if matches(key, [name])}
        is_settled = isinstance(operation, Keep | Place)
        if _names(self._given.approve, key) or (is_settled and matches(key, list(self._given.approve))):
            if problem := refusal_of(source, text.text, Profile.CHECK, plan.pair.purpose):
                self._failures.append(f"{plan.pair.name}: {plan.pair.label(key)!r} is not approved: {problem}")
                return operation
            record = record_for(source, Record("", "", "person", is_approved=text.record.is_approved))
            if isinstance(operation, Place):
                return Place(source, operation.old, text, record, Reason.APPROVED)
            return Keep(source, text, record, Reason.APPROVED)
        # A wildcard never matches a person's text.
        is_matched = text.record.author != "person" and matches(key, list(self._given.retranslate))
        if (is_settled or isinstance(operation, Leave)) and (is_matched or _names(self._given.retranslate, key)):
            return Translate(source, operation.old, Reason.AGAIN, must_go=isinstance(operation, Place))
        return operation

    def _by_reviewers(self, plan: FilePlan, operation: Operation) -> Operation | None:
        """A correction goes before an approval, and a later decision before an earlier one."""
        source, pair = operation.source, plan.pair
        assert source
        name = source.key if pair.has_keys else source.segment.text
        files = {pair.pairing.source.as_posix(), pair.name}
        decisions = [each for file in files for each in self._decisions.pop((file, pair.pairing.to, name), ())]
        decisions.sort(key=lambda each: (each.is_correction, each.decided_at))
        chosen = None
        for decision in reversed(decisions):
            obstacle = _obstacle(decision, operation, pair.purpose)
            if chosen and decision.text != chosen.text:
                obstacle = obstacle or "another decision corrects that string"
            if obstacle:
                self._refusals.append(Refusal(decision, obstacle))
            else:
                chosen = chosen or decision
        if chosen is None:
            return None
        record = record_for(source, Record("", "", "person", reviewed_at=chosen.decided_at))
        old = operation.old
        if old and spelling(old.text, source) == spelling(chosen.text, source):
            return Keep(source, old, record, Reason.APPROVED)
        new = Text(pair.name, source.key, chosen.text, record)
        return Place(source, old, new, record, Reason.REVIEWED)


def _names(names: Sequence[str], key: str) -> bool:
    return any(each in names for each in spellings(key))


def _obstacle(decision: Decision, operation: Operation, purpose: Purpose) -> str:
    source = operation.source
    assert source
    if decision.source != source.segment.text:
        return f"its source is now {source.segment.text[:200]!r}"
    profile = Profile.CORRECTION if decision.is_correction else Profile.CHECK
    if problem := refusal_of(source, decision.text, profile, purpose):
        return problem
    text = operation.new if isinstance(operation, Place) else operation.old
    if text is None or text.fault or (isinstance(operation, Translate) and operation.must_go and text.record.is_ours):
        return ""
    if spelling(text.text, source) in (spelling(decision.offered, source), spelling(decision.text, source)):
        return ""
    if not decision.is_correction:
        return f"it approves a text that has since been replaced by {text.text[:200]!r}"
    if text.record.reviewed_at > decision.decided_at:
        return "a later decision corrects that string"
    if not text.record.is_ours and not text.record.reviewed_at:
        return f"the file has been edited since, and says {text.text[:200]!r}"
    return ""
