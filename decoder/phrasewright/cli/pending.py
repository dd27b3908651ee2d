"""Write the strings that need a translator to a file, for an assistant or a CAT tool. It loads no model."""

import argparse
import logging
import shlex
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from phrasewright.cli.drafts import count
from phrasewright.errors import InputError
from phrasewright.files.output import check_outputs, open_output
from phrasewright.jobs.checks.findings import Report, say
from phrasewright.jobs.handover import lines, xliff
from phrasewright.jobs.handover.pending import Pending
from phrasewright.jobs.handover.task import Task
from phrasewright.jobs.sync.project.boundary import refuse_planted_link
from phrasewright.jobs.sync.project.settings import Config, read_config
from phrasewright.jobs.sync.run import Project, SyncOptions
from phrasewright.jobs.sync.writing.people import by_people, formality_of
from phrasewright.language.codes import is_pseudo

log = logging.getLogger("phrasewright")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="write JSON Lines, or XLIFF for .xlf (default: standard output)"
    )
    parser.add_argument(
        "--to", action="append", default=[], metavar="LANG", help="the languages (default: the targets)"
    )
    parser.add_argument(
        "--file", action="append", default=[], metavar="PATTERN", help="only these sources or translations"
    )
    parser.add_argument(
        "--limit", type=count, metavar="N", help="stop after N strings of each language, without cutting a plural"
    )


def run(arguments: argparse.Namespace) -> int:
    root = Path.cwd()
    config = read_config(root)
    asked = [code for codes in arguments.to for code in codes.replace(",", " ").split()]
    report = Report(say)
    project = Project(root, config, SyncOptions(languages=asked or config.targets), report)
    refuse_planted_link(root, arguments.output)
    check_outputs([arguments.output], project.inputs())
    for pattern in arguments.file:
        if not any(_is_chosen(each.source, each.target, [pattern]) for each in project.pairings):
            raise InputError(f"--file: no source or translation of this project is named {pattern!r}")
    tasks = [task for to in project.languages() if not is_pseudo(to) for task in _tasks(project, config, to, arguments)]
    is_xliff = Path(arguments.output or "").suffix.lower() in (".xlf", ".xliff")
    if is_xliff and not tasks:
        log.info("Nothing is pending, and an XLIFF file cannot be empty, so none is written")
        return int("failed" in report.counts)
    data = xliff.written(tasks, config.source) if is_xliff else lines.written(tasks)
    with open_output(arguments.output) as output:
        output.write(data)
    if tasks:
        name = shlex.quote(arguments.output or "FILE")
        log.info("Pending strings: %d. Fill in their translations, then run: phrasewright apply %s", len(tasks), name)
    else:
        log.info("Nothing is pending.")
    return int("failed" in report.counts)


def _is_chosen(source: Path, target: Path, patterns: list[str]) -> bool:
    wanted = (Path(pattern.replace("\\", "/")).as_posix() for pattern in patterns)
    return not patterns or any(fnmatchcase(path.as_posix(), each) for each in wanted for path in (source, target))


def _tasks(project: Project, config: Config, to: str, arguments: argparse.Namespace) -> Iterator[Task]:
    plans = project.full_plan(to, project.report).files
    people = list(by_people(plans))
    memory = project.memory(to)
    for each in people:
        memory.add(each.as_unit())
    facts = {"formality": formality_of(config, to, people) or "", "instructions": config.instructions}
    written = 0
    for plan in plans:
        if _is_chosen(plan.pair.pairing.source, plan.pair.pairing.target, arguments.file):
            for group in Pending(plan, project.glossaries(to), memory, facts).groups():
                if arguments.limit is not None and written >= arguments.limit:
                    return
                written += len(group)
                yield from group
