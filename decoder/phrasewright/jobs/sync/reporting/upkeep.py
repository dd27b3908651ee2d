"""What a finding counts as in a language that is only kept up."""

from phrasewright.jobs.checks.findings import Finding, Report

WARNINGS_ELSEWHERE = "warnings in other languages"

# Sync can mend these, or needs a decision before it does.
_STILL_ERRORS = ("moved", "returned", "adapted", "extra", "unfit", "stale", "orphan", "refused")
_TOLD_BY_SYNC = (*_STILL_ERRORS, "set aside", "removed", "restored", "reviewed", "pruned", "vanished")


class UpkeepReport(Report):
    """A check gets all other findings as warnings. A sync only counts them, since they would come in every run."""

    def __init__(self, report: Report, is_a_check: bool) -> None:
        super().__init__(report.say)
        self._report = report
        self._is_a_check = is_a_check
        self.counts = report.counts

    def insist(self, finding: Finding) -> None:
        self._report.tell(finding)

    def tell(self, finding: Finding) -> None:
        if finding.kind == "missing":
            return
        if self._is_a_check:
            is_about_the_source = finding.kind == "duplicate" and not finding.language
            self._report.tell(
                finding
                if finding.kind in _STILL_ERRORS or is_about_the_source
                else finding._replace(severity="warning")
            )
        elif finding.kind in _TOLD_BY_SYNC:
            self._report.tell(finding)
        else:
            self.counts[WARNINGS_ELSEWHERE] += 1
