"""Arguments that several commands share."""

import argparse
from typing import get_args

from phrasewright.engine.choice import Device
from phrasewright.resolve import DEFAULT_MODEL


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME_OR_FOLDER",
        default=DEFAULT_MODEL,
        help=f"a hub name, a checkpoint's folder or a bundle (default: {DEFAULT_MODEL})",
    )


def add_engine(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--triton", type=address, metavar="HOST:PORT", help="run the graphs on this Triton server")
    parser.add_argument("--device", choices=get_args(Device), default="cpu", help="without Triton (default: cpu)")


def add_languages(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", required=True, metavar="LANG", help="the target language, such as de or de-DE")
    parser.add_argument("--from", dest="source", metavar="LANG", help="the source language, if the model has several")


def add_placeholders(parser: argparse.ArgumentParser) -> None:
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


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)
