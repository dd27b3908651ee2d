"""Turns the files that were found into a short phrasewright.toml."""

import json
import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import langcodes

from phrasewright.catalog import is_own_pair
from phrasewright.errors import InputError
from phrasewright.jobs.sync.project.discovery import Discovery
from phrasewright.jobs.sync.project.patterns import compiled
from phrasewright.jobs.sync.project.targets import LANGUAGE_FIELD
from phrasewright.language.codes import base_language, is_pseudo
from phrasewright.language.locale_names import usual_variant
from phrasewright_client.request import split_formality

_LEAST_FOR_A_PATTERN = 2


@dataclass
class Entry:
    source: str
    target: str
    files: list[str]  # the sources that it is meant to match
    exclude: list[str] = field(default_factory=list)


def languages_of(discovery: Discovery) -> list[str]:
    """`de` and `de-DE` are one language, unless some file has both."""
    found = discovery.languages()
    for code in sorted(found):
        variant = usual_variant(code)
        if variant != code and not any({code, variant} <= each.languages for each in discovery.taken):
            found.discard(variant)
    return sorted(found)


def targets_for(asked: Sequence[str], languages: Sequence[str], source: str) -> list[str]:
    if asked:
        return list(dict.fromkeys(_as_the_project_has_it(code, languages) for code in asked))
    # Any other language means a download, which is for the user to choose.
    own = [to for to in languages if is_own_pair(source, split_formality(to)[0])]
    return own or list(languages) or ["fr" if base_language(source) == "de" else "de"]


def _as_the_project_has_it(code: str, languages: Sequence[str]) -> str:
    if code in languages:
        return code
    if not is_pseudo(code) and not langcodes.tag_is_valid(base_language(code)):
        raise InputError(f"unknown language: no language has the code {code!r}")
    all_have_regions = len(languages) > 1 and sum("-" in each for each in languages) > 0.8 * len(languages)
    return usual_variant(code) if usual_variant(code) in languages or all_have_regions else code


def entries_for(discovery: Discovery) -> list[Entry]:
    entries = [Entry(each.source, each.target, [each.source]) for each in discovery.taken]
    entries = _condensed(entries, discovery.names, _by_language_folder)
    entries = _condensed(entries, discovery.names, _by_module)
    entries += [Entry(*site.layout[:2], site.pages, list(site.layout.exclude)) for site in discovery.sites]
    return sorted(entries, key=lambda each: each.source)


Group = tuple[Entry, list[Entry]]  # a pattern, and the entries that it would replace


def _condensed(
    entries: list[Entry], names: Sequence[str], grouped: Callable[[list[Entry]], list[Group]]
) -> list[Entry]:
    """A pattern replaces its entries unless it needs more exceptions than it saves."""
    for pattern, members in grouped([each for each in entries if not LANGUAGE_FIELD.search(each.source)]):
        wanted = set(pattern.files)
        pattern.exclude = [name for name in names if compiled(pattern.source).fullmatch(name) and name not in wanted]
        if len(members) >= _LEAST_FOR_A_PATTERN and len(pattern.exclude) < len(members) / 2:
            replaced = set(map(id, members))
            entries = [*(each for each in entries if id(each) not in replaced), pattern]
    return entries


def _files_of(members: Sequence[Entry]) -> list[str]:
    return [name for each in members for name in each.files]


def _by_language_folder(entries: list[Entry]) -> list[Group]:
    """Yield patterns such as lang/en/*.php."""
    groups: dict[tuple[str, str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        source, target = entry.source.split("/"), entry.target.split("/")
        while source and target and source[-1] == target[-1]:
            source.pop()
            target.pop()
        folder = "".join(f"{part}/" for part in source)
        if folder and entry.source.startswith(folder):
            groups[folder, "/".join(target) + "/", posixpath.splitext(entry.source)[1]].append(entry)
    found = []
    for (source_folder, target_folder, suffix), members in groups.items():
        is_nested = any("/" in each.source.removeprefix(source_folder) for each in members)
        tail = "**/" * is_nested + f"*{suffix}"
        if len(members) > 1:
            found.append((Entry(source_folder + tail, target_folder + tail, _files_of(members)), members))
    return found


def _by_module(entries: list[Entry]) -> list[Group]:
    """Yield patterns such as **/values/strings.xml."""
    groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries:
        source, target = entry.source.split("/"), entry.target.split("/")
        # The folder above the language stays, since `en.json` alone says too little.
        while len(source) > 2 and source[:2] == target[:2]:
            source.pop(0)
            target.pop(0)
        groups["/".join(source), "/".join(target)].append(entry)
    found = []
    for (source_tail, target_tail), members in groups.items():
        folders = [each.source.removesuffix(source_tail) for each in members]
        if len(members) > 2 and not any(each.exclude for each in members):
            head = posixpath.join(posixpath.commonpath(folders), "**/")
            found.append((Entry(head + source_tail, head + target_tail, _files_of(members)), members))
    return found


def configuration(source: str, targets: Sequence[str], others: Sequence[str], entries: Sequence[Entry]) -> str:
    lines = [f"source = {_quoted(source)}", f"targets = {json.dumps(list(targets))}"]
    if others:
        lines.append(f"# Kept up, and not translated: {', '.join(others)}.")
    for entry in entries:
        lines += ["", "[[files]]", f"source = {_quoted(entry.source)}", f"target = {_quoted(entry.target)}"]
        if entry.exclude:
            lines += ["exclude = [", *(f"  {_quoted(name)}," for name in entry.exclude), "]"]
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
