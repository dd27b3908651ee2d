"""Arguments that several commands share."""

import argparse

from phrasewright.resolve import DEFAULT_MODEL


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME_OR_FOLDER",
        default=DEFAULT_MODEL,
        help="a hub name, a checkpoint's folder or a bundle (default: %(default)s)",
    )


def add_languages(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", required=True, metavar="LANG", help="the target language, such as de or de-DE")
    parser.add_argument("--from", dest="source", metavar="LANG", help="the source language, if the model has several")


def add_placeholders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pattern", action="append", default=[], metavar="REGEX", help="a placeholder pattern of your own; repeatable"
    )
    parser.add_argument(
        "--no-identifiers", action="store_true", help="let the model translate snake_case, CamelCase, paths and flags"
    )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)
