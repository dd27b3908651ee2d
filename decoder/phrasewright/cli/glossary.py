"""Extract the terms that a project or a corpus translates consistently, as a CSV file to review."""

import argparse
import csv
import io
import logging
from pathlib import Path

from phrasewright.cli.arguments import add_corpus, positive
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus, Pair, plain_pair
from phrasewright.files.output import check_outputs, open_output
from phrasewright.jobs.checks.findings import Report
from phrasewright.jobs.sync.project.settings import CONFIG_NAME, read_config
from phrasewright.jobs.sync.record.lock import LOCK_NAME
from phrasewright.jobs.sync.run import Project, SyncOptions
from phrasewright.jobs.sync.writing.people import by_people
from phrasewright.jobs.wording.consistent_terms import consistent_terms
from phrasewright.language.codes import base_language

log = logging.getLogger("phrasewright")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = f"With no CORPUS, it reads what people have translated in the files of {CONFIG_NAME}."
    add_corpus(parser, "*")
    parser.add_argument(
        "--from",
        dest="source",
        default="en",
        metavar="LANG",
        help="the source language of a CORPUS (default: %(default)s)",
    )
    parser.add_argument(
        "--to", action="append", default=[], metavar="LANG", help="the languages (default: the project's targets)"
    )
    parser.add_argument(
        "--min-count",
        type=positive,
        default=3,
        metavar="N",
        help="how many strings must agree on a term (default: %(default)s)",
    )
    parser.add_argument("-o", "--output", metavar="FILE", help="write here instead of to standard output")


def run(arguments: argparse.Namespace) -> int:
    source, pairs = _translations(arguments)
    if not any(pairs.values()):
        raise InputError("there are no translations by people to learn from")
    found = {
        to: consistent_terms(each, base_language(source), base_language(to), arguments.min_count)
        for to, each in pairs.items()
    }
    counts = {
        term: max(terms.get(term, ("", 0))[1] for terms in found.values()) for terms in found.values() for term in terms
    }
    if not counts:
        log.warning(
            "warning: no term has the same translation in %d strings or more; try a lower --min-count",
            arguments.min_count,
        )
    table = io.StringIO()
    writer = csv.writer(table, lineterminator="\n")
    writer.writerow([source, *found, "strings"])
    for term in sorted(counts, key=lambda term: (-counts[term], term)):
        writer.writerow([term, *(terms.get(term, ("",))[0] for terms in found.values()), counts[term]])
    with open_output(arguments.output) as output:
        output.write(table.getvalue().encode())
    return 0


def _translations(arguments: argparse.Namespace) -> tuple[str, dict[str, list[Pair]]]:
    languages = [code for codes in arguments.to for code in codes.replace(",", " ").split()]
    if arguments.corpus:
        if not languages:
            raise InputError("a CORPUS needs --to")
        corpora = {to: Corpus.find(arguments.corpus, arguments.source, to) for to in languages}
        check_outputs(
            [arguments.output], [path for corpus in corpora.values() for part in corpus.parts for path in part]
        )
        return arguments.source, {to: list(corpus) for to, corpus in corpora.items()}
    config = read_config(Path.cwd())
    report = Report(print)
    project = Project(Path.cwd(), config, SyncOptions(languages), report)
    files = [path for each in project.pairings for path in (each.source, each.target)]
    check_outputs([arguments.output], [*files, CONFIG_NAME, LOCK_NAME, config.glossary])
    pairs = {
        to: [plain_pair(each.as_unit()) for each in by_people(project.plan(to, report).files)]
        for to in project.languages()
    }
    if report.counts["failed"]:
        raise InputError("some files could not be read")
    return config.source, pairs
