"""Print word links for line-parallel files, as 0-based i-j pairs with the source first."""

import argparse
import logging
from collections.abc import Iterable
from pathlib import Path

from tqdm import tqdm

from phrasewright.alignment.aligner import align
from phrasewright.catalog import is_own_pair
from phrasewright.cli.arguments import add_languages, add_model, chosen_model
from phrasewright.engine.embedded import EmbeddedEngine
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import split_words, text_lines
from phrasewright.judge.links import links_between_words
from phrasewright.machine import usable_cores
from phrasewright.resolve import resolve_model
from phrasewright.routing import open_judge
from phrasewright.text.direction import Directions

log = logging.getLogger("phrasewright")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source_file", metavar="SOURCE_FILE", help="UTF-8 text; words are split at spaces")
    parser.add_argument("target_file", metavar="TARGET_FILE", help="its translation, line by line")
    add_languages(parser)
    add_model(parser)


def run(arguments: argparse.Namespace) -> int:
    sources, targets = (list(text_lines(Path(name))) for name in (arguments.source_file, arguments.target_file))
    if len(sources) != len(targets):
        raise InputError(
            f"{arguments.source_file} has {len(sources)} lines, but {arguments.target_file} has {len(targets)}"
        )
    pairs = [(split_words(source), split_words(target)) for source, target in zip(sources, targets, strict=True)]
    errors: list[str] = []
    if arguments.model or is_own_pair(arguments.source, arguments.to):
        with chosen_model(arguments) as model:
            bundle = resolve_model(model)
        direction = Directions(bundle).get(arguments.source, arguments.to)
        all_links: Iterable[Iterable[tuple[int, int]]]
        all_links = align(EmbeddedEngine(bundle, usable_cores()), direction, pairs, too_long=errors.append)
    else:
        judge = open_judge(threads=usable_cores())
        languages = arguments.source or "en", arguments.to
        if unknown := [language for language in languages if not judge.knows(language)]:
            raise InputError(f"the judge does not know the language {unknown[0]!r}; name a model with --model")
        all_links = links_between_words(judge, pairs, languages)
    for links in tqdm(all_links, total=len(sources), unit=" lines", disable=None, leave=False):
        print(" ".join(f"{source}-{target}" for source, target in links))
    for error in errors:
        log.error("error: %s, %s", arguments.source_file, error)
    return int(bool(errors))
