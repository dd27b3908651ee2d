"""Finds a project's documentation sites by their generators, also where no page has been translated yet."""

import re
from typing import NamedTuple

from phrasewright.files.frameworks.framework import Layout
from phrasewright.files.frameworks.language_list import ProjectFiles
from phrasewright.files.frameworks.registry import FRAMEWORKS
from phrasewright.jobs.sync.project.patterns import compiled, is_excluded
from phrasewright.language.codes import base_language
from phrasewright.language.locale_names import SLOT, code_of, language_slots

_SCAFFOLD = re.compile(r"(?:templates?|examples?)/")  # for other people's sites


class Site(NamedTuple):
    layout: Layout
    pages: list[str]  # with the translations that lie among them
    languages: set[str]

    def holds(self, name: str) -> bool:
        return bool(compiled(self.layout.source).fullmatch(name))


def find_sites(project: ProjectFiles) -> list[Site]:
    sites = []
    for layout in dict.fromkeys(each for framework in FRAMEWORKS for each in framework.sites(project)):
        pages = [name for name in project.names if compiled(layout.source).fullmatch(name)]
        if pages := [name for name in pages if not is_excluded(name, layout.exclude) and not _SCAFFOLD.match(name)]:
            sites.append(Site(layout, pages, _languages(layout, project)))
    return sites


def _languages(layout: Layout, project: ProjectFiles) -> set[str]:
    translations = compiled(layout.target.replace("{lang}", SLOT).replace("{path}", "**"))
    slots = (slot for name in project.names if name.endswith((".md", ".mdx")) for slot in language_slots(name))
    codes = {code_of(name) for pattern, name in slots if translations.fullmatch(pattern)}
    return {
        code for code in codes if len(base_language(code)) == 2 and base_language(code) != base_language(project.source)
    }
