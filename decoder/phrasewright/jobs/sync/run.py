"""A project's files, compared with its lock, and brought up to date."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path

from tqdm import tqdm

from phrasewright.cache import cache_folder
from phrasewright.catalog import PoorModelError
from phrasewright.errors import InputError, ModelError, PhrasewrightError, UnavailableError, in_words, placed
from phrasewright.files.formats.document import Target, Unit
from phrasewright.files.memories.memory import Memory
from phrasewright.files.memories.translated import read_memories
from phrasewright.files.terms.glossaries import glossary_for
from phrasewright.jobs.batch.journal import STATE_FOLDER, Journal, digest
from phrasewright.jobs.checks.findings import Finding, Report
from phrasewright.jobs.forking import side_by_side
from phrasewright.jobs.review.page import ReviewPage
from phrasewright.jobs.route import Route
from phrasewright.jobs.runner import Run, Runner
from phrasewright.jobs.sync.plan.new_terms import redo_what_lacks_a_term
from phrasewright.jobs.sync.plan.operations import FilePlan, Reason, is_outdated
from phrasewright.jobs.sync.plan.planning import LanguagePlan, plan_language
from phrasewright.jobs.sync.plan.requests import RequestHandler, Requests
from phrasewright.jobs.sync.plan.upkeep import reduce_to_upkeep
from phrasewright.jobs.sync.project.boundary import all_inside, inside
from phrasewright.jobs.sync.project.language_lists import unlisted
from phrasewright.jobs.sync.project.settings import CONFIG_NAME, Config, matches
from phrasewright.jobs.sync.project.targets import pairings
from phrasewright.jobs.sync.record.lock import LOCK_NAME, Lock, LockChangedError
from phrasewright.jobs.sync.reporting import outcomes
from phrasewright.jobs.sync.reporting.alignments import Alignments
from phrasewright.jobs.sync.reporting.review_rows import add_to_review
from phrasewright.jobs.sync.reporting.shipping import hidden_texts
from phrasewright.jobs.sync.reporting.upkeep import WARNINGS_ELSEWHERE, UpkeepReport
from phrasewright.jobs.sync.reporting.warnings import warnings
from phrasewright.jobs.sync.writing.changes import Change, prepare
from phrasewright.jobs.sync.writing.executor import Executor
from phrasewright.jobs.sync.writing.translating import PlanWork, settle
from phrasewright.jobs.wording.labels import Labels
from phrasewright.jobs.wording.names import as_translators_keep_them, marked_names
from phrasewright.jobs.wording.own_name import declared_names
from phrasewright.jobs.work import Policy
from phrasewright.language.address import address_of, is_mostly_informal
from phrasewright.language.codes import base_language, is_pseudo
from phrasewright.language.locale_names import parents_of
from phrasewright.text.terms.glossary import Glossary
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Formality

_MANY_REMOVED = 20
_WORTH_PROCESSES = 500_000  # bytes of translations
_PAIRS_FOR_FORMALITY = 5000

OpenRoute = Callable[[str, Formality | None], Route]


@dataclass(frozen=True)
class SyncOptions:
    languages: Sequence[str] = ()  # by default, all
    requests: Requests = field(default_factory=Requests)
    prunes: bool = False
    prunes_unknown: bool = False
    warns: bool = False
    min_confidence: float | None = None
    review: ReviewPage | None = None


class Project:
    """An error in one file leaves the others to go on, and is in the report."""

    def __init__(self, root: Path, config: Config, options: SyncOptions, report: Report) -> None:
        self._all_pairings = pairings(config, root)
        known = list(dict.fromkeys([*config.targets, *sorted(each.to for each in self._all_pairings)]))
        wanted_languages = _chosen(options.languages, known)
        self.left_out = set(known) - set(wanted_languages)
        self.source = config.source
        self._root = root
        self._config = config
        self._options = options
        self._report = report
        self.pairings = [each for each in self._all_pairings if each.to in wanted_languages]
        self._lock = Lock(root)
        decisions = options.requests.decisions
        wanted = [each for each in decisions if each.language not in self.left_out]
        self._requests = RequestHandler(replace(options.requests, decisions=wanted or ()))

    def languages(self) -> list[str]:
        """A language comes before its variants, which inherit from it."""
        languages = dict.fromkeys(each.to for each in self.pairings)
        return sorted(languages, key=lambda to: any(parent in languages for parent in parents_of(to)))

    def inputs(self) -> list[Path | str | None]:
        """The files that no other output may replace."""
        files = [path for each in self._all_pairings for path in (each.source, each.target)]
        return [*files, CONFIG_NAME, LOCK_NAME, self._config.glossary, *self._config.memory]

    def plan(self, to: str) -> LanguagePlan:
        planned = self.full_plan(to)
        for plan in () if self.is_target(to) else planned.files:
            reduce_to_upkeep(plan)
        return planned

    def full_plan(self, to: str) -> LanguagePlan:
        """Plan as for a target, with a translation for each string that lacks one."""
        own = [each for each in self.pairings if each.to == to]
        # An order such as --approve '*' reaches a language that is only kept up if --to names that language.
        takes_orders = self.is_target(to) or bool(self._options.languages)
        prunes_unknown = self._options.prunes_unknown and takes_orders
        planned = plan_language(self._root, self._config, own, self._lock, self._report, prunes_unknown)
        glossaries = self.glossaries(to) if self.is_target(to) else []
        for plan in planned.files:
            if any(glossaries):
                redo_what_lacks_a_term(plan, glossaries)
            if takes_orders:
                self._requests.follow_orders(plan, planned.aside)
            self._requests.take_decisions(plan)
        return planned

    def is_target(self, to: str) -> bool:
        return to in self._config.targets

    def _reporting_to(self, report: Report, to: str, is_a_check: bool) -> "Project":
        own = copy(self)
        own._report = report if self.is_target(to) else UpkeepReport(report, is_a_check)
        return own

    def plan_telling(self, to: str, report: Report) -> LanguagePlan:
        """Plan, and tell another report of the files that cannot be read."""
        return self._reporting_to(report, to, is_a_check=True).plan(to)

    def is_large(self) -> bool:
        """Say whether it pays to spread the languages over processes."""
        return sum(_size(self._root / each.target) for each in self.pairings) > _WORTH_PROCESSES

    def glossaries(self, to: str) -> list[Glossary]:
        kept = Glossary((name, name, "exact") for name in self._config.keep)
        if is_pseudo(to):
            return []
        if not self._config.glossary or base_language(to) == base_language(self._config.source):
            return [kept]
        inside(self._root, self._config.glossary.replace("{lang}", split_formality(to)[0]))
        terms = glossary_for(
            str(self._root / self._config.glossary),
            self._config.source,
            split_formality(to)[0],
            len(self._config.targets) > 1 or not self.is_target(to),
        )
        return [terms, kept]

    def check(self) -> int:
        """Tells what is out of date, and writes nothing. Gives the number of strings that are to be translated."""
        languages = self.languages()
        if self.is_large() and self._options.requests == Requests():
            checked = side_by_side(self._checked, languages)
        else:
            checked = [self._checked(to) for to in languages]
        told: set[Finding] = set()
        for findings, _ in checked:
            for finding in findings:
                if finding not in told:
                    self._report.tell(finding)
            told.update(finding for finding in findings if not finding.language)
        if self._options.warns:
            for finding in unlisted(self._root, self.pairings, self.source):
                self._report.tell(finding)
        self._tell_what_was_not_done()
        return sum(waiting for _, waiting in checked)

    def _checked(self, to: str) -> tuple[list[Finding], int]:
        findings: list[Finding] = []
        waiting = 0
        own = self._reporting_to(Report(findings.append), to, is_a_check=True)
        with own._failing_alone(to):
            waiting = own._check_language(to)
        return findings, waiting

    def _check_language(self, to: str) -> int:
        waiting = 0
        planned = self.plan(to)
        for plan in planned.files:
            for finding in outcomes.planned(plan, self._options.min_confidence):
                self._report.tell(finding)
            if self._may_change(plan):
                waiting += len(PlanWork(plan, Policy()))
        for orphan in planned.orphans:
            self._report.tell(outcomes.orphaned(orphan, to))
        if self._options.warns and not is_pseudo(to):
            glossaries = self.glossaries(to) if self.is_target(to) else []
            for finding in warnings(planned.files, to, glossaries, self._config.formality_of(to)):
                self._report.tell(finding)
        return waiting

    def sync(self, open_route: OpenRoute) -> None:
        executor = Executor(self._root, self._lock, self._report)
        for to in self.languages():
            own = self._reporting_to(self._report, to, is_a_check=False)
            with self._failing_alone(to):
                own._sync_language(to, open_route, executor)
        self._lock.save()
        self._tell_what_was_not_done()

    def apply(self, languages: Collection[str]) -> None:
        """Write what was decided for these languages, and translate nothing."""
        executor = Executor(self._root, self._lock, self._report)
        own = copy(self)
        own._report = UpkeepReport(self._report, is_a_check=False)
        for to in filter(languages.__contains__, self.languages()):
            with self._failing_alone(to):
                plans = [plan for plan in self.full_plan(to).files if self._may_change(plan)]
                own._write(_for_decisions_alone(plans), (), to, executor)
        self._report.counts.pop(WARNINGS_ELSEWHERE, None)
        self._lock.save()
        self._tell_what_was_not_done()

    def _write(self, works: Sequence[PlanWork], notices: Sequence[str], to: str, executor: Executor) -> list[PlanWork]:
        """Return those that were written."""
        changes = {id(work.plan): change for work in works if (change := self._prepared(work))}
        done = {id(change.plan) for change in executor.carry_out(list(changes.values()), to)}
        written = [work for work in works if id(work.plan) in done]
        for work in written:
            self._tell(work, changes[id(work.plan)], notices)
        return written

    def _sync_language(self, to: str, open_route: OpenRoute, executor: Executor) -> None:
        planned = self.plan(to)
        plans = [plan for plan in planned.files if self._may_change(plan)]
        for finding in (finding for plan in plans for finding in outcomes.vanished(plan)):
            self._report.tell(finding)
        try:
            works, notices = self._translated(plans, to, open_route)
        except (ModelError, PoorModelError, UnavailableError) as error:
            self._report.tell(Finding("", to, "failed", message=f"{to}: {error}"))
            works, notices = _without_a_model(plans), ()
        written = self._write(works, notices, to, executor)
        self._see_to_orphans(planned, executor)
        if is_pseudo(to) or not self.is_target(to):
            return
        alignments = Alignments(self._cache() / f"alignments-{to}.json")
        alignments.keep(written)
        if page := self._options.review:
            alignments.recover(written, lambda: open_route(to, None))
            for work in written:
                add_to_review(work, page, alignments, self._requests.refusals(), self._lock.aside)

    @contextmanager
    def _failing_alone(self, to: str) -> Iterator[None]:
        try:
            yield
        except LockChangedError:
            raise
        except PhrasewrightError as error:
            self._report.tell(Finding("", to, "failed", message=f"{to}: {error}"))

    def _tell_what_was_not_done(self) -> None:
        for refusal in self._requests.refusals():
            self._report.tell(Finding("", refusal.decision.language, "refused", message=str(refusal)))
        for failure in self._requests.failures():
            self._report.fail(failure)

    def _may_change(self, plan: FilePlan) -> bool:
        """A source that was cut short must not empty its translations."""
        texts = [each for each in plan.texts.values() if not each.is_constant]
        going = [
            each
            for each in plan.operations.values()
            if each.reason is Reason.REMOVED and each.old and not each.old.is_constant
        ]
        is_many = len(going) > max(_MANY_REMOVED, len(texts) / 10) or 0 < len(going) == len(texts)
        if is_many and not self._options.prunes:
            message = f"{len(going)} of its {len(texts)} strings have left the source; --prune sets them aside"
            self._report.insist(Finding(plan.pair.name, plan.pair.pairing.to, "failed", message=message))
            return False
        return True

    def _translated(
        self, plans: Sequence[FilePlan], to: str, open_route: OpenRoute
    ) -> tuple[list[PlanWork], Sequence[str]]:
        """Also the model's notices. No model and no memory is loaded unless a string needs it."""
        suggests = self._options.review is not None
        works = [PlanWork(plan, Policy(), suggests=suggests) for plan in plans]
        if not any(map(len, works)):
            return works, ()
        memory = self.memory(to)
        labels = _labels_in(plans) if any(work.quotes_labels() for work in works) else Labels()
        people = list(by_people(plans))
        names = self._names(plans, people)
        policy = Policy(memory=memory, min_confidence=self._options.min_confidence, names=names, labels=labels)
        own = Memory()
        for unit in people:
            own.add(unit)
        works = [PlanWork(plan, policy, own, suggests) for plan in plans]
        route = open_route(to, self.formality(to, people))
        with tqdm(total=sum(map(len, works)), unit=" strings", disable=None, leave=False) as progress:
            runner = Runner(lambda *_: progress.update())
            for work in works:
                if route.has_drafts and len(work):
                    work.journal = self._journal(work.plan)
            for _ in range(2):
                for work in works:
                    runner.start(Run(work, route, journal=work.journal))
                runner.wait()
                for work in works:
                    work.is_in_second_round = True
                    for unit, outcome in zip(work.units, work.outcomes, strict=True):
                        if isinstance(outcome, Target):
                            labels.add(unit.segment.text, outcome.text)
        return works, route.notices

    def memory(self, to: str) -> Memory:
        paths = [all_inside(self._root, name) for name in self._config.memory]
        return (
            read_memories(paths, self._config.source, list(dict.fromkeys([*self._config.targets, to])))[to] or Memory()
        )

    def _names(self, plans: Sequence[FilePlan], people: Sequence[Unit]) -> set[str]:
        marked = declared_names(self._root, (plan.pair.source for plan in plans))
        for plan in plans:
            pair = plan.pair
            patterns = pair.pairing.rule.copied
            copied = [unit.segment.text for unit in pair.units if patterns and matches(unit.key, patterns)]
            marked |= marked_names(pair.source, copied)
        pairs = [(unit.segment.text, unit.existing or "") for unit in people]
        return as_translators_keep_them(marked, pairs, self._config.source) | set(self._config.keep)

    def _cache(self) -> Path:
        return cache_folder() / "sync" / digest(os.fsencode(self._root.resolve()))

    def _journal(self, plan: FilePlan) -> Journal:
        """Drafts cost money, so they outlive a run that is killed. The project's folder is no place for them."""
        folder = self._cache()
        (folder / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        return Journal(folder, Path(plan.pair.pairing.to, plan.pair.name))

    def formality(self, to: str, people: Sequence[Unit]) -> Formality | None:
        addresses = (address_of(unit.segment.text, unit.existing or "", to) for unit in people[:_PAIRS_FOR_FORMALITY])
        return self._config.formality_of(to) or ("informal" if is_mostly_informal(addresses) else None)

    def _prepared(self, work: PlanWork) -> Change | None:
        settle(work, self._config.mark_for_review)
        try:
            with placed(work.plan.pair.name):
                return prepare(work, self._lock.run)
        except InputError as error:
            self._report.insist(Finding("", work.plan.pair.pairing.to, "failed", message=in_words(error)))
            return None

    def _tell(self, work: PlanWork, change: Change, notices: Sequence[str]) -> None:
        outcomes.tell_done(work, self._report)
        if work.journal and work.is_all_written():
            work.journal.discard()
        for aside in change.aside:
            if aside in self._lock.aside:
                self._report.tell(outcomes.set_aside(aside, work.plan.pair.label(aside.key)))
        if note := hidden_texts(change):
            self._report.say(note)
        outcomes.log_warnings(work, notices)

    def _see_to_orphans(self, planned: LanguagePlan, executor: Executor) -> None:
        to = planned.language
        for orphan in planned.orphans:
            if not self._options.prunes or not orphan.is_understood:
                self._report.tell(outcomes.orphaned(orphan, to))
                continue
            try:
                for aside in executor.remove_file(orphan.name, to, orphan.data or b"", orphan.texts):
                    self._report.tell(outcomes.set_aside(aside, aside.key))
                self._report.tell(Finding(orphan.name, to, "removed", message="its source is gone"))
            except (InputError, OSError) as error:
                self._report.fail(in_words(error))
        if self._options.prunes:
            for name, language in list(self._lock.files):
                if language == to and not (self._root / name).exists():
                    del self._lock.files[name, language]


def _without_a_model(plans: Sequence[FilePlan]) -> list[PlanWork]:
    """A target still gets its upkeep. A page has to wait."""
    keyed = [plan for plan in plans if plan.pair.has_keys]
    for plan in keyed:
        reduce_to_upkeep(plan)
    return [PlanWork(plan, Policy()) for plan in keyed]


def _for_decisions_alone(plans: Sequence[FilePlan]) -> list[PlanWork]:
    """A page is written only if it has a decision. Its source then stands in for each missing paragraph."""
    chosen = []
    for plan in plans:
        if plan.pair.has_keys:
            reduce_to_upkeep(plan)
        plan.is_upkeep = True
        if plan.pair.has_keys or any(
            each.reason in (Reason.APPLIED, Reason.APPROVED) for each in plan.operations.values()
        ):
            chosen.append(PlanWork(plan, Policy()))
    return chosen


def _size(path: Path) -> int:
    return path.stat().st_size if path.is_file() else 0


def _chosen(asked: Sequence[str], targets: Sequence[str]) -> Sequence[str]:
    """`de` names de-DE, where the project has no plain `de`."""
    chosen = []
    for code in asked:
        same = [to for to in targets if to.replace("_", "-").lower() == code.replace("_", "-").lower()]
        found = same or [to for to in targets if base_language(to) == code.lower()]
        if not found:
            raise InputError(f"{code!r} is not among the project's languages, which are {', '.join(targets)}")
        chosen += found
    return chosen or targets


def _labels_in(plans: Sequence[FilePlan]) -> Labels:
    """People's translations go before ours."""
    labels = Labels()
    operations = [each for plan in plans for each in plan.operations.values()]
    for operation in sorted(operations, key=lambda each: bool(each.record and each.record.is_ours)):
        if operation.source and operation.text and not is_outdated(operation):
            labels.add(operation.source.segment.text, operation.text)
    return labels


def by_people(plans: Sequence[FilePlan]) -> Iterator[Unit]:
    """The sources whose current translation a person wrote or approved."""
    for operation in (each for plan in plans for each in plan.operations.values()):
        source, record = operation.source, operation.record
        if source is None or source.is_constant or record is None or operation.text in (None, source.segment.text):
            continue
        if record.author == "person" and not record.is_outdated and not record.is_marked:
            yield replace(source, existing=operation.text, is_reviewed=True, is_guess=False)
