"""`sync --check`: its options, and where its findings go."""

import argparse
import logging
from pathlib import Path

from tqdm import tqdm

from phrasewright.errors import InputError
from phrasewright.files.output import check_outputs, open_output, real
from phrasewright.jobs.checks import output
from phrasewright.jobs.checks.baseline import identity, new_ones, read_baseline, write_baseline
from phrasewright.jobs.checks.findings import Finding, Report
from phrasewright.jobs.sync.checking import check
from phrasewright.jobs.sync.project.boundary import repository_of
from phrasewright.jobs.sync.project.settings import Config
from phrasewright.jobs.sync.run import Project, SyncOptions
from phrasewright.judge.sharing import warn_of_unknown
from phrasewright.language.codes import is_pseudo
from phrasewright.machine import usable_cores

log = logging.getLogger("phrasewright")

_OWN_OPTIONS = ("all", "meaning", "json", "sarif", "baseline", "write_baseline")


def add_check_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with --check")
    group.add_argument("--all", action="store_true", help="list every finding, and not only the first of each kind")
    group.add_argument("--meaning", action="store_true", help="load the judge, and list texts that say something else")
    group.add_argument("--json", action="store_true", help="print a line of JSON for each finding")
    group.add_argument("--sarif", type=Path, metavar="FILE", help="also write the findings as SARIF")
    group.add_argument("--baseline", type=Path, metavar="FILE", help="leave out the findings that this file records")
    group.add_argument("--write-baseline", type=Path, metavar="FILE", help="record today's findings, and exit with 0")


def check_arguments(arguments: argparse.Namespace) -> None:
    for name in _OWN_OPTIONS:
        if getattr(arguments, name) and not arguments.check:
            raise InputError(f"--{name.replace('_', '-')} needs --check")


def run_check(root: Path, config: Config, options: SyncOptions, arguments: argparse.Namespace) -> int:
    known = read_baseline(arguments.baseline) if arguments.baseline else []
    heard: list[Finding] = []
    project = Project(root, config, options, Report(heard.append))
    if arguments.sarif or arguments.write_baseline:
        check_outputs([arguments.sarif, arguments.write_baseline], project.inputs())
        check_outputs([arguments.sarif], [arguments.baseline])
    check(project)
    if arguments.meaning:
        heard += _doubts_about(project, arguments.triton)
    findings = list(config.judged(heard))
    new = new_ones(findings, known)
    if arguments.json:
        lines = [output.json_line(finding) for finding in new]
    else:
        lines = list(output.summary(new, arguments.all, len(findings) - len(new)))
    for line in lines:
        print(line)
    if arguments.sarif:
        folder = "".join(f"{part}/" for part in real(root).relative_to(repository_of(root)).parts)
        with open_output(arguments.sarif) as file:
            file.write(output.sarif(new, folder))
    if arguments.write_baseline:
        _record(arguments.write_baseline, findings, project.left_out)
        log.info("Recorded these findings in %s.", arguments.write_baseline)
        return 0
    return int(any(finding.severity == "error" for finding in new))


def _doubts_about(project: Project, triton: str | None) -> list[Finding]:
    """Return the texts that seem to say something else than their sources, worst first."""
    # These are slow to import, and a plain check does without them.
    from phrasewright.jobs.sync.reporting.meaning import MeaningCheck
    from phrasewright.routing import open_judge

    judge = open_judge(triton, usable_cores())
    meaning = MeaningCheck(judge)
    doubts = []
    for to in tqdm(
        [to for to in project.languages() if not is_pseudo(to)], unit=" languages", disable=None, leave=False
    ):
        if judge.knows(to) and judge.knows(project.config.source):
            # The check has told already of the files that cannot be read.
            plans = project.plan(to, Report(lambda _: None)).files
            doubts += [doubt for plan in plans for doubt in meaning.doubts(plan)]
        else:
            warn_of_unknown(project.config.source if judge.knows(to) else to)
    return [doubt.finding for doubt in sorted(doubts, key=lambda doubt: -doubt.size)]


def _record(path: Path, findings: list[Finding], unchecked: set[str]) -> None:
    """Languages that --to has left out keep their entries. A file that is no baseline is never replaced."""
    before = read_baseline(path) if path.is_file() and path.stat().st_size else []
    write_baseline(path, [*(each for each in before if each[1] in unchecked), *map(identity, findings)])
