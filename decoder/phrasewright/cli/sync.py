"""Bring the translations that phrasewright.toml names up to date, and keep what people have written."""

import argparse
import logging
from pathlib import Path

from phrasewright.cli.arguments import add_min_confidence
from phrasewright.cli.drafts import draft_settings
from phrasewright.cli.options import add_connection_arguments
from phrasewright.cli.sync_check import add_check_arguments, check_arguments, run_check
from phrasewright.errors import InputError
from phrasewright.files.memories.decisions import read_decisions
from phrasewright.files.output import check_outputs, open_output
from phrasewright.jobs.checks.findings import Report, say
from phrasewright.jobs.review.page import ReviewPage
from phrasewright.jobs.sync.checking import check
from phrasewright.jobs.sync.plan.requests import Requests
from phrasewright.jobs.sync.project.boundary import refuse_planted_link
from phrasewright.jobs.sync.project.exclusion import alone_in
from phrasewright.jobs.sync.project.settings import Config, read_config
from phrasewright.jobs.sync.reporting.upkeep import WARNINGS_ELSEWHERE
from phrasewright.jobs.sync.run import Project, SyncOptions
from phrasewright.jobs.sync.updating import Update

log = logging.getLogger("phrasewright")

_BY_KEY = {
    "--retranslate": "translate these strings again; * is a wildcard, which never matches a person's text",
    "--approve": "count these texts as current and as a person's; * is a wildcard",
    "--restore": "put back the texts that were set aside under these keys; * is a wildcard",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--check", action="store_true", help="write nothing, and fail if anything is out of date or broken"
    )
    mode.add_argument("--dry-run", action="store_true", help="write nothing, and show what would be done")
    parser.add_argument("--to", action="append", default=[], metavar="LANG", help="work only on these languages")
    add_min_confidence(parser)
    review = parser.add_argument_group("reviewing and settling texts")
    review.add_argument("--report", metavar="PAGE.html", help="write a page for reviewing the machine's translations")
    review.add_argument(
        "--review", action="append", type=Path, default=[], metavar="FILE", help="take in what the review page saved"
    )
    for flag, purpose in _BY_KEY.items():
        review.add_argument(flag, action="extend", nargs="+", default=[], metavar="KEY", help=purpose)
    removing = parser.add_argument_group("removing texts")
    removing.add_argument(
        "--prune",
        action="store_true",
        help="allow removing more than 20 strings that are also more than a tenth of their file, or a whole file",
    )
    removing.add_argument(
        "--prune-unknown", action="store_true", help="set aside the strings that only a translation has"
    )
    add_check_arguments(parser)
    add_connection_arguments(parser)
    parser.set_defaults(plans=0, plan="", syntax="", formality=None)


def run(arguments: argparse.Namespace) -> int:
    root = Path.cwd()
    config = read_config(root)
    arguments.source = config.source
    arguments.glossary = config.glossary
    arguments.instructions = config.instructions
    # A check fails on doubt only when it is asked to.
    if arguments.min_confidence is None and not arguments.check:
        arguments.min_confidence = config.min_confidence
    check_arguments(arguments)
    for name in (arguments.report, arguments.sarif, arguments.baseline, arguments.write_baseline, *arguments.review):
        refuse_planted_link(root, name)
    if arguments.report and (arguments.check or arguments.dry_run):
        raise InputError("--report needs translations, so it cannot go with --check or --dry-run")
    if arguments.check:
        return run_check(root, config, _options(arguments), arguments)
    report = Report(say)
    if arguments.dry_run:
        waiting = check(Project(root, config, _options(arguments), report))
        drafts = draft_settings(arguments)
        if drafts.endpoint:
            most = waiting if drafts.most is None else min(waiting, drafts.most)
            print(f"At most {most} strings would be sent to {drafts.endpoint.model}.")
    else:
        _sync(root, config, arguments, report)
    if elsewhere := report.counts.pop(WARNINGS_ELSEWHERE, 0):
        print(
            f"The languages that are not targets have {elsewhere:,} warnings; `phrasewright sync --check` lists them."
        )
    counts = +report.counts
    print(", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())) or "Everything is up to date.")
    if arguments.dry_run and counts:
        log.info("This was a dry run, so nothing was written.")
    return int("failed" in counts or "refused" in counts or ("outdated" in counts and not arguments.dry_run))


def _options(arguments: argparse.Namespace) -> SyncOptions:
    decisions = tuple(each for path in arguments.review for each in read_decisions(path))
    return SyncOptions(
        languages=[code for codes in arguments.to for code in codes.replace(",", " ").split()],
        requests=Requests(tuple(arguments.retranslate), tuple(arguments.approve), tuple(arguments.restore), decisions),
        prunes=arguments.prune,
        prunes_unknown=arguments.prune_unknown,
        warns=arguments.check,
        min_confidence=arguments.min_confidence,
        review=ReviewPage() if arguments.report else None,
    )


def _sync(root: Path, config: Config, arguments: argparse.Namespace, report: Report) -> None:
    from phrasewright.cli.connection import Connection  # a check does without the engine

    options = _options(arguments)
    with alone_in(root), Connection(arguments) as connection:
        project = Project(root, config, options, report)
        if arguments.report:
            check_outputs([arguments.report], [*project.inputs(), *arguments.review])
        is_one_of_several = len(config.targets) > 1
        Update(project).sync(
            lambda to, formality: connection.route(to, is_one_of_several, formality, config.model_of(to))
        )
    if options.review:
        with open_output(arguments.report) as page:
            page.write(options.review.render())
        print(f"Wrote the review page {arguments.report}.")
