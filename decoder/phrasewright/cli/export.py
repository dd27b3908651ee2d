"""Turn a T5 checkpoint into a bundle."""

import argparse
from pathlib import Path
from typing import get_args

from phrasewright.bundle import Precision
from phrasewright.resolve import DEFAULT_MODEL, resolve_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME_OR_FOLDER",
        default=DEFAULT_MODEL,
        help="a hub name or a checkpoint's folder (default: %(default)s)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FOLDER", help="the bundle to make (default: in the cache)"
    )
    parser.add_argument("--precision", choices=get_args(Precision), default="int8", help="(default: %(default)s)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.output is None:
        print(resolve_model(arguments.model, arguments.precision).folder)
        return 0
    from phrasewright_export.export import export_bundle

    export_bundle(arguments.model, arguments.output, arguments.precision)
    print(arguments.output)
    return 0
