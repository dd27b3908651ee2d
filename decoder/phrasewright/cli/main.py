"""The `phrasewright` command."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec

from phrasewright.cli.environment import apply_environment
from phrasewright.errors import PhrasewrightError, in_words

log = logging.getLogger("phrasewright")

EVERYDAY_COMMANDS = "init sync status add pending apply aside glossary".split()
OTHER_COMMANDS = "translate batch align serve models export calibrate table train evaluate check".split()
_ORDER = "The first eight keep a repository translated. The others translate single files, serve, and make models."


def parser_for(names: Sequence[str]) -> argparse.ArgumentParser:
    """Return a parser that knows these commands. Only they are imported."""
    parser = argparse.ArgumentParser(
        prog="phrasewright",
        description="Machine translation that guarantees tags, placeholders and glossary terms.",
        epilog="To begin, run `phrasewright init --to de` in your project, and then `phrasewright sync`.",
    )
    parser.add_argument("--version", action="version", version=f"phrasewright {version('phrasewright')}")
    commands = parser.add_subparsers(title="commands", description=_ORDER, required=True, metavar="COMMAND")
    for name in names:
        command = import_module(f"phrasewright.cli.{name}")
        # No abbreviations: a later option would make one that scripts rely on ambiguous.
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except ModuleNotFoundError as error:
        if find_spec("onnxruntime"):
            raise
        cause = f"this needs {error.name}, and this copy was installed only for `sync --check` and `status`"
        print(f"phrasewright: error: {cause}; install it again without --only-checks", file=sys.stderr)
        return 1


def _run(argv: Sequence[str]) -> int:
    names = [*EVERYDAY_COMMANDS, *OTHER_COMMANDS]
    if argv and argv[0] in (*names, "--version"):
        names = [name for name in names if name == argv[0]]
    arguments = parser_for(names).parse_args(argv)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack the letters of a key
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("phrasewright: %(message)s"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    # A large file becomes many small objects that stay, and the collector would go over them again and again.
    gc.set_threshold(2_000_000 if argv[0] in ("sync", "status", "pending", "apply") else 100_000, 20, 20)
    try:
        apply_environment(arguments)
        return int(arguments.run(arguments))
    except BrokenPipeError:
        # The reader has gone, as after `| head`. Keep Python from failing again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (PhrasewrightError, OSError) as error:
        log.error("error: %s", in_words(error))
        return 1
    except KeyboardInterrupt:
        return 130


def program() -> int:
    """Run the command as a process of its own, which ends afterwards."""
    status = main()
    gc.freeze()  # or else Python goes over every object once more before it exits
    return status
