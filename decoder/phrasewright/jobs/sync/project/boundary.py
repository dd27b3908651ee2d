"""A repository is untrusted input. Every file that it names is reached through here."""

import os
from functools import cache
from pathlib import Path

from phrasewright.errors import InputError
from phrasewright.files.output import Name, real


@cache
def repository_of(root: Path) -> Path:
    """Return the top of the git repository that holds the project, or else the project's own folder."""
    folder = real(root)
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)


def inside(root: Path, name: str | Path) -> Path:
    """Return the path of a file in the project. Raise InputError if it leads out of the repository, or into .git."""
    if cause := why_out_of_bounds(root, name):
        raise InputError(f"{Path(name).as_posix()} {cause}")
    return root / name


def all_inside(root: Path, name: str) -> Path:
    """Do as `inside` does, and for a folder also check each file in it."""
    path = inside(root, name)
    for each in path.rglob("*") if path.is_dir() else ():
        if each.is_symlink():
            inside(root, Path(name, each.relative_to(path)))
    return path


def refuse_planted_link(root: Path, name: Name) -> None:
    """The user may name a file anywhere. But a name in the repository must not be its link to somewhere else."""
    if name and Path(os.path.normpath(real(root) / name)).is_relative_to(repository_of(root.absolute())):
        inside(root, name)


def why_out_of_bounds(root: Path, name: str | Path) -> str:
    if "\0" in str(name):
        return "has a null character in its name"
    top = repository_of(root.absolute())
    path = real(root / name)
    if not path.is_relative_to(top):
        place = "the git repository" if (top / ".git").exists() else "the project's folder"
        is_linked = Path(os.path.normpath(real(root) / name)) != path
        return f"{'is a link that leads' if is_linked else 'lies'} outside {place}"
    # Windows and macOS open the same folder under these spellings.
    if any(part.lower().rstrip(". ") in (".git", "git~1") for part in path.relative_to(top).parts):
        return "lies in .git"
    return ""
