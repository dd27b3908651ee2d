"""Translate a localization file, or lines of text from a file or standard input."""

import argparse
import io
import logging
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from tqdm import tqdm

from phrasewright.bundle import MANIFEST_NAME
from phrasewright.cli.arguments import add_languages
from phrasewright.cli.connection import Connection
from phrasewright.cli.options import add_translation_arguments, glossary_paths, policy_of
from phrasewright.cli.streaming import read_ahead
from phrasewright.errors import InputError, placed
from phrasewright.files.formats.document import Purpose, Unit
from phrasewright.files.formats.registry import MAX_FILE_BYTES, format_of, read_document, refuse_if_structured
from phrasewright.files.memories.memory import beside
from phrasewright.files.memories.translated import read_memories
from phrasewright.files.output import check_outputs, open_output
from phrasewright.files.streams import jsonl
from phrasewright.files.streams.lines import Line, open_input, read_lines
from phrasewright.jobs.review.page import ReviewPage
from phrasewright.jobs.review.reasons import reasons
from phrasewright.jobs.route import Route
from phrasewright.jobs.runner import Run, Runner
from phrasewright.jobs.work import Policy, Work
from phrasewright.language.detection import detect
from phrasewright.running.futures import failed, outcome
from phrasewright.running.repeats import READ_AHEAD
from phrasewright.text.read.rough import blank_codes
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Markup, Segment, Translation

log = logging.getLogger("phrasewright")

_LINES = ("text", "jsonl")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", nargs="?", metavar="FILE", help="the file to translate (default: lines of text from standard input)"
    )
    add_languages(parser)
    parser.add_argument("--jsonl", action="store_true", help="read and write JSON Lines, with the alignment")
    parser.add_argument("--check-words", action="store_true", help="in JSON Lines, also give reasons from a word list")
    parser.add_argument("-o", "--output", metavar="FILE", help="write here instead of to standard output")
    add_translation_arguments(parser)


def _format(arguments: argparse.Namespace, file: BinaryIO) -> tuple[str, bytes]:
    """With all of the file, unless it is read a line at a time."""
    if arguments.format and (arguments.jsonl or arguments.markup) and arguments.format not in _LINES:
        raise InputError(
            f"--markup and --jsonl read one segment a line, so they cannot go with --format {arguments.format}"
        )
    path = Path(arguments.file or "-")
    kind = "jsonl" if arguments.jsonl else arguments.format or ("text" if arguments.markup else None)
    by_suffix = format_of(path)
    if kind in _LINES or (not kind and by_suffix and by_suffix.name in _LINES):
        return kind or (by_suffix.name if by_suffix else "text"), b""
    data = file.read(MAX_FILE_BYTES + 1) if kind or by_suffix else b""
    if not kind and not (by_suffix := format_of(path, data)):
        refuse_if_structured(path)
    return kind or (by_suffix.name if by_suffix else "text"), data


def _detected(data: bytes, kind: str, to: str, name: str) -> str:
    with placed(name):
        units = read_document(data, kind, Purpose(split_formality(to)[0], path=Path(name))).units
    language, probability = detect(blank_codes(" ".join(unit.segment.text for unit in units[:500])))
    log.info("The source language is taken to be %s (%.0f%% sure)", language, 100 * probability)
    return language


def run(arguments: argparse.Namespace) -> int:
    name, file = arguments.file if arguments.file not in (None, "-") else "standard input", open_input(arguments.file)
    with placed(name):
        kind, data = _format(arguments, file)
    # With no file named, standard input may still be redirected from the output.
    source = arguments.file if name == arguments.file else "/dev/stdin" if Path("/dev/stdin").is_file() else None
    model = arguments.model if Path(arguments.model or "", MANIFEST_NAME).exists() else None
    read = [source, model, *glossary_paths(arguments, [arguments.to]), *arguments.memory]
    check_outputs([arguments.output, arguments.report], read)
    review = ReviewPage() if arguments.report else None
    if (arguments.source or "").lower() == "auto":
        data = data or file.read(MAX_FILE_BYTES + 1)
        arguments.source, file = _detected(data, kind, arguments.to, name), io.BytesIO(data + file.read())
    with Connection(arguments, wants_confidence=bool(review) or kind != "text") as connection:
        route = connection.route(arguments.to)
        memory = read_memories(arguments.memory, route.source, [route.to])[route.to]
        translating = _Translating(arguments, name, route, replace(policy_of(arguments), memory=memory), review)
        with open_output(arguments.output) as output:
            if kind in _LINES:
                status = translating.lines(file, kind == "jsonl", output)
            else:
                status = translating.document(data, kind, output)
    if review:
        with open_output(arguments.report) as page:
            page.write(review.render())
    return status


class _Translating:
    def __init__(
        self, arguments: argparse.Namespace, name: str, route: Route, policy: Policy, review: ReviewPage | None
    ) -> None:
        self._arguments, self._name, self._route, self._policy, self._review = arguments, name, route, policy, review

    def document(self, data: bytes, kind: str, output: BinaryIO) -> int:
        purpose = Purpose(self._route.to, self._route.source, path=Path(self._name))
        with placed(self._name):
            work = Work(read_document(data, kind, purpose), self._policy)
        with tqdm(total=len(work.units), unit=" segments", disable=None, leave=False) as progress:
            runner = Runner(lambda *_: progress.update())
            runner.start(Run(work, self._route))
            runner.wait()
        output.write(work.output())
        for unit, result in work.results():
            self._add_to_review(unit, result)
        for line, warning in work.warnings():
            self._warn(line, warning)
        for line, message in work.errors():
            log.error("error: %s, line %d: %s", self._name, line, message)
        if work.doubtful:
            log.info("%d translations are below --min-confidence", len(work.doubtful))
        return int(bool(work.errors()))

    def lines(self, file: BinaryIO, is_jsonl: bool, output: BinaryIO) -> int:
        status = 0
        hidden = True if file.isatty() else None  # None: shown if standard error is a terminal
        with tqdm(total=_count_lines(file), unit=" lines", disable=hidden, leave=False, delay=0.5) as progress:
            for line, segment, pending in read_ahead(self._submitted(file, is_jsonl), READ_AHEAD):
                result = pending if isinstance(pending, str) else outcome(pending)
                if output.isatty():
                    progress.clear()
                if isinstance(result, str):
                    text = result + line.ending
                elif isinstance(result, InputError):
                    if not is_jsonl:
                        raise InputError(f"{self._name}, line {line.number}: {result}")
                    log.error("error: %s, line %d: %s", self._name, line.number, result)
                    status, text = 1, jsonl.format_error(f"line {line.number}: {result}") + "\n"
                else:
                    text = self._written(line, segment, result, is_jsonl)
                output.write(text.encode())
                output.flush()
                progress.update()
        return status

    def _submitted(self, file: BinaryIO, is_jsonl: bool) -> Iterator[tuple[Line, Segment, Future[Translation] | str]]:
        """A string is the memory's translation."""
        markup: Markup = self._arguments.markup or "text"
        memory = None if self._arguments.plans else self._policy.memory
        for line in read_lines(file):
            try:
                segment = jsonl.parse_segment(line.text(), markup) if is_jsonl else Segment(line.text(), markup)
            except InputError as error:
                yield line, Segment(""), failed(error)
            else:
                unit = Unit(segment, line.number, syntax=self._policy.syntax)
                known = memory.find(unit) if memory and not is_jsonl else None
                steered = beside(segment, memory.similar(unit)) if memory and not known else segment
                yield line, segment, known.text if known else self._route.submit(steered)

    def _written(self, line: Line, segment: Segment, translation: Translation, is_jsonl: bool) -> str:
        least = self._policy.min_confidence
        is_unjudged = translation.is_drafted and translation.confidence is None
        is_doubtful = least is not None and not is_unjudged and (translation.confidence or 0) < least
        if segment.text.strip():
            self._add_to_review(Unit(segment, line.number), translation)
        if is_jsonl:
            found = reasons(
                Unit(segment, line.number, syntax=self._policy.syntax),
                translation,
                (self._route.source, self._route.to),
                self._arguments.check_words,
            )
            return jsonl.format_translation(translation, is_doubtful, [each._asdict() for each in found]) + "\n"
        for warning in (*translation.warnings, *["it is below --min-confidence, and is left as it is"] * is_doubtful):
            self._warn(line.number, warning)
        return segment.text + line.ending if is_doubtful else _plain(line, translation)

    def _warn(self, line: int, warning: str) -> None:
        if warning not in self._route.notices:
            log.warning("warning: %s, line %d: %s", self._name, line, warning)

    def _add_to_review(self, unit: Unit, result: Translation | str) -> None:
        if self._review:
            self._review.add(self._name, self._route.source, self._arguments.to, unit, result)


def _plain(line: Line, translation: Translation) -> str:
    if not translation.alternatives:
        return translation.text + line.ending
    return "".join(f"{line.number}\t{each.plan}\t{each.text}\n" for each in translation.alternatives)


def _count_lines(file: BinaryIO) -> int | None:
    if not file.seekable() or file.isatty():
        return None
    start = file.tell()
    count = sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
    file.seek(start)
    return count
