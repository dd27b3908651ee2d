"""`sync --check` and `--dry-run`: says what is out of date, and writes nothing into the project."""

from functools import partial

from phrasewright.jobs.checks.findings import Finding, Report
from phrasewright.jobs.sync.plan.planning import LanguagePlan
from phrasewright.jobs.sync.project.language_lists import unlisted
from phrasewright.jobs.sync.reporting import outcomes
from phrasewright.jobs.sync.reporting.remembered import Checked
from phrasewright.jobs.sync.reporting.warnings import warnings
from phrasewright.jobs.sync.run import Project, failing_alone
from phrasewright.jobs.sync.writing.translating import PlanWork
from phrasewright.jobs.work import Policy
from phrasewright.language.codes import is_pseudo


def check(project: Project) -> int:
    """Tell the project's report what is out of date. Return the number of strings that are to be translated."""
    checked = project.checked(project.languages(), partial(_checked, project), "checked").values()
    told: set[Finding] = set()
    for language in checked:
        for finding in language.findings:
            if finding not in told:
                project.report.tell(finding)
        told.update(finding for finding in language.findings if not finding.language)
    if project.options.warns:
        for finding in unlisted(project.root, project.pairings, project.config.source):
            project.report.tell(finding)
    project.tell_what_was_not_done()
    return sum(language.waiting for language in checked)


def _checked(project: Project, to: str) -> Checked:
    findings: list[Finding] = []
    report = project.report_for(to, Report(findings.append), is_a_check=True)
    with failing_alone(to, report):
        planned = project.plan(to, report)
        waiting = _check_language(project, planned, report)
        return Checked(findings, waiting, not planned.has_unpaired_files and "failed" not in report.counts)
    return Checked(findings, 0, may_be_remembered=False)


def _check_language(project: Project, planned: LanguagePlan, report: Report) -> int:
    to = planned.language
    waiting = 0
    for plan in planned.files:
        for finding in outcomes.planned(plan, project.options.min_confidence):
            report.tell(finding)
        if project.may_change(plan, report):
            waiting += len(PlanWork(plan, Policy()))
    for orphan in planned.orphans:
        report.tell(outcomes.orphaned(orphan, to))
    if project.options.warns and not is_pseudo(to):
        glossaries = project.glossaries(to) if project.is_target(to) else []
        for finding in warnings(planned.files, to, glossaries, project.config.formality_of(to)):
            report.tell(finding)
    return waiting
