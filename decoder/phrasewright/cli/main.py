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

from phrasewright.cli.environment import apply_environment
from phrasewright.errors import PhrasewrightError, in_words

log = logging.getLogger("phrasewright")

_COMMANDS = """init sync status add pending apply aside translate batch glossary align serve models export calibrate
    table train evaluate check""".split()


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="phrasewright", description="Machine translation that guarantees tags, placeholders and glossary terms."
    )
    parser.add_argument("--version", action="version", version=f"phrasewright {version('phrasewright')}")
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    argv = sys.argv[1:] if argv is None else argv
    # Only the command that runs is imported.
    for name in argv[:1] if argv and argv[0] in _COMMANDS else _COMMANDS:
        command = import_module(f"phrasewright.cli.{name}")
        # No abbreviations: a later option would make one that scripts rely on ambiguous.
        subparser = commands.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(argv)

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
