"""A project's files, and which of them are not its own."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

_NEVER_ENTERED = frozenset(["node_modules", "site-packages", "__pycache__", "venv", "Pods"])
_BY_FOLDER = {
    "vendored code": r"vendors?|vendored|third[-_]?party|bower_components|Carthage|(?:js|static|wwwroot)/libs?",
    "build output": r"build|dist|target|out|bin|obj|generated|_build|_site",
    "tests": r"tests?|__tests__|spec|fixtures?|__fixtures__|testdata|test[-_]\w+|e2e|[a-z]\w*Tests?|testFixtures",
}
_FOLDERS = {reason: re.compile(rf"(?:^|/)(?:{pattern})/") for reason, pattern in _BY_FOLDER.items()}


def project_files(root: Path) -> list[str]:
    """Return the project's files, without hidden folders, installed packages and what git ignores."""
    return sorted(_files(root, "", []))


def _lines(root: Path, name: str) -> list[str]:
    """Git does not follow a link in the place of one of its own files either."""
    path = root / name
    return (
        path.read_text("utf-8-sig", errors="replace").splitlines() if path.is_file() and not path.is_symlink() else []
    )


def _files(root: Path, folder: str, ignored: list[tuple[str, GitIgnoreSpec]]) -> Iterator[str]:
    if lines := _lines(root, folder + ".gitignore"):
        ignored = [*ignored, (folder, GitIgnoreSpec.from_lines(line for line in lines if line.strip("! \\")))]
    with os.scandir(root / folder) as entries:
        found = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in entries]
    for own_name, is_folder in found:
        name = folder + own_name + "/" * is_folder
        if own_name.startswith(".") or own_name in _NEVER_ENTERED or _is_ignored(name, ignored):
            continue
        if is_folder:
            yield from _files(root, name, ignored)
        else:
            yield name


def _is_ignored(name: str, ignored: list[tuple[str, GitIgnoreSpec]]) -> bool:
    """The nearest file that speaks of it decides."""
    for folder, rules in reversed(ignored):
        verdict = rules.check_file(name.removeprefix(folder)).include
        if verdict is not None:
            return verdict
    return False


class Foreign:
    """Tells why a file is not the project's to translate."""

    def __init__(self, root: Path) -> None:
        attributes = [line.split() for line in _lines(root, ".gitattributes")]
        marks = {"linguist-vendored", "linguist-vendored=true"}
        self._marked = GitIgnoreSpec.from_lines(words[0] for words in attributes if marks & set(words[1:]))
        submodules = (re.fullmatch(r"\s*path\s*=\s*(.+)", line) for line in _lines(root, ".gitmodules"))
        self._submodules = tuple(f"{found[1].strip()}/" for found in submodules if found)

    def reason(self, name: str) -> str:
        if self._marked.match_file(name) or name.startswith(self._submodules):
            return "vendored code"
        # Below these, a folder is named after what its strings are about.
        above = re.split(r"(?:^|(?<=/))(?:docs|locales?|i18n)/", name)[0]
        return next((reason for reason, folders in _FOLDERS.items() if folders.search(above)), "")
