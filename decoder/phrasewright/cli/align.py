"""Print word links for line-parallel files, as 0-based i-j pairs with the source first."""

import argparse
from collections.abc import Iterator

from tqdm import tqdm

from phrasewright.aligner import align
from phrasewright.cli.arguments import add_languages, add_model
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.errors import InputError
from phrasewright.files.lines import open_input, read_lines
from phrasewright.resolve import resolve_model
from phrasewright.text.direction import Directions
from phrasewright.translator import usable_cores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source_file", metavar="SOURCE_FILE", help="UTF-8 text; words are split at spaces")
    parser.add_argument("target_file", metavar="TARGET_FILE", help="its translation, line by line")
    add_languages(parser)
    add_model(parser)


def run(arguments: argparse.Namespace) -> int:
    sources, targets = list(_lines(arguments.source_file)), list(_lines(arguments.target_file))
    if len(sources) != len(targets):
        raise InputError(
            f"{arguments.source_file} has {len(sources)} lines, but {arguments.target_file} has {len(targets)}"
        )
    bundle = resolve_model(arguments.model)
    direction = Directions(bundle).get(arguments.source, arguments.to)
    pairs = ((_words(source), _words(target)) for source, target in zip(sources, targets, strict=True))
    all_links = align(EmbeddedEngine(bundle, usable_cores()), direction, pairs)
    for links in tqdm(all_links, total=len(sources), unit=" lines", disable=None, leave=False):
        print(" ".join(f"{source}-{target}" for source, target in links))
    return 0


def _words(line: str) -> list[str]:
    return [word for word in line.replace("\t", " ").split(" ") if word]


def _lines(path: str) -> Iterator[str]:
    with open_input(path) as file:
        for line in read_lines(file):
            try:
                yield line.text()
            except InputError as error:
                raise InputError(f"{path}, line {line.number}: {error}") from error
