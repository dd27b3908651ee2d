"""List the translations that `sync` has set aside, or purge them. `sync --restore KEY` puts one back."""

import argparse
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.jobs.sync.project.exclusion import alone_in
from phrasewright.jobs.sync.project.settings import matches, read_config
from phrasewright.jobs.sync.record.lock import Lock
from phrasewright.jobs.sync.record.records import Aside


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("keys", nargs="*", metavar="KEY", help="list only these keys; * is a wildcard")
    parser.add_argument("--to", action="append", default=[], metavar="LANG", help="only these languages")
    parser.add_argument("--purge", action="store_true", help="delete them from the lock for good")


def run(arguments: argparse.Namespace) -> int:
    root = Path.cwd()
    read_config(root)  # so that another folder is an error, and not an empty list
    if arguments.purge and not arguments.keys:
        raise InputError("--purge needs the keys to delete; '*' names them all")
    languages = [code for codes in arguments.to for code in codes.replace(",", " ").split()]
    with alone_in(root):
        lock = Lock(root)
        chosen = [each for each in lock.aside if each.language in (languages or [each.language])]
        for name in arguments.keys:
            if not any(matches(each.key, [name]) for each in chosen):
                raise InputError(f"nothing is set aside under {name!r}")
        chosen = [each for each in chosen if matches(each.key, arguments.keys or ["*"])]
        for each in sorted(chosen, key=lambda each: each[:5]):
            print(_described(each))
        if arguments.purge:
            lock.aside -= set(chosen)
            lock.save()
    print(f"{len(chosen)} {'purged' if arguments.purge else 'set aside'}")
    return 0


def _described(aside: Aside) -> str:
    source = "" if aside.record.source_text is None else f", for {aside.record.source_text!r}"
    return f"{aside.file}: {aside.key!r} in {aside.language} ({aside.explanation}): {aside.text!r}{source}"
