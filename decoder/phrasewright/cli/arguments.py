"""Arguments that several commands share."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from phrasewright.catalog import DEFAULT_MODEL, default_model
from phrasewright.errors import FetchError, InputError, PhrasewrightError
from phrasewright.machine import DEFAULT_MEGABYTES, Device, Precision
from phrasewright.text.messages.registry import syntax_named
from phrasewright_client.request import Request

Options = argparse._ActionsContainer  # a parser, or one of its groups


def add_model(parser: Options) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME_OR_FOLDER",
        help="a hub name, a checkpoint's folder, a bundle or a GGUF file (default: as `models --to` shows)",
    )


@contextmanager
def chosen_model(arguments: argparse.Namespace | Request) -> Iterator[str]:
    """`--model`, or the default for the languages. If that cannot be fetched, the error says why it was tried."""
    model = arguments.model or default_model(arguments.source, arguments.to)
    try:
        yield model
    except FetchError as error:
        if arguments.model or model == DEFAULT_MODEL:
            raise
        pair = f"from {arguments.source or 'en'!r} to {arguments.to!r}"
        raise FetchError(
            f"unknown language, or no network: {DEFAULT_MODEL} cannot translate {pair}; {error}"
        ) from error


def add_model_bound(parser: Options) -> None:
    purpose = "how much of models one process keeps loaded (default: %(default)s)"
    parser.add_argument("--max-model-megabytes", type=positive, default=DEFAULT_MEGABYTES, metavar="N", help=purpose)


def add_corpus(parser: argparse.ArgumentParser, count: str = "+") -> None:
    parser.add_argument(
        "corpus",
        nargs=count,
        metavar="CORPUS",
        help="a source and a target file, a prefix of NAME.en and NAME.de, a TMX, PO or XLIFF file, or a folder",
    )


def add_links(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("--links", nargs="+", type=Path, default=[], metavar="FILE", help=f"Pharaoh links {purpose}")


def add_threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=positive, metavar="N", help="the cores to use (default: all)")


def add_min_confidence(parser: argparse.ArgumentParser) -> None:
    description = "mark a less confident translation for review, or leave it out if its format has no mark; from 0 to 1"
    parser.add_argument("--min-confidence", type=share, metavar="P", help=description)


def add_precision(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--precision",
        choices=get_args(Precision),
        default="int8",
        help="int8 for CPUs, or float16 for GPUs (default: int8)",
    )


def add_engine(parser: Options) -> None:
    parser.add_argument("--triton", type=address, metavar="HOST:PORT", help="run the graphs on this Triton server")
    parser.add_argument(
        "--device", choices=get_args(Device), default="cpu", help="where the model runs without Triton (default: cpu)"
    )


def add_languages(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--to", required=required, metavar="LANG", help="the target language, such as de or de-DE")
    parser.add_argument("--from", dest="source", metavar="LANG", help="the source language, if the model has several")


def add_placeholders(parser: Options) -> None:
    parser.add_argument(
        "--pattern", action="append", metavar="REGEX", help="a placeholder pattern of your own; repeatable"
    )
    parser.add_argument(
        "--no-identifiers", action="store_true", help="let the model translate snake_case, CamelCase, paths and flags"
    )


def address(text: str) -> str:
    """A port alone means loopback."""
    host, _, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535 or "/" in host:
        raise argparse.ArgumentTypeError(f"expected HOST:PORT, not {text!r}")
    return f"{host or '127.0.0.1'}:{port}"


def syntax(text: str) -> str:
    try:
        return text and syntax_named(text).name
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 1, not {text!r}")
    return float(text)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def below(limit: float, convert: Callable[[str], float] = float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not 0 <= convert(text) < limit:
            raise argparse.ArgumentTypeError(f"expected a number from 0 to below {limit:g}, not {text!r}")
        return convert(text)

    return number


@contextmanager
def train_extra() -> Iterator[None]:
    """Around imports that need torch."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise PhrasewrightError(f"training needs {error.name}: in the checkout, run pip install '.[train]'") from error
