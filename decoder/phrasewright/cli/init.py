"""Find the locale files under this folder, and write phrasewright.toml for `phrasewright sync`."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.output import open_output
from phrasewright.jobs.sync.project.boundary import inside
from phrasewright.jobs.sync.project.discovery import Discovery, discover
from phrasewright.jobs.sync.project.first_settings import configuration, entries_for, languages_of, targets_for
from phrasewright.jobs.sync.project.settings import CONFIG_NAME
from phrasewright.jobs.sync.record.lock import LOCK_NAME
from phrasewright.language.codes import is_language_code

_MERGE_RULE = f"{LOCK_NAME} merge=union"
_MOST_NAMED = 8


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from",
        dest="source",
        default="en",
        metavar="LANG",
        help="the language of the source files (default: %(default)s)",
    )
    parser.add_argument(
        "--to",
        action="append",
        default=[],
        metavar="LANG",
        help="the languages to translate into, such as de,fr (default: those that the project has)",
    )


def run(arguments: argparse.Namespace) -> int:
    config_path = inside(Path.cwd(), CONFIG_NAME)
    attributes = inside(Path.cwd(), ".gitattributes")
    if config_path.exists():
        raise InputError(f"{CONFIG_NAME} exists already; edit it, or delete it first")
    source = arguments.source
    asked = [code for codes in arguments.to for code in codes.replace(",", " ").split()]
    if bad := [code for code in (source, *asked) if not is_language_code(code)]:
        raise InputError(f"unknown language: {bad[0]!r} is not a code such as de or de-DE")

    discovery = discover(Path.cwd(), source)
    languages = languages_of(discovery)
    targets = targets_for(asked, languages, source)
    discovery.skip_what_is_for_other_languages(targets)
    for line in _skipped(discovery):
        print(line)
    if not discovery.taken and not discovery.sites:
        raise InputError(
            f"no locale file in {source} was found; docs/reference/paths.md shows how to write {CONFIG_NAME}"
        )

    others = [to for to in languages if to not in targets]
    text = configuration(source, targets, others, entries_for(discovery))
    with open_output(config_path) as file:
        file.write(text.encode())
    _add_merge_rule(attributes)
    count = len(discovery.taken)
    found = [f"{count} source file{'s' * (count > 1)}"] * bool(count) + ["the pages of a site"] * bool(discovery.sites)
    print(f"Found {' and '.join(found)}, and chose these settings:\n\n{text}")
    # A generator builds only the languages that its configuration lists.
    new = " ".join(to for to in targets if to not in languages) if discovery.sites else ""
    steps = f"phrasewright add {new} && phrasewright sync" if new else "phrasewright sync"
    print(f"Wrote {CONFIG_NAME}, and a line in .gitattributes. Check them, then run: {steps}")
    return 0


def _skipped(discovery: Discovery) -> Iterator[str]:
    by_reason = defaultdict(list)
    for found in discovery.found:
        if found.skipped:
            by_reason[found.skipped].append(found.source)
    for reason, names in by_reason.items():
        yield f"Skipped ({reason}):"
        is_unreadable = "not supported" in reason
        shown = names if is_unreadable else names[:_MOST_NAMED]
        yield from (f"  {name}" for name in shown)
        if len(names) > len(shown):
            yield f"  and {len(names) - len(shown)} more"
        yield ""


def _add_merge_rule(attributes: Path) -> None:
    old = attributes.read_bytes() if attributes.exists() else b""
    if LOCK_NAME.encode() not in old:
        line_end = b"" if not old or old.endswith(b"\n") else b"\n"
        with open_output(attributes) as file:
            file.write(old + line_end + f"{_MERGE_RULE}\n".encode())
