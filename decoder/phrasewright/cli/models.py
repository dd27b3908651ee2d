"""List the models that serve a language pair, and what is in the cache."""

import argparse
import re
import shutil
from pathlib import Path

from phrasewright.cache import cache_folder
from phrasewright.catalog import (
    Listing,
    PoorModelError,
    can_run_gguf,
    default_choice,
    default_language_model,
    language_model_for,
    listing,
    other_models,
    score_source,
)
from phrasewright.language.codes import base_language
from phrasewright.resolve import cached_bundle

_SPEED = "a language model, which is far slower than the others without a GPU"
_OURS = re.compile(r".+-(?:int8|float16|float32)-v\d+-[0-9a-f]{12}|checkpoints")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--to", metavar="LANG", help="list the models for this target language")
    parser.add_argument("--from", dest="source", default="en", metavar="LANG", help="(default: %(default)s)")
    parser.add_argument("--clear", action="store_true", help="delete the cached bundles; they are built again at need")


def run(arguments: argparse.Namespace) -> int:
    if arguments.to:
        _list_pair(arguments.source, arguments.to)
    # PHRASEWRIGHT_CACHE may name a folder that holds other things too.
    cached = [path for path in sorted(cache_folder().glob("*")) if _OURS.fullmatch(path.name) and not path.is_symlink()]
    if arguments.clear or not arguments.to:
        print(f"{'Deleted from' if arguments.clear else 'In'} {cache_folder()}:{'' if cached else ' nothing'}")
        for path in cached:
            print(f"  {path.name}  {_megabytes(path):,} MB")
            if arguments.clear:
                shutil.rmtree(path)
    return 0


def _list_pair(source: str, to: str) -> None:
    legs = [(source, to, "default")]
    if "en" not in (base_language(source), base_language(to)):
        legs = [(source, to, "default, if it exists"), (source, "en", "or into English"), ("en", to, "and on")]
    named = set()
    language_model = language_model_for(source, to)
    if default_language_model(source, to):
        legs = []
        _print(listing(language_model), ["default", _SPEED])
    has_score = False
    for first, second, role in legs:
        try:
            choice = default_choice(first, second)
        except PoorModelError as error:
            print(f"Note: {error}.")
            continue
        notes = [role]
        if choice.tag:
            notes.append(f"tag {choice.tag}")
        if choice.written_as:
            notes.append(f"converted from {choice.written_as}")
        if choice.chrf:
            notes.append(f"chrF {choice.chrf}")
            has_score = True
        _print(listing(choice.model), notes)
        named.add(choice.model)
    if language_model and legs:
        _print(listing(language_model), [_SPEED] if can_run_gguf() else [_SPEED, 'needs `pip install ".[llama]"`'])
    for model in other_models(source, to):
        if model.name not in named:
            _print(model, [])
    if has_score:
        print(f"Score: {score_source()}.")


def _print(model: Listing, notes: list[str]) -> None:
    if cached_bundle(model.name, "int8").exists():
        notes = [*notes, "cached"]
    remark = f" ({', '.join(notes)})" if notes else ""
    print(f"{model.name:44} {model.megabytes:6,} MB  {model.licence}{remark}")


def _megabytes(folder: Path) -> int:
    return round(sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6)
