"""Show for each language how much is by people, by machine, outdated, missing and broken."""

import argparse
import json
from collections import Counter
from itertools import accumulate, pairwise
from pathlib import Path

from phrasewright.jobs.checks.findings import Finding, Report, say
from phrasewright.jobs.sync.project.settings import read_config
from phrasewright.jobs.sync.reporting.status import STATES, counts_of
from phrasewright.jobs.sync.run import Project, SyncOptions

_BAR_WIDTH = 20
_SIGNS = "#=~.!"  # for each of the states


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", action="append", default=[], metavar="LANG", help="only these languages")
    parser.add_argument("--json", action="store_true", help="print a line of JSON for each language")


def run(arguments: argparse.Namespace) -> int:
    root = Path.cwd()
    asked = [code for codes in arguments.to for code in codes.replace(",", " ").split()]
    project = Project(root, read_config(root), SyncOptions(languages=asked), Report(say))
    languages = sorted(project.languages(), key=lambda to: (not project.is_target(to), to))

    def counted(to: str) -> tuple[Counter[str], list[Finding]]:
        failures: list[Finding] = []
        return counts_of(project.plan(to, project.report_for(to, Report(failures.append), is_a_check=True))), failures

    results = project.for_each(languages, counted)
    width = max(map(len, ["language", *languages])) + 2
    if not arguments.json:
        print("language".ljust(width) + "".join(state.rjust(9) for state in STATES))
    for to, (counts, failures) in zip(languages, results, strict=True):
        for failure in failures:
            say(failure)
        if arguments.json:
            print(
                json.dumps(
                    {"language": to, "is_target": project.is_target(to), **{name: counts[name] for name in STATES}}
                )
            )
        else:
            name = to + " *" * project.is_target(to)
            print(name.ljust(width) + "".join(f"{counts[state]:9,}" for state in STATES) + f"  {_bar(counts)}")
    if not arguments.json:
        legend = ", ".join(f"{sign} {state}" for sign, state in zip(_SIGNS, STATES, strict=True))
        print(f"A * marks a target. The bar shows {legend}.")
    return int(any(failures for _, failures in results))


def _bar(counts: Counter[str]) -> str:
    sums = accumulate((counts[state] for state in STATES), initial=0)
    edges = [round(_BAR_WIDTH * each / max(counts.total(), 1)) for each in sums]
    return "".join(sign * (end - start) for sign, (start, end) in zip(_SIGNS, pairwise(edges), strict=True))
