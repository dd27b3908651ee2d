"""Astro's Starlight. Its configuration is code."""

import re
from collections.abc import Iterator
from pathlib import Path

from phrasewright.files.frameworks.framework import Framework, Layout
from phrasewright.files.frameworks.language_list import ProjectFiles
from phrasewright.files.frameworks.pages import (
    own_name,
    pages_in_a_folder_for_each_language,
)


class Starlight(Framework):
    def sites(self, project: ProjectFiles) -> Iterator[Layout]:
        for _, folder in _sites(project):
            yield from pages_in_a_folder_for_each_language(project, folder, (".md", ".mdx"))

    def is_site(self, folder: Path) -> bool:
        return any(folder.glob("astro.config.*"))

    def address_in(self, language: str, name: str, address: str, site: Path) -> str | None:
        return f"{language}/{address}" if name == "slug" else None

    def advice_on_adding(self, project: ProjectFiles, language: str) -> Iterator[tuple[str, str]]:
        for name, folder in _sites(project):
            is_listed = re.search(rf"""\b{re.escape(language)}["']?\s*:\s*\{{""", project.read(name))
            if project.translated(f"^{re.escape(folder + language)}/") and not is_listed:
                yield name, f"add this to Starlight's locales: '{language}': {{ label: '{own_name(language)}' }}"


def _sites(project: ProjectFiles) -> Iterator[tuple[str, str]]:
    for found in project.matching(r"(.*/|)astro\.config\.[cm]?[jt]s"):
        if "starlight" in project.read(found[0]):
            yield found[0], f"{found[1]}src/content/docs/"
