"""Translate a file or standard input, one segment a line."""

import argparse
import logging
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, get_args

from tqdm import tqdm

from phrasewright.cli.arguments import (
    add_engine,
    add_languages,
    add_model,
    add_placeholders,
    address,
    chosen_model,
    positive,
)
from phrasewright.cli.remote import RemoteTranslator, add_server_arguments
from phrasewright.cli.streaming import read_ahead
from phrasewright.errors import InputError
from phrasewright.files import jsonl
from phrasewright.files.glossaries import read_glossary
from phrasewright.files.lines import Line, open_input, read_lines
from phrasewright.files.output import open_output
from phrasewright.languages import likely_source
from phrasewright.repeats import Submit, once_each
from phrasewright.text.glossary import Glossary
from phrasewright.translator import READ_AHEAD, Translator, failed, outcome
from phrasewright_client.segments import Markup, OptionSources, Segment, Translation

log = logging.getLogger("phrasewright")

# Translating these as plain lines would destroy them.
_STRUCTURED = {".xlf", ".xliff", ".po", ".pot", ".json", ".html", ".htm", ".xhtml", ".xml", ".tmx", ".xlsx", ".docx"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="UTF-8 text (default: standard input)")
    add_languages(parser)
    add_model(parser)
    parser.add_argument("--markup", type=str.lower, choices=get_args(Markup), help="how to read tags (default: text)")
    parser.add_argument("--glossary", metavar="FILE", help="two-column CSV or TSV: source term, target term")
    parser.add_argument("--options", choices=get_args(OptionSources), default="model", help="where phrases come from")
    parser.add_argument("--beam", type=positive, default=4, metavar="N", help="hypotheses kept (default: 4)")
    parser.add_argument("--jsonl", action="store_true", help="read and write JSON Lines, with the alignment")
    parser.add_argument("-o", "--output", metavar="FILE", help="write here instead of to standard output")
    add_placeholders(parser)
    parser.add_argument("--threads", type=positive, metavar="N", help="batches run at once (default: one a core, to 8)")
    add_engine(parser)
    parser.add_argument("--server", type=address, metavar="HOST:PORT", help="send the text to `phrasewright serve`")
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.file and not arguments.markup and not arguments.jsonl:
        suffix = Path(arguments.file).suffix.lower()
        if suffix in _STRUCTURED:
            raise InputError(f"{arguments.file}: {suffix} files are not supported; --markup reads one segment a line")
        arguments.jsonl = suffix == ".jsonl"
    file = open_input(arguments.file)
    if arguments.file and arguments.output and Path(arguments.file).resolve() == Path(arguments.output).resolve():
        raise InputError(f"{arguments.output}: the output would overwrite the input")
    with _connect(arguments) as submit:
        submit(Segment("")).result()  # a bad language or setting fails before any input is awaited
        with open_output(arguments.output) as output:
            return _translate_lines(arguments, once_each(submit), file, output)


@contextmanager
def _connect(arguments: argparse.Namespace) -> Iterator[Submit]:
    local = ["triton", "pattern", "no_identifiers", "threads"] + ["device"] * (arguments.device != "cpu")
    remote = ["server_glossary", "tls", "tls_ca", "tls_cert", "tls_key"]
    for name in local if arguments.server else remote:
        if getattr(arguments, name):
            reason = "is the server's to set" if arguments.server else "needs --server"
            raise InputError(f"--{name.replace('_', '-')} {reason}")
    if arguments.server:
        with closing(RemoteTranslator(arguments, _glossary(arguments, []))) as client:
            yield client.submit
        return
    with chosen_model(arguments) as model:
        translator = Translator(
            model,
            device=arguments.device,
            triton=arguments.triton,
            threads=arguments.threads,
            identifiers=not arguments.no_identifiers,
            patterns=arguments.pattern or (),
        )
    with translator:
        translator.check()
        yield partial(
            translator.submit,
            to=arguments.to,
            source=arguments.source,
            glossary=_glossary(arguments, translator.languages),
            beam=arguments.beam,
            options=arguments.options,
            caller="input",
        )


def _glossary(arguments: argparse.Namespace, languages: list[tuple[str, str]]) -> Glossary | None:
    if not arguments.glossary:
        return None
    return read_glossary(arguments.glossary, source=arguments.source or likely_source(languages), to=arguments.to)


def _translate_lines(arguments: argparse.Namespace, submit: Submit, file: BinaryIO, output: BinaryIO) -> int:
    def submitted() -> Iterator[tuple[Line, Future[Translation]]]:
        markup: Markup = arguments.markup or "text"
        for line in read_lines(file):
            try:
                segment = jsonl.parse_segment(line.text(), markup) if arguments.jsonl else Segment(line.text(), markup)
            except InputError as error:
                yield line, failed(error)
            else:
                yield line, submit(segment)

    name = arguments.file if arguments.file not in (None, "-") else "standard input"
    status = 0
    hidden = True if file.isatty() else None  # None: shown if standard error is a terminal
    with tqdm(total=_count_lines(file), unit=" lines", disable=hidden, leave=False, delay=0.5) as progress:
        for line, future in read_ahead(submitted(), READ_AHEAD):
            result = outcome(future)
            if output.isatty():
                progress.clear()
            if isinstance(result, InputError):
                if not arguments.jsonl:
                    raise InputError(f"{name}, line {line.number}: {result}")
                log.error("error: %s, line %d: %s", name, line.number, result)
                status, text = 1, jsonl.format_error(f"line {line.number}: {result}") + "\n"
            elif arguments.jsonl:
                text = jsonl.format_translation(result) + "\n"
            else:
                for warning in result.warnings:
                    log.warning("warning: %s, line %d: %s", name, line.number, warning)
                text = result.text + line.ending
            output.write(text.encode())
            output.flush()
            progress.update()
    return status


def _count_lines(file: BinaryIO) -> int | None:
    if not file.seekable() or file.isatty():
        return None
    start = file.tell()
    count = sum(block.count(b"\n") for block in iter(partial(file.read, 1 << 20), b""))
    file.seek(start)
    return count
