"""The options that `translate`, `batch` and `sync` share."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from phrasewright.cli.arguments import (
    add_engine,
    add_min_confidence,
    add_model,
    add_model_bound,
    add_placeholders,
    address,
    positive,
    syntax,
)
from phrasewright.cli.drafts import add_draft_arguments
from phrasewright.files.formats.registry import FORMATS
from phrasewright.jobs.work import Policy
from phrasewright_client.request import split_formality
from phrasewright_client.segments import Formality, Markup, OptionSources


def add_translation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format", type=str.lower, choices=FORMATS, help="the file format (default: by each file's extension)"
    )
    parser.add_argument(
        "--markup",
        type=str.lower,
        choices=get_args(Markup),
        help="how to read the tags in lines of text (default: text)",
    )
    parser.add_argument(
        "--glossary",
        metavar="FILE",
        help="a CSV, TSV, xlsx or TBX file of terms; {lang} stands for the target language",
    )
    parser.add_argument(
        "--plans", type=positive, default=0, metavar="N", help="give up to N translations that differ in structure"
    )
    parser.add_argument("--plan", default="", metavar="CODES", help="force this structure, such as 3-1")
    parser.add_argument(
        "--formality", type=str.lower, choices=get_args(Formality), help="how to address the reader (default: formal)"
    )
    parser.add_argument(
        "--syntax",
        type=syntax,
        default="",
        metavar="NAME",
        help="the syntax of variables and plurals (default: by the file)",
    )
    add_min_confidence(parser)
    parser.add_argument("--retranslate", action="store_true", help="replace the translations that a file has")
    parser.add_argument(
        "--memory",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help=(
            "earlier translations: a bilingual file, a folder of them, or a source file and then its target; repeatable"
        ),
    )
    parser.add_argument("--report", metavar="PAGE.html", help="write a page for reviewing the translations")
    add_connection_arguments(parser)


def add_connection_arguments(parser: argparse.ArgumentParser) -> None:
    model = parser.add_argument_group("the model and its search")
    add_model(model)
    model.add_argument("--via", metavar="MODEL", help="a model into English, from which --model goes on")
    phrases = "take phrases from the model, from its phrase table or from both (default: model)"
    model.add_argument("--options", choices=get_args(OptionSources), default="model", help=phrases)
    beam = "how many partial translations the search keeps, up to 32 (default: 4)"
    model.add_argument("--beam", type=positive, default=4, metavar="N", help=beam)
    add_placeholders(model)
    engine = parser.add_argument_group("where the model runs")
    threads = "how many batches run at once (default: one for each core, up to 8)"
    engine.add_argument("--threads", type=positive, metavar="N", help=threads)
    add_model_bound(engine)
    add_engine(engine)
    engine.add_argument("--server", type=address, metavar="HOST:PORT", help="send the text to `phrasewright serve`")
    add_server_arguments(parser)
    add_draft_arguments(parser)


def policy_of(arguments: argparse.Namespace) -> Policy:
    return Policy(arguments.retranslate, None, arguments.syntax, arguments.min_confidence)


def glossary_paths(arguments: argparse.Namespace, languages: Sequence[str]) -> list[Path]:
    return [
        Path(arguments.glossary.replace("{lang}", split_formality(to)[0])) for to in languages if arguments.glossary
    ]


def add_server_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("with --server", "A bearer token is read from PHRASEWRIGHT_TOKEN.")
    group.add_argument("--server-glossary", metavar="NAME", help="a glossary that the server has loaded")
    group.add_argument("--tls", action="store_true", help="connect with TLS; the next three imply it")
    group.add_argument("--tls-ca", type=Path, metavar="FILE", help="trust this certificate authority")
    group.add_argument("--tls-cert", type=Path, metavar="FILE", help="a client certificate, for mutual TLS")
    group.add_argument("--tls-key", type=Path, metavar="FILE", help="the key of that certificate")
