"""`sync` and `apply`: brings a project's files up to date, one language after the other."""

from collections.abc import Callable, Collection, Sequence

from phrasewright.catalog import PoorModelError
from phrasewright.errors import InputError, ModelError, UnavailableError, in_words, placed
from phrasewright.jobs.checks.findings import Finding, Report
from phrasewright.jobs.route import Route
from phrasewright.jobs.sync.plan.operations import FilePlan, Reason
from phrasewright.jobs.sync.plan.planning import LanguagePlan
from phrasewright.jobs.sync.plan.requests import Requests
from phrasewright.jobs.sync.plan.upkeep import reduce_to_upkeep
from phrasewright.jobs.sync.reporting import outcomes
from phrasewright.jobs.sync.reporting.alignments import Alignments
from phrasewright.jobs.sync.reporting.remembered import Checked
from phrasewright.jobs.sync.reporting.review_rows import add_to_review
from phrasewright.jobs.sync.reporting.shipping import hidden_texts
from phrasewright.jobs.sync.reporting.terms import unconfirmed_terms
from phrasewright.jobs.sync.reporting.upkeep import WARNINGS_ELSEWHERE, UpkeepReport
from phrasewright.jobs.sync.run import Project, failing_alone
from phrasewright.jobs.sync.writing.changes import Change, prepare
from phrasewright.jobs.sync.writing.executor import Executor
from phrasewright.jobs.sync.writing.language_work import LanguageWork
from phrasewright.jobs.sync.writing.people import formality_of
from phrasewright.jobs.sync.writing.translating import PlanWork, settle
from phrasewright.jobs.work import Policy
from phrasewright.language.codes import is_pseudo
from phrasewright_client.segments import Formality

OpenRoute = Callable[[str, Formality | None], Route]


class Update:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._options = project.options
        self._lock = project.lock
        self._executor = Executor(project.root, project.lock, project.report)

    def sync(self, open_route: OpenRoute) -> None:
        project = self._project
        # Most languages that are only kept up need no change, and that can be found out on all cores.
        kept_up = [to for to in project.languages() if not project.is_target(to)]
        may_rehearse = self._options.requests == Requests() and not self._options.prunes
        rehearsed = project.checked(kept_up, self._rehearsed, "rehearsed") if may_rehearse else {}
        for to in project.languages():
            report = project.report_for(to, project.report, is_a_check=False)
            if to in rehearsed and not rehearsed[to].waiting:
                for finding in rehearsed[to].findings:
                    report.tell(finding)
                continue
            with failing_alone(to, project.report):
                self._sync_language(to, open_route, report)
        self._finish()

    def apply(self, languages: Collection[str]) -> None:
        """Write what was decided for these languages, and translate nothing."""
        project = self._project
        report = UpkeepReport(project.report, is_a_check=False)
        for to in filter(languages.__contains__, project.languages()):
            with failing_alone(to, project.report):
                planned = project.full_plan(to, project.report)
                plans = [plan for plan in planned.files if project.may_change(plan, project.report)]
                self._write(_for_decisions_alone(plans), (), to, report)
        project.report.counts.pop(WARNINGS_ELSEWHERE, None)
        self._finish()

    def _finish(self) -> None:
        self._lock.save()
        self._project.tell_what_was_not_done()

    def _rehearsed(self, to: str) -> Checked:
        """Say whether a language has anything to write. If it has nothing, return all that its sync would tell."""
        has_work = Checked([], 1, may_be_remembered=False)
        findings: list[Finding] = []
        report = Report(findings.append)
        with failing_alone(to, report):
            planned = self._project.plan(to, report)
            for plan in planned.files:
                work = PlanWork(plan, Policy())
                change = self._prepared(work, report) if self._project.may_change(plan, report) else None
                if not change or not change.is_empty() or plan.vanished:
                    return has_work
                outcomes.tell_done(work, report)
            if (
                not planned.has_unpaired_files
                and report.counts.total() == len(findings)
                and not report.counts["failed"]
            ):
                return Checked(findings, 0, may_be_remembered=True)
        return has_work

    def _sync_language(self, to: str, open_route: OpenRoute, report: Report) -> None:
        project = self._project
        planned = project.plan(to, report)
        plans = [plan for plan in planned.files if project.may_change(plan, report)]
        for finding in (finding for plan in plans for finding in outcomes.vanished(plan)):
            report.tell(finding)
        try:
            works, notices = self._translated(plans, to, open_route, report)
        except (ModelError, PoorModelError, UnavailableError) as error:
            report.tell(Finding("", to, "failed", message=f"{to}: {error}"))
            works, notices = _without_a_model(plans), ()
        written = self._write(works, notices, to, report)
        self._see_to_orphans(planned, report)
        if is_pseudo(to) or not project.is_target(to):
            return
        alignments = Alignments(project.cache_folder / f"alignments-{to}.json")
        alignments.keep(written)
        if page := self._options.review:
            alignments.recover(written, lambda: open_route(to, None))
            for work in written:
                add_to_review(work, page, alignments, project.requests.refusals(), self._lock.aside)

    def _translated(
        self, plans: Sequence[FilePlan], to: str, open_route: OpenRoute, report: Report
    ) -> tuple[list[PlanWork], Sequence[str]]:
        """Return the finished work and the model's notices. Nothing is loaded unless a string needs it."""
        project = self._project
        suggests = self._options.review is not None
        works = [PlanWork(plan, Policy(), suggests=suggests) for plan in plans]
        if not any(map(len, works)):
            return works, ()
        policy = Policy(memory=project.memory(to), min_confidence=self._options.min_confidence)
        language = LanguageWork(project.root, project.config, works, policy, suggests)
        route = open_route(to, formality_of(project.config, to, language.people))
        uses = language.translate(route, project.cache_folder)
        if note := unconfirmed_terms(to, uses, project.config.glossary):
            report.say(note)
        return language.works, route.notices

    def _write(self, works: Sequence[PlanWork], notices: Sequence[str], to: str, report: Report) -> list[PlanWork]:
        """Return those that were written."""
        changes = {id(work.plan): change for work in works if (change := self._prepared(work, report))}
        done = {id(change.plan) for change in self._executor.carry_out(list(changes.values()), to)}
        written = [work for work in works if id(work.plan) in done]
        for work in written:
            self._tell(work, changes[id(work.plan)], notices, report)
        return written

    def _prepared(self, work: PlanWork, report: Report) -> Change | None:
        settle(work, self._project.config.mark_for_review)
        try:
            with placed(work.plan.pair.name):
                return prepare(work, self._lock.run)
        except InputError as error:
            report.insist(Finding("", work.plan.pair.pairing.to, "failed", message=in_words(error)))
            return None

    def _tell(self, work: PlanWork, change: Change, notices: Sequence[str], report: Report) -> None:
        outcomes.tell_done(work, report)
        if work.journal and work.is_all_written():
            work.journal.discard()
        for aside in change.aside:
            if aside in self._lock.aside:
                report.tell(outcomes.set_aside(aside, work.plan.pair.label(aside.key)))
        if note := hidden_texts(change):
            report.say(note)
        outcomes.log_warnings(work, notices)

    def _see_to_orphans(self, planned: LanguagePlan, report: Report) -> None:
        to = planned.language
        for orphan in planned.orphans:
            if not self._options.prunes or not orphan.is_understood:
                report.tell(outcomes.orphaned(orphan, to))
                continue
            try:
                for aside in self._executor.remove_file(orphan.name, to, orphan.data or b"", orphan.texts):
                    report.tell(outcomes.set_aside(aside, aside.key))
                report.tell(Finding(orphan.name, to, "removed", message="its source is gone"))
            except (InputError, OSError) as error:
                report.fail(in_words(error))
        if self._options.prunes:
            for name, language in list(self._lock.files):
                if language == to and not (self._project.root / name).exists():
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
