"""Take back a file that `pending` wrote. Each sound text is written, and each other is refused by name."""

import argparse
from contextlib import closing
from functools import cache
from pathlib import Path

from phrasewright.drafting.settings import is_judge_off
from phrasewright.errors import InputError, placed
from phrasewright.files.encoding import decode
from phrasewright.files.formats.registry import MAX_FILE_BYTES, read_file
from phrasewright.jobs.checks.findings import Report, say
from phrasewright.jobs.handover import lines, xliff
from phrasewright.jobs.handover.task import Answer
from phrasewright.jobs.handover.vetting import AsADraft
from phrasewright.jobs.sync.plan.operations import Reason
from phrasewright.jobs.sync.plan.requests import Requests
from phrasewright.jobs.sync.project.exclusion import alone_in
from phrasewright.jobs.sync.project.settings import read_config
from phrasewright.jobs.sync.run import Project, SyncOptions
from phrasewright.jobs.sync.updating import Update
from phrasewright.judge.sharing import SharedJudge
from phrasewright.machine import usable_cores
from phrasewright.routing import open_judge


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="JSON Lines or XLIFF")
    parser.add_argument("--by-people", action="store_true", help="people wrote the texts, so sync never replaces them")
    parser.add_argument("--no-judge", action="store_true", help="do not load the model that checks a text's meaning")


def run(arguments: argparse.Namespace) -> int:
    root = Path.cwd()
    config = read_config(root)
    report = Report(say)
    answers = _answers(arguments.file, report)
    filled = [answer for answer in answers if (answer.translation or "").strip()]
    report.counts["left empty"] = len(answers) - len(filled)
    decisions = tuple(answer.decision(number) for number, answer in enumerate(filled))
    with alone_in(root), closing(SharedJudge(lambda: open_judge(threads=usable_cores()))) as judge:
        uses_judge = not arguments.no_judge and not is_judge_off()
        glossaries = cache(lambda to: project.glossaries(to))
        vetting = AsADraft(glossaries, judge if uses_judge else None, arguments.by_people, config.mark_for_review)
        requests = Requests(decisions=decisions, vetting=vetting, reason=Reason.APPLIED)
        project: Project = Project(root, config, SyncOptions(requests=requests), report)
        Update(project).apply({decision.language for decision in decisions})
    counts = +report.counts
    print(", ".join(f"{count} {kind}" for kind, count in sorted(counts.items())) or "The file has no strings.")
    return int("failed" in counts or "refused" in counts)


def _answers(path: Path, report: Report) -> list[Answer]:
    with placed(path):
        data = read_file(path)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"the file is too large; the limit is {MAX_FILE_BYTES:,} bytes")
        text = decode(data)[0].removeprefix("\ufeff")
        is_xliff = text.lstrip().startswith("<")
        found = list(xliff.answers(data) if is_xliff else lines.answers(text))
        if is_xliff and not found:
            raise InputError("it has no unit of XLIFF 2.0; save it in the version that `pending` wrote")
    for problem in found:
        if isinstance(problem, str):
            report.fail(f"{path}, {problem}")
    return [each for each in found if isinstance(each, Answer)]
