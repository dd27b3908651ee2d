"""gettext, as GNU's tools, Django and Flask-Babel lay it out. A template may lie anywhere, or be absent."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import LanguageList, ProjectFiles
from phrasewright.language.codes import base_language
from phrasewright.language.locale_names import SLOT, code_of, language_slots


class Gettext(Framework):
    def layouts(self, names: Sequence[str]) -> Iterator[Layout]:
        templates = [name for name in names if name.endswith(".pot")]
        languages: dict[str, set[str]] = {}
        for name in names:
            for pattern, spelled in language_slots(name)[-1:] if name.endswith(".po") else ():
                languages.setdefault(pattern, set()).add(base_language(code_of(spelled)))

        used = set()
        for pattern, found in languages.items():
            target = pattern.replace(SLOT, "{posix}")
            if template := _template_of(pattern, templates, list(languages)):
                used.add(template)
                yield Layout(template, target)
            elif "en" not in found:
                yield Layout(target, target)
        for template in templates:
            if template not in used:
                yield Layout(template, posixpath.join(posixpath.dirname(template), "{posix}.po"))

    def language_lists(self, project: ProjectFiles) -> Iterator[LanguageList]:
        for found in project.matching(r"(.*/|)LINGUAS"):
            if serves := project.translated(rf"^{re.escape(found[1])}[^/]+\.po$"):
                text = project.read(found[0])
                words = (each for each in re.finditer(r"#.*|(?P<name>[^\s#]+)", text) if each["name"])
                yield LanguageList(found[0], text, list(words), serves, "\n", "own", opening=())


def _nearness(first: str, second: str) -> int:
    return len(PurePosixPath(posixpath.commonpath([first, second])).parts)


def _template_of(pattern: str, templates: Sequence[str], patterns: Sequence[str]) -> str | None:
    """Return the nearest with the catalogues' domain as its name. Another module's template is not taken."""
    domain = PurePosixPath(pattern).stem.replace(SLOT, "").strip("-_.")
    fitting = [each for each in templates if not domain or PurePosixPath(each).stem == domain]
    if len(templates) == len(patterns) == 1:
        fitting = list(templates)
    nearest = max(fitting, key=lambda each: _nearness(each, pattern), default=None)
    if nearest is None or any(_nearness(nearest, other) > _nearness(nearest, pattern) for other in patterns):
        return None
    return nearest
