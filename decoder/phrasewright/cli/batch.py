"""Translate a folder of localization files. Run it again to resume, or to bring the outputs up to date."""

import argparse
import re
import sys
from pathlib import Path

from phrasewright.cli.connection import Connection
from phrasewright.cli.options import add_translation_arguments, glossary_paths, policy_of
from phrasewright.errors import InputError, PhrasewrightError
from phrasewright.files.memories.translated import read_memories
from phrasewright.files.output import check_outputs, open_output, real
from phrasewright.jobs.batch.job import BatchJob, BatchOptions
from phrasewright.jobs.batch.tasks import Layout
from phrasewright.jobs.review.page import ReviewPage
from phrasewright.jobs.route import Route
from phrasewright.language.codes import is_language_code


def _shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)/(\d+)", text.strip())
    if not match or int(match[1]) >= int(match[2]):
        raise argparse.ArgumentTypeError(f"expected I/N with I from 0 to N - 1, not {text!r}")
    return int(match[1]), int(match[2])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", type=Path, metavar="INPUT_FOLDER")
    parser.add_argument("outputs", type=Path, metavar="OUTPUT_FOLDER")
    parser.add_argument("--to", required=True, action="append", metavar="LANG", help="one, or several such as de,fr")
    parser.add_argument("--from", dest="source", metavar="LANG", help="the source language, if the model has several")
    parser.add_argument(
        "--output-name",
        default="{name}",
        metavar="TEMPLATE",
        help="from {lang}, {name}, {stem} and {suffix}, as in {lang}.po (default: %(default)s)",
    )
    parser.add_argument("--shard", type=_shard, default=(0, 1), metavar="I/N", help="do share I of N, counted from 0")
    add_translation_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    languages = list(dict.fromkeys(code for codes in arguments.to for code in codes.replace(",", " ").split()))
    if bad := [code for code in languages or [""] if not is_language_code(code)]:
        raise InputError(f"unknown language: {bad[0]!r} is not a code such as de or de-DE")
    layout = Layout(
        arguments.inputs, arguments.outputs, languages, arguments.output_name, arguments.format, arguments.shard
    )
    read = [*arguments.memory, *glossary_paths(arguments, languages)]
    for memory in arguments.memory:
        if memory.is_dir() and real(arguments.outputs).is_relative_to(real(memory)):
            raise InputError(f"{arguments.outputs}: the outputs would lie in the memory {memory}, which is read")
    if arguments.report:
        if real(arguments.report).parent != real(arguments.outputs) or arguments.outputs.exists():
            check_outputs([arguments.report], read)
        if layout.is_input(real(arguments.report)):
            raise InputError(f"{arguments.report}: the report cannot go into the input folder")
    wants_json = (arguments.report or "").lower().endswith(".json")
    review = ReviewPage() if arguments.report and not wants_json else None
    with Connection(arguments) as connection:
        routes, failures = _routes(connection, languages)
        memories = read_memories(arguments.memory, next(iter(routes.values())).source, languages)
        job = BatchJob(
            layout,
            routes,
            BatchOptions(
                arguments.markup or "text",
                policy_of(arguments),
                memories,
                review,
                [*read, *map(Path, filter(None, [arguments.report]))],
            ),
        )
        for to, error in failures.items():
            job.report.error(arguments.inputs, to, f"{to}: {error}")
        job.run()
        job.report.drafts.update(+connection.router.counts)
    sys.stdout.buffer.write(job.report.render())
    if arguments.report:
        with open_output(arguments.report) as file:
            file.write((review or job.report).render())
    return 0 if job.report.is_ok else 1


def _routes(connection: Connection, languages: list[str]) -> tuple[dict[str, Route], dict[str, PhrasewrightError]]:
    """One language's failure is its own, unless all fail."""
    routes = {}
    failures = {}
    for to in languages:
        try:
            routes[to] = connection.route(to, len(languages) > 1)
        except PhrasewrightError as error:
            failures[to] = error
    if not routes:
        raise failures[languages[0]]
    return routes, failures
