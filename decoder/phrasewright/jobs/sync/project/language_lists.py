"""The places where a project lists its languages, compared with the languages that it has files for."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles
from phrasewright.files.frameworks.registry import FRAMEWORKS
from phrasewright.jobs.checks.findings import Finding
from phrasewright.jobs.sync.project.boundary import why_out_of_bounds
from phrasewright.jobs.sync.project.listing import Foreign, project_files
from phrasewright.jobs.sync.project.targets import Pairing
from phrasewright.language.codes import is_pseudo
from phrasewright.language.locale_names import code_of

_CODE = re.compile(
    r"\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|php|go|rs|java|kts?|swift|dart|cs|c|cpp|h|ex|exs|ini)$|CMakeLists"
)
_NAMED_LANGUAGE = re.compile(r"""(?<=["'/,= ])(?:[a-z]{2,3}(?:[-_]r?[A-Za-z]{2,4})?)(?=["',.]|$)""", re.MULTILINE)
_LARGEST_CODE_FILE = 300_000
_LEAST_SHARE = 0.7  # of the project's languages
_LEAST_LANGUAGES = 3


def _own_files(root: Path) -> list[str]:
    foreign = Foreign(root)
    return [name for name in project_files(root) if not foreign.reason(name)]


def _text_of(root: Path, name: str) -> str:
    """Any bytes come back as they were, when the text is written again."""
    is_readable = (root / name).is_file() and not why_out_of_bounds(root, Path(name))
    return (root / name).read_bytes().decode(errors="surrogateescape") if is_readable else ""


def project_of(root: Path, pairings: Sequence[Pairing], source: str) -> ProjectFiles:
    translations = [each.target.as_posix() for each in pairings]
    return ProjectFiles(_own_files(root), translations, lambda name: _text_of(root, name), source)


def language_lists(project: ProjectFiles) -> list[LanguageList]:
    found = (each for framework in FRAMEWORKS for each in framework.language_lists(project))
    return [each for each in found if each.items or each.opening is not None]


def lacking(listed: LanguageList, pairings: Sequence[Pairing]) -> dict[str, Pairing]:
    """Return a file of each language that the list is for, and does not have."""
    served = set(listed.serves)
    own = {each.to: each for each in pairings if each.target.as_posix() in served and not is_pseudo(each.to)}
    return {to: each for to, each in own.items() if not listed.has(to) and not listed.has(each.own_name)}


def unlisted(root: Path, pairings: Sequence[Pairing], source: str) -> Iterator[Finding]:
    present = [each for each in pairings if (root / each.target).is_file()]
    for listed in language_lists(project_of(root, present, source)):
        for to in lacking(listed, present):
            message = f"{to} has translations, and the application will not offer it until it is in this list"
            yield Finding(listed.file, to, "unlisted", message=message, line=listed.line, severity="warning")


def lists_in_code(root: Path, languages: Collection[str], new: str) -> Iterator[tuple[str, int, str]]:
    """Yield the file, the number and the text of a line where code names most languages, and not the new one."""
    if len(languages) < _LEAST_LANGUAGES:
        return
    for name in filter(_CODE.search, _own_files(root)):
        text = _text_of(root, name) if (root / name).lstat().st_size < _LARGEST_CODE_FILE else ""
        named = {code_of(found[0]): found.start() for found in _NAMED_LANGUAGE.finditer(text)}
        places = sorted(place for code, place in named.items() if code in languages)
        if len(places) >= max(_LEAST_SHARE * len(languages), _LEAST_LANGUAGES) and new not in named:
            line = text.count("\n", 0, places[len(places) // 2])
            yield name, line + 1, text.split("\n")[line].strip()[:100]
