"""Make a language a target of this project, and register it where the application lists its languages."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import tomlkit

from phrasewright.catalog import PoorModelError, default_language_model, default_model, listing
from phrasewright.errors import InputError
from phrasewright.files.frameworks.registry import FRAMEWORKS
from phrasewright.files.output import open_output
from phrasewright.jobs.sync.project.boundary import inside
from phrasewright.jobs.sync.project.exclusion import alone_in
from phrasewright.jobs.sync.project.first_settings import targets_for
from phrasewright.jobs.sync.project.language_lists import lacking, language_lists, lists_in_code, project_of
from phrasewright.jobs.sync.project.settings import CONFIG_NAME, Config, read_config
from phrasewright.jobs.sync.project.targets import Pairing, pairings
from phrasewright.language.codes import base_language, is_language_code, is_pseudo
from phrasewright.language.locale_names import code_of
from phrasewright.resolve import cached_bundle


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("languages", nargs="+", metavar="LANG", help="a code such as es or pt-BR")


def run(arguments: argparse.Namespace) -> int:
    root = Path.cwd()
    config = read_config(root)
    present = sorted({each.to for each in pairings(config, root)})
    asked = [_code(name) for names in arguments.languages for name in names.replace(",", " ").split()]
    wanted = targets_for(asked, present, config.source) if asked else []
    if config.source in wanted:
        raise InputError(f"{config.source} is the source, so it cannot be a target")
    new = [to for to in wanted if to not in config.targets]
    # A target that would collide with another file is refused here, before anything is written.
    files = pairings(config.model_copy(update={"targets": [*config.targets, *new]}), root)
    with alone_in(root):
        _add_targets(inside(root, CONFIG_NAME), config.targets, new)
        for to in wanted:
            print(f"{to} is now a target in {CONFIG_NAME}." if to in new else f"{to} is a target already.")
            if not is_pseudo(to):
                _register(root, to, files, present, config.source)
                print(_about_the_model(config, to))
    print("Next, run: phrasewright sync")
    return 0


def _code(name: str) -> str:
    language, separator, rest = name.replace("_", "-").partition("-")
    code = code_of(name) or code_of(language.lower() + separator + rest) or (name if is_language_code(name) else "")
    if not code:
        raise InputError(f"unknown language: {name!r} is not a code such as de or de-DE")
    return code


def _add_targets(path: Path, old: Sequence[str], new: Sequence[str]) -> None:
    if not new:
        return
    document = tomlkit.parse(path.read_bytes().decode("utf-8-sig"))
    targets = document["targets"]
    if isinstance(targets, list):
        targets.extend(new)
    else:
        document["targets"] = [*old, *new]
    with open_output(path) as file:
        file.write(document.as_string().encode())


def _register(root: Path, to: str, files: Sequence[Pairing], present: Sequence[str], source: str) -> None:
    project = project_of(root, files, source)
    registered = set()
    # One file may have several lists, so each is read again after a change.
    for index in range(len(language_lists(project))):
        listed = language_lists(project)[index]
        registered.add(listed.file)
        if pairing := lacking(listed, files).get(to):
            with open_output(inside(root, listed.file)) as file:
                file.write(listed.with_language(to, pairing.own_name).encode(errors="surrogateescape"))
            print(f"Added it to {listed.file}.")
            if listed.file.endswith(".pbxproj") and pairing.format != "xcstrings":
                print(f"After the sync, add the files of {pairing.target.parent} to the project in Xcode.")
    for name, advice in (each for framework in FRAMEWORKS for each in framework.advice_on_adding(project, to)):
        registered.add(name)
        print(f"In {name}, {advice}")
    for name, line, example in lists_in_code(root, set(present) - {to}, to):
        if name not in registered:
            print(f"{name}:{line} seems to list the languages in code. Add {to} there, in the way of: {example!r}")


def _about_the_model(config: Config, to: str) -> str:
    if name := config.model_of(to):
        return f"It will be translated by {name}, as {CONFIG_NAME} says."
    if base_language(to) == base_language(config.source):
        return "It needs no model."
    try:
        name = default_language_model(config.source, to) or default_model(config.source, to)
    except PoorModelError as error:
        return f"Note: {error}."
    if cached_bundle(name, "int8").exists():
        return f"It will be translated by {name}, which is on this machine."
    return f"It will be translated by {name}, which is a download of {listing(name).megabytes:,} MB."
