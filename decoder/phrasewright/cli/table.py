"""Give a model a phrase table, learned from parallel text or imported from Moses. The result is a new bundle."""

import argparse
from functools import partial
from pathlib import Path

from phrasewright.cli.arguments import (
    add_corpus,
    add_languages,
    add_links,
    add_model,
    add_threads,
    below,
    chosen_model,
    positive,
    train_extra,
)
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus
from phrasewright.language.codes import ANY_LANGUAGE
from phrasewright.machine import limit_cores
from phrasewright.resolve import resolve_model

_LIMITS = {
    "min_count": (positive, "drop rarer pairs (default: 5, or the best of 1, 2, 3 and 5 on --valid)"),
    "max_targets": (positive, "for each source phrase (default: 30)"),
    "max_words": (positive, "on either side of a pair (default: 5)"),
    "insertion_threshold": (below(1), "a word that is unaligned more often than this may be inserted (default: 0.2)"),
    "max_insertions": (positive, "the most frequent such words (default: 50)"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser, "*")
    parser.add_argument("--moses", type=Path, metavar="FILE", help="import this table instead; plain or gzipped")
    add_languages(parser)
    add_model(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER", help="the bundle to make")
    add_threads(parser)
    add_links(parser, "(default: the model's own)")
    parser.add_argument("--valid", nargs="+", metavar="CORPUS", help="choose the minimum count on this")
    parser.add_argument(
        "--empty-model", action="store_true", help="also train the paper's empty model (needs the train extra)"
    )
    for name, (kind, description) in _LIMITS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=description)


def run(arguments: argparse.Namespace) -> int:
    limit_cores(arguments.threads)
    from phrasewright_export.tables.counting import Limits
    from phrasewright_export.tables.learning import add_table, learn_table
    from phrasewright_export.tables.moses import moses_phrases

    if bool(arguments.corpus) == bool(arguments.moses):
        raise InputError("give either a CORPUS or --moses")
    if arguments.moses and (arguments.links or arguments.valid or arguments.empty_model):
        raise InputError("--links, --valid and --empty-model are for a CORPUS, not for --moses")
    if arguments.valid and arguments.min_count:
        raise InputError("--valid chooses the minimum count, so it cannot go with --min-count")
    limits = Limits(**{name: getattr(arguments, name) for name in _LIMITS if getattr(arguments, name) is not None})
    train_empty = None
    if arguments.empty_model:
        with train_extra():
            from phrasewright_export.training.empty_model import train_empty_model
        train_empty = train_empty_model
    with chosen_model(arguments) as model:
        bundle = resolve_model(model)
    named = bundle.pair(arguments.source, arguments.to).source
    source = arguments.source or ("en" if named == ANY_LANGUAGE else named)
    if arguments.moses:
        phrases = partial(moses_phrases, arguments.moses, limits)
        add_table(bundle, arguments.output, (source, arguments.to), phrases, limits)
    else:
        corpus = Corpus.find(arguments.corpus, source, arguments.to)
        validation = arguments.valid and Corpus.find(arguments.valid, source, arguments.to)
        learn_table(bundle, arguments.output, corpus, arguments.links, limits, validation, train_empty)
    print(arguments.output)
    return 0
