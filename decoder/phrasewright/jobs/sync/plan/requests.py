"""What a run was asked to do beyond the rules: approve, translate again, restore, and take in reviewers' decisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from phrasewright.files.checking import refusal_of
from phrasewright.files.formats.plural_forms import spellings
from phrasewright.files.memories.decisions import Decision
from phrasewright.jobs.sync.plan.deciding import Decisions, Refusal, Vetting, as_a_reviewers
from phrasewright.jobs.sync.plan.operations import FilePlan, Keep, Leave, Operation, Place, Reason, Translate
from phrasewright.jobs.sync.project.settings import matches
from phrasewright.jobs.sync.reading.authors import Text, record_for
from phrasewright.jobs.sync.record.records import Record
from phrasewright.quality.profiles import Profile


@dataclass(frozen=True)
class Requests:
    """Keys may have wildcards."""

    retranslate: Sequence[str] = ()
    approve: Sequence[str] = ()
    restore: Sequence[str] = ()
    decisions: Sequence[Decision] = ()
    vetting: Vetting = as_a_reviewers
    reason: Reason = Reason.REVIEWED  # for a text that a decision writes


class RequestHandler:
    """Changes plans as it was told to, and knows afterwards what it could not do."""

    def __init__(self, requests: Requests) -> None:
        self._given = requests
        self._unused_names = {*requests.retranslate, *requests.approve}
        self._unrestored = set(requests.restore)
        self._failures: list[str] = []
        self._refusals: list[Refusal] = []
        self._decisions: dict[tuple[str, str], list[Decision]] = defaultdict(list)
        for each in requests.decisions:
            self._decisions[each.file, each.language].append(each)

    def follow_orders(self, plan: FilePlan, aside: Iterable[Text]) -> None:
        if not (self._given.retranslate or self._given.approve or self._given.restore):
            return
        restorable = {text.key: text for text in aside if text.file == plan.pair.name and self._is_wanted_back(text)}
        for key, operation in list(plan.operations.items()):
            if operation.source is None or operation.source.is_constant:
                continue
            if key in restorable:
                plan.operations[key] = self._restored(plan, operation, restorable[key])
            else:
                plan.operations[key] = self._by_name(plan, operation)
        plan.vanished = [key for key in plan.vanished if plan.operations[key].reason is not Reason.APPROVED]

    def take_decisions(self, plan: FilePlan) -> None:
        pair = plan.pair
        files = dict.fromkeys([pair.pairing.source.as_posix(), pair.name, plan.predecessor])
        if own := [each for file in files for each in self._decisions.pop((file, pair.pairing.to), ())]:
            decisions = Decisions(plan, self._given.vetting, self._given.reason)
            decisions.carry_out(own)
            self._refusals += decisions.refusals

    def failures(self) -> Iterator[str]:
        yield from self._failures
        for name in sorted(self._unused_names):
            yield f"no translated string has the key {name!r}"
        for name in sorted(self._unrestored):
            yield f"{name!r} is not restored: it must be both a key of the source and listed by `phrasewright aside`"

    def refusals(self) -> list[Refusal]:
        """Return the reviewers' decisions that have not been used."""
        left = [each for decisions in self._decisions.values() for each in decisions]
        return self._refusals + [
            Refusal(each, "the project has no such file in that language, or cannot read it") for each in left
        ]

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


def _names(names: Sequence[str], key: str) -> bool:
    return any(each in names for each in spellings(key))
