"""Train a Transformer on parallel text, or fine-tune a checkpoint, and make its bundle. Run it again to resume."""

import argparse
import logging
import math
from collections.abc import Callable
from pathlib import Path

from phrasewright.cli.arguments import add_corpus, add_links, add_precision, add_threads, below, positive, train_extra
from phrasewright.errors import InputError
from phrasewright.files.memories.corpora import Corpus
from phrasewright.language.codes import is_language_code, standard_tag
from phrasewright.machine import limit_cores
from phrasewright.resolve import TRAINED_BUNDLE, checkpoint_of

log = logging.getLogger("phrasewright")

_MOST_PLANS, _MOST_VALUES = 4096, 64
_SETTINGS: dict[str, tuple[Callable[[str], float], str]] = {
    "layers": (positive, "in the encoder, and again in the decoder"),
    "width": (positive, "of a token's state"),
    "feed_forward": (positive, "the inner size of that layer"),
    "heads": (positive, "in each attention layer"),
    "vocabulary": (positive, "the most subwords, for both languages together"),
    "dropout": (below(1), "a share"),
    "label_smoothing": (below(1), "a share"),
    "max_length": (positive, "longer pairs, in subwords, are dropped"),
    "batch_tokens": (positive, "target tokens in a step, over all processes"),
    "learning_rate": (below(1), "at the end of the warm-up"),
    "warmup": (positive, "steps"),
    "steps": (positive, "the most steps"),
    "epochs": (positive, "the most passes over the corpus"),
    "validate_every": (positive, "steps"),
    "patience": (positive, "stop after this many validations without a new best"),
    "seed": (below(2**32, int), "for the weights, the order and the dropout"),
    "guidance": (below(math.inf), "the weight of the loss from --links"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus(parser)
    parser.add_argument("--from", dest="source", default="en", metavar="LANG", help="(default: %(default)s)")
    parser.add_argument("--to", required=True, metavar="LANG")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FOLDER", help="for the run and its results"
    )
    parser.add_argument("--valid", nargs="+", metavar="CORPUS", help="(default: hold out 5%%, up to 1,000 pairs)")
    parser.add_argument("--init", metavar="NAME_OR_FOLDER", help="a Marian or T5 checkpoint to fine-tune")
    parser.add_argument(
        "--preset", choices=["base", "small", "fine-tune"], help="(default: fine-tune with --init, and otherwise small)"
    )
    add_threads(parser)
    add_links(parser, "to guide one attention head, and for --table")
    parser.add_argument("--table", action="store_true", help="also learn a phrase table and the paper's empty model")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="(default: a GPU if there is one)")
    parser.add_argument(
        "--tokens-at-once", type=positive, default=4096, metavar="N", help="bounds memory (default: %(default)s)"
    )
    add_precision(parser)
    group = parser.add_argument_group("planning")
    group.add_argument("--plan", action="store_true", help="learn planner codes, and put them before each target")
    group.add_argument("--codes", type=positive, metavar="N", help="in a plan (default: 2)")
    group.add_argument("--code-values", type=positive, metavar="K", help="of each code (default: 4)")
    group.add_argument("--tagger", metavar="NAME_OR_FOLDER", help="a spaCy pipeline (default: the target's small one)")
    for flag, corpus in (("--tags", "corpus"), ("--valid-tags", "validation corpus")):
        description = f"in place of a tagger: a line of part-of-speech tags for each target of the {corpus}"
        group.add_argument(flag, nargs="+", type=Path, default=[], metavar="FILE", help=description)
    group = parser.add_argument_group("settings that replace the preset's")
    for name, (kind, description) in _SETTINGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar="N", help=description)


def _check_planning(arguments: argparse.Namespace) -> None:
    for name in ("codes", "code_values", "tagger", "tags", "valid_tags"):
        if getattr(arguments, name) and not arguments.plan:
            raise InputError(f"--{name.replace('_', '-')} needs --plan")
    if arguments.tags and arguments.tagger:
        raise InputError("--tags takes the place of --tagger; give one of them")
    if bool(arguments.valid_tags) != bool(arguments.tags and arguments.valid):
        raise InputError("--valid-tags is needed with --tags and --valid together, and only then")
    codes, values = min(arguments.codes or 2, 20), arguments.code_values or 4
    if values < 2 or values**codes > _MOST_PLANS or values > _MOST_VALUES:
        raise InputError(f"--code-values is from 2 to {_MOST_VALUES}, and with --codes may give {_MOST_PLANS:,} plans")


def run(arguments: argparse.Namespace) -> int:
    limit_cores(arguments.threads)
    from phrasewright_export.training.recipe import ARCHITECTURE, PRESETS

    for code in (arguments.source, arguments.to):
        if not is_language_code(code):
            raise InputError(f"unknown language: {code!r} is not a code such as de or de-DE")
    if standard_tag(arguments.source) == standard_tag(arguments.to):
        raise InputError(f"source and target are both {arguments.to}; give the source language with --from")
    _check_planning(arguments)
    changes = {name: getattr(arguments, name) for name in _SETTINGS if getattr(arguments, name) is not None}
    if arguments.init and (fixed := [name for name in ARCHITECTURE if name in changes]):
        raise InputError(f"--{fixed[0].replace('_', '-')} cannot change in a checkpoint given with --init")
    if ("steps" in changes) != ("epochs" in changes):  # one limit alone replaces both of the preset's
        changes = {"steps": 2**31, "epochs": None} | changes
    preset = PRESETS[arguments.preset or ("fine-tune" if arguments.init else "small")]
    corpus = Corpus.find(arguments.corpus, arguments.source, arguments.to)
    validation = arguments.valid and Corpus.find(arguments.valid, arguments.source, arguments.to)
    with train_extra():
        from phrasewright_export.training.plans import plan_job
        from phrasewright_export.training.processes import join_processes
        from phrasewright_export.training.run import TrainingJob, train

    plan = plan_job(arguments.codes, arguments.code_values, arguments.tagger, [arguments.tags, arguments.valid_tags])
    job = TrainingJob(
        folder=arguments.output,
        corpus=corpus,
        validation=validation,
        links=arguments.links,
        init=arguments.init and checkpoint_of(arguments.init),
        recipe=preset.model_copy(update=changes),
        precision=arguments.precision,
        tokens_at_once=arguments.tokens_at_once,
        with_table=arguments.table,
        plan=plan if arguments.plan else None,
    )
    with join_processes(arguments.device) as process:
        log.setLevel(logging.INFO if process.is_first else logging.ERROR)
        train(job, process)
    if process.is_first:
        print(arguments.output / TRAINED_BUNDLE)
    return 0
